package migrate

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render/worker"
)

func TestRunResumesAfterEveryWrite(t *testing.T) {
	t.Parallel()
	c := newLeftBehind(t)
	untouched := c.workloads(t)
	pool, err := worker.NewPool(worker.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()

	fuse := &fuse{seen: map[string]bool{}}
	for fuse.blowDuring(t, c.Config, pool) {
		// Once the CRDs are berth's, it could be started.
		if c.kubectl(t, "get crd "+packageCRD+" --ignore-not-found -o name") != "" {
			expectText(t, c.held(t), "broken", "login")
		}
	}
	if len(fuse.seen) < 20 {
		t.Errorf("only %d writes were interrupted", len(fuse.seen))
	}
	c.expectMigrated(t)
	expect(t, c.workloads(t), untouched)
}

// fuse ends a run at the first write that no earlier run made. The server gets
// that write, and the run never hears the answer.
type fuse struct {
	mu   sync.Mutex
	seen map[string]bool
	blow context.CancelFunc
}

// blowDuring reports whether the run was interrupted.
func (f *fuse) blowDuring(t *testing.T, config *rest.Config, runner worker.Runner) bool {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.blow = cancel
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return fused{f, next} })
	env, err := environment.New(environment.Options{Config: config, Runner: runner})
	if err != nil {
		t.Fatal(err)
	}
	migration := Migration{
		Config: config, Environment: env, GlobalNamespace: catalog.GlobalNamespace,
		Announce: func(string) {}, Warn: func(message string) { t.Error(message) },
	}
	if _, err := migration.Run(ctx); (err == nil) != (ctx.Err() == nil) {
		t.Fatalf("err = %v, after %v", err, ctx.Err())
	}
	return ctx.Err() != nil
}

type fused struct {
	*fuse
	next http.RoundTripper
}

func (f fused) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || strings.Contains(request.URL.RawQuery, "dryRun") {
		return f.next.RoundTrip(request)
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	write := request.Method + request.URL.Path + string(body)

	f.mu.Lock()
	defer f.mu.Unlock()
	response, err := f.next.RoundTrip(request)
	if err != nil || f.seen[write] {
		return response, err
	}
	f.seen[write] = true
	f.blow()
	_ = response.Body.Close()
	return nil, context.Canceled
}
