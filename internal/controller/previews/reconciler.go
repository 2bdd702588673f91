// Package previews keeps a slot in an App for each open pull request. It writes only
// those slots. The App's own reconciler deploys them, like any others.
//
//	reconciler.go  listing the pull requests, and writing the slots
//	report.go      the comment and the commit status
//	webhook.go     the server that wakes a listing or a sync
package previews

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/slots"
	"berth.dev/berth/internal/slots/forge"
)

const (
	defaultInterval  = time.Minute
	shortestInterval = 5 * time.Second
	// fieldManager differs from a GitOps tool's, so that its apply leaves the previews alone.
	fieldManager = "berth-previews"
)

// Reconciler reconciles the previews of Apps.
type Reconciler struct {
	report.Writer
	Environment *environment.Environment
	// WakeApp has an App's status written again, and SyncApp has it fetched too.
	WakeApp, SyncApp func(types.NamespacedName)

	wake     func(types.NamespacedName)
	memories sync.Map // of types.NamespacedName to *memory
}

// memory is what is known of one App's forge. Losing it costs requests there, and changes no preview.
type memory struct {
	uid types.UID
	// settings identifies what client was made from.
	settings string
	client   *forge.Client
	canWrite bool

	nextListing time.Time
	// notified is set by a webhook, and makes a listing due.
	notified atomic.Bool
	// reported is what each pull request was last told.
	reported map[int64]progress

	listingWarnings []string
	reportWarning   string
	// warnings is both of those, for the App's reconciler to read.
	warnings atomic.Pointer[[]string]
}

// Warnings returns what an App's status should say of its previews.
func (r *Reconciler) Warnings(app types.NamespacedName) []string {
	if kept, found := r.memories.Load(app); found {
		return *kept.(*memory).warnings.Load()
	}
	return nil
}

