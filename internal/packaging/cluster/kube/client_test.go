package kube_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) { cluster.Main(m) }

// proxy stands in front of the API server, and passes on the requests that it does not answer.
type proxy struct {
	next   http.RoundTripper
	answer func(*http.Request) *http.Response
}

func (p proxy) RoundTrip(request *http.Request) (*http.Response, error) {
	if response := p.answer(request); response != nil {
		return response, nil
	}
	return p.next.RoundTrip(request)
}

func clientBehind(t *testing.T, answer func(*http.Request) *http.Response) *kube.Client {
	config := rest.CopyConfig(cluster.Shared(t).Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return proxy{next, answer} })
	client, err := kube.NewClient(config, nil, kube.NewKinds())
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func response(code int, contentType, body string) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(strings.NewReader(body))}
}

func TestARequestIsRepeatedWhenTheServerSaysRetryAfter(t *testing.T) {
	var requests atomic.Int32
	client := clientBehind(t, func(*http.Request) *http.Response {
		if requests.Add(1)%2 == 0 {
			return nil
		}
		busy := response(http.StatusTooManyRequests, "text/plain", "Too many requests")
		busy.Header.Set("Retry-After", "0")
		return busy
	})
	object := &unstructured.Unstructured{}
	object.SetAPIVersion("v1")
	object.SetKind("ConfigMap")
	object.SetNamespace("default")
	object.SetName("busy")
	if _, err := client.Apply(t.Context(), object); err != nil {
		t.Fatal(err)
	}
	gone, err := client.Delete(t.Context(), kube.RefOf(object), metav1.Preconditions{})
	if !gone || err != nil {
		t.Fatalf("gone: %t, error: %v", gone, err)
	}
	// Discovery, the apply and the delete were each turned away once.
	if requests.Load() != 6 {
		t.Errorf("there were %d requests, want 6", requests.Load())
	}
}

func TestA404FromAProxyDoesNotMeanThatAnObjectIsGone(t *testing.T) {
	answers := map[string]string{
		"text/html":        "<h1>Not Found</h1>",
		"application/json": `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "NotFound", "code": 404}`,
	}
	refs := []kube.Ref{
		{APIVersion: "v1", Kind: "ConfigMap", Namespace: "default", Name: "some"},
		{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: "some"},
	}
	for contentType, body := range answers {
		for _, paths := range []string{"/", "/some"} {
			client := clientBehind(t, func(request *http.Request) *http.Response {
				if !strings.Contains(request.URL.Path, paths) {
					return nil
				}
				return response(http.StatusNotFound, contentType, body)
			})
			for _, ref := range refs {
				if _, err := client.Get(t.Context(), ref); !kube.Transient(err) {
					t.Errorf("%s for %s: reading %s gave %v", contentType, paths, ref, err)
				}
				if gone, err := client.Delete(t.Context(), ref, metav1.Preconditions{}); gone || err == nil {
					t.Errorf("%s for %s: %s counts as deleted", contentType, paths, ref)
				}
			}
		}
	}
}
