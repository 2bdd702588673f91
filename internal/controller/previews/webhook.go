package previews

import (
	"io"
	"net/http"
	"time"

	"github.com/jellydator/ttlcache/v3"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/slots/forge"
)

const (
	// maxPayload is GitHub's own limit.
	maxPayload = 25 << 20
	// concurrentPayloads bounds the memory of requests whose signatures are yet to be checked.
	concurrentPayloads = 4
	payloadTimeout     = 10 * time.Second

	// Each App takes a burst of requests, and then one a second.
	webhookBurst    = 20
	webhookInterval = time.Second
	limitedApps     = 10_000
)

// webhook answers POST /hooks/NAMESPACE/NAME. It reads nothing of a payload, so a request can only make an App look sooner.
type webhook struct {
	*Reconciler
	limiters *ttlcache.Cache[types.NamespacedName, *rate.Limiter]
	payloads chan struct{}
}

// WebhookServer returns the server of the Apps' webhooks, for a manager to run.
func (r *Reconciler) WebhookServer(address string) manager.Runnable {
	hooks := &webhook{
		Reconciler: r,
		limiters:   ttlcache.New(ttlcache.WithCapacity[types.NamespacedName, *rate.Limiter](limitedApps)),
		payloads:   make(chan struct{}, concurrentPayloads),
	}
	routes := http.NewServeMux()
	routes.Handle("POST /hooks/{namespace}/{name}", hooks)
	return &manager.Server{
		Name:                "webhook",
		Server:              &http.Server{Addr: address, Handler: routes, ReadTimeout: payloadTimeout},
		OnlyServeWhenLeader: true,
		ShutdownTimeout:     new(time.Second),
	}
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	status := h.receive(w, request)
	http.Error(w, http.StatusText(status), status)
}

func (h *webhook) receive(w http.ResponseWriter, request *http.Request) (status int) {
	name := types.NamespacedName{Namespace: request.PathValue("namespace"), Name: request.PathValue("name")}
	// An App that does not exist gets the same answer as a wrong signature.
	var app kappctrl.App
	if h.Client.Get(request.Context(), name, &app) != nil || app.Spec.Webhook == nil {
		return http.StatusUnauthorized
	}
	secret, err := h.secret(request.Context(), name.Namespace, app.Spec.Webhook.SecretRef, "secret")
	if err != nil {
		return http.StatusUnauthorized
	}
	select {
	case h.payloads <- struct{}{}:
		defer func() { <-h.payloads }()
	case <-time.After(payloadTimeout):
		return http.StatusTooManyRequests
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxPayload))
	if err != nil {
		return http.StatusRequestEntityTooLarge
	}
	if !forge.Signed(request.Header, body, []byte(secret)) {
		return http.StatusUnauthorized
	}
	// Only signed requests count, so a stranger cannot use up an App's share.
	limiter, _ := h.limiters.GetOrSet(name, rate.NewLimiter(rate.Every(webhookInterval), webhookBurst))
	if !limiter.Value().Allow() {
		return http.StatusTooManyRequests
	}
	if kept, found := h.memories.Load(name); found {
		kept.(*memory).notified.Store(true)
		h.wake(name)
	}
	h.SyncApp(name)
	return http.StatusAccepted
}