// Reconcile implements reconcile.Reconciler. When nothing has changed it makes no request to the API server.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	app := &kappctrl.App{}
	err := r.Client.Get(ctx, request.NamespacedName, app)
	if apierrors.IsNotFound(err) || err == nil && app.DeletionTimestamp != nil {
		r.memories.Delete(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	if err != nil || app.Spec.Paused || app.Spec.Canceled || report.Hold(app) != nil {
		return reconcile.Result{}, err
	}
	if app.Spec.Previews == nil {
		r.memories.Delete(request.NamespacedName)
		return reconcile.Result{}, r.writeSlots(ctx, app, nil)
	}
	m := r.recall(app)
	defer r.publishWarnings(request.NamespacedName, m)
	if err := r.connect(ctx, app, m); err != nil {
		m.listingWarnings = []string{err.Error()}
		return reconcile.Result{RequeueAfter: shortestInterval}, nil
	}
	if m.notified.Swap(false) || !time.Now().Before(m.nextListing) {
		if err := r.list(ctx, app, m); err != nil {
			return reconcile.Result{}, err
		}
	}
	m.report(ctx, app)
	return reconcile.Result{RequeueAfter: max(time.Until(m.nextListing), time.Millisecond)}, nil
}

func (r *Reconciler) recall(app *kappctrl.App) *memory {
	key := client.ObjectKeyFromObject(app)
	if kept, found := r.memories.Load(key); found && kept.(*memory).uid == app.UID {
		return kept.(*memory)
	}
	fresh := &memory{uid: app.UID}
	fresh.warnings.Store(new([]string))
	r.memories.Store(key, fresh)
	return fresh
}

// connect makes a new client, and a listing due, whenever the settings or the token change.
func (r *Reconciler) connect(ctx context.Context, app *kappctrl.App, m *memory) error {
	token := ""
	if ref := tokenRef(app); ref != nil {
		value, err := r.secret(ctx, app.Namespace, *ref, "token")
		if err != nil {
			return err
		}
		token = value
	}
	spec, err := json.Marshal(app.Spec.Previews)
	if err != nil {
		return err
	}
	settings := inventory.Digest(string(spec), token)
	if settings == m.settings {
		return nil
	}
	m.client, err = forge.New(app.Spec.Previews, token, r.Environment.Network())
	if err != nil {
		m.settings = ""
		return err
	}
	m.settings = settings
	m.canWrite = token != ""
	m.nextListing = time.Time{}
	m.reported = map[int64]progress{}
	m.reportWarning = ""
	return nil
}

// tokenRef returns where an App's token for its forge is, or nil if it names none.
func tokenRef(app *kappctrl.App) *kappctrl.KeyRef {
	if app.Spec.Previews == nil {
		return nil
	}
	if _, repository := forge.Repository(app.Spec.Previews); repository != nil {
		return repository.SecretRef
	}
	return nil
}

// secret returns one key of a Secret, without the line break that a file often ends in.
func (r *Reconciler) secret(ctx context.Context, namespace string, ref kappctrl.KeyRef, defaultKey string) (string, error) {
	key := references.Key{Kind: references.Secret, Name: ref.Name}
	// The cache says that one is missing, which spares the API server a request at each try.
	version, err := r.Environment.Version(ctx, string(key.Kind), types.NamespacedName{Namespace: namespace, Name: ref.Name})
	if version == "" {
		return "", cmp.Or(err, error(&references.NotFoundError{Key: key, Namespace: namespace}))
	}
	data, err := r.Environment.Data(ctx, namespace, key)
	if err != nil {
		return "", err
	}
	name := cmp.Or(ref.Key, defaultKey)
	value := strings.TrimSpace(string(data[name]))
	if value == "" {
		return "", fmt.Errorf("the Secret %s/%s has nothing in the key %q; its keys are %q", namespace, ref.Name, name, data.Keys())
	}
	return value, nil
}

// list brings the App's slots in line with the open pull requests. A forge that fails changes nothing.
func (r *Reconciler) list(ctx context.Context, app *kappctrl.App, m *memory) error {
	chosen, err := slots.ChoosePreviews(ctx, m.client, app.Spec)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	m.listingWarnings = chosen.Warnings
	if err != nil {
		m.listingWarnings = []string{err.Error() + "; the previews stay as they are"}
	} else if err := r.writeSlots(ctx, app, chosen.Wanted); err != nil {
		m.nextListing = time.Time{}
		return err
	}
	interval := defaultInterval
	if given := app.Spec.Previews.Interval; given != nil {
		interval = max(given.Duration, shortestInterval)
	}
	m.nextListing = time.Now().Add(max(interval, m.client.QuietFor()))
	return nil
}

// writeSlots makes the App have the wanted previews and no others, unless it has already.
func (r *Reconciler) writeSlots(ctx context.Context, app *kappctrl.App, wanted map[int64]kappctrl.PullRequest) error {
	running := slots.RunningPreviews(app.Spec)
	if maps.Equal(running, wanted) {
		return nil
	}
	before := app.DeepCopy()
	if app.Spec.Slots == nil {
		app.Spec.Slots = map[string]kappctrl.Slot{}
	}
	for number := range running {
		delete(app.Spec.Slots, slots.PreviewName(number))
	}
	for number, pull := range wanted {
		app.Spec.Slots[slots.PreviewName(number)] = kappctrl.Slot{PullRequest: &pull}
	}
	// The lock keeps a slot that someone has declared meanwhile from being taken for a preview.
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	if err := r.Client.Patch(ctx, app, patch, client.FieldOwner(fieldManager)); err != nil {
		return fmt.Errorf("writing the previews to the App: %w", err)
	}
	return nil
}

func (r *Reconciler) publishWarnings(app types.NamespacedName, m *memory) {
	var warnings []string
	for _, warning := range append(slices.Clone(m.listingWarnings), m.reportWarning) {
		if warning != "" {
			warnings = append(warnings, "spec.previews: "+warning)
		}
	}
	if before := m.warnings.Swap(&warnings); !slices.Equal(*before, warnings) {
		r.WakeApp(app)
	}
}
