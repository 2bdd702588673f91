package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/testbed/cluster"
)

// BenchmarkDeployFiveThousandObjects takes one App through its life on a real
// API server, with a watch that reports no drift.
func BenchmarkDeployFiveThousandObjects(b *testing.B) {
	const objects = 5000
	plane := cluster.New(b)
	client, err := kube.NewClient(plane.Config, nil, kube.NewKinds())
	if err != nil {
		b.Fatal(err)
	}
	app := deploy.App{Client: client, Namespace: "default", Name: "large", Watch: func(e inventory.Entry) (*inventory.Observation, bool) {
		return &inventory.Observation{ResourceVersion: e.ResourceVersion, Fields: e.Fields}, true
	}}
	inv, err := app.Inventory(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	call := func(b *testing.B, name string, f func() (deploy.Result, error)) {
		b.StopTimer()
		recorded := plane.Record(b)
		started := b.Elapsed()
		b.StartTimer()
		result, err := f()
		b.StopTimer()
		if inv = result.Inventory; err != nil || result.State() != deploy.Ready {
			b.Fatal(name, err, result.Summary())
		}
		requests := 0
		for _, request := range recorded() {
			if request.ObjectRef.Resource == "configmaps" && request.ObjectRef.Namespace == app.Namespace {
				requests++
			}
		}
		b.ReportMetric((b.Elapsed() - started).Seconds(), name+"-s")
		b.ReportMetric(float64(requests), name+"-requests")
		b.StartTimer()
	}
	first, second := configMaps(b, objects, "first"), configMaps(b, objects, "second")
	for b.Loop() {
		call(b, "install", func() (deploy.Result, error) { return app.Sync(b.Context(), inv, first) })
		call(b, "resync", func() (deploy.Result, error) { return app.Check(b.Context(), inv) })
		call(b, "change-one", func() (deploy.Result, error) { return app.Sync(b.Context(), inv, second) })
		call(b, "delete", func() (deploy.Result, error) { return app.Delete(b.Context(), inv) })
	}
}

// configMaps renders n ConfigMaps, of which only the first holds value.
func configMaps(b *testing.B, n int, value string) deploy.Desired {
	var text bytes.Buffer
	for i := range n {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-%d}, data: {key: %s}}\n", i, value)
		value = "same"
	}
	stream, err := manifest.Parse(text.Bytes())
	if err != nil {
		b.Fatal(err)
	}
	return deploy.Desired{Revision: revision.Revision{Digest: stream.Digest(), Objects: stream}}
}

// BenchmarkFindKinds is the discovery of one command: three kinds that the cluster
// has, and then two polls for one whose definition has yet to arrive.
func BenchmarkFindKinds(b *testing.B) {
	config := rest.CopyConfig(cluster.New(b).Config)
	config.QPS = -1
	missing := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
	kinds := []schema.GroupVersionKind{
		{Version: "v1", Kind: "ConfigMap"},
		{Version: "v1", Kind: "Service"},
		{Group: "apps", Version: "v1", Kind: "Deployment"},
		missing,
		missing,
	}
	var requests atomic.Int64
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return countingTransport{next, &requests} })
	measure := func(name string, newFinder func() func(schema.GroupVersionKind) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			requests.Store(0)
			for b.Loop() {
				find := newFinder()
				for _, kind := range kinds {
					if err := find(kind); (err != nil) != (kind == missing) {
						b.Fatal(kind, err)
					}
				}
			}
			b.ReportMetric(float64(requests.Load())/float64(b.N), "requests/op")
		})
	}
	measure("kube.Kinds", func() func(schema.GroupVersionKind) error {
		client, err := kube.NewClient(config, nil, kube.NewKinds())
		if err != nil {
			b.Fatal(err)
		}
		return func(kind schema.GroupVersionKind) error {
			_, err := client.Resource(b.Context(), kind)
			return err
		}
	})
	measure("RESTMapper", func() func(schema.GroupVersionKind) error {
		cache := memory.NewMemCacheClientWithContext(discovery.NewDiscoveryClientForConfigOrDie(config))
		mapper := restmapper.NewDeferredDiscoveryRESTMapperWithContext(cache)
		return func(kind schema.GroupVersionKind) error {
			_, err := mapper.RESTMappingWithContext(b.Context(), kind.GroupKind(), kind.Version)
			if err != nil {
				// Otherwise it would never see the definition arrive.
				mapper.ResetWithContext(b.Context())
			}
			return err
		}
	})
}

type countingTransport struct {
	next     http.RoundTripper
	requests *atomic.Int64
}

func (t countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.requests.Add(1)
	return t.next.RoundTrip(request)
}
