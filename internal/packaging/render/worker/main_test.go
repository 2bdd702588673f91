package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

func TestMain(m *testing.M) {
	ServeIfChild()
	if len(os.Args) == 3 && os.Args[1] == listenArg {
		os.Exit(listenUntilKilled(os.Args[2]))
	}
	m.Run()
}

// listenArg makes the test binary a pool behind a socket.
const listenArg = "listen"

func listenUntilKilled(path string) int {
	pool, err := NewPool(Options{Timeout: time.Hour})
	if err == nil {
		err = pool.Listen(context.Background(), path)
	}
	fmt.Fprintln(os.Stderr, err)
	return 1
}

const password = "hunter2-marker"

// ytt templates, each of which sees the password.
const (
	greeting = "{apiVersion: v1, kind: ConfigMap, metadata: {name: greeting}}"
	loop     = "#@ [None for i in range(1000000000) for j in range(1000000000) if False]"
	hoard    = "#@ kept = [data.values.password * 100000 for i in range(100000)]"
)

func inputs(t *testing.T, template string) render.Inputs {
	t.Helper()
	files, err := filetree.New(map[string][]byte{"app.yml": []byte("#@ load('@ytt:data', 'data')\n" + template + "\n")})
	if err != nil {
		t.Fatal(err)
	}
	app := &kappctrl.App{}
	app.Namespace, app.Name = "demo", "shop"
	app.Spec.Template = []kappctrl.Step{{Ytt: &kappctrl.Ytt{
		ValuesFrom: []kappctrl.ValuesSource{{SecretRef: &kappctrl.KeyRef{Name: "values"}}},
	}}}
	secrets := references.New("demo")
	secrets.Entries[references.Key{Kind: references.Secret, Name: "values"}] = references.Data{"values.yaml": []byte("password: " + password)}
	return render.Inputs{App: app, Files: files, Store: secrets}
}

func newPool(t *testing.T, options Options) *Pool {
	t.Helper()
	pool, err := NewPool(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

// bothWays runs a test against a pool, and against a client of one.
func bothWays(t *testing.T, options Options, test func(*testing.T, Runner)) {
	t.Run("pool", func(t *testing.T) { test(t, newPool(t, options)) })
	t.Run("socket", func(t *testing.T) {
		path := socketPath(t)
		listen(t, newPool(t, options), path)
		test(t, Dial(path))
	})
}

// socketPath is short, as that of a socket must be.
func socketPath(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "worker")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir + "/sock"
}

func listen(t *testing.T, pool *Pool, path string) {
	t.Helper()
	ended := make(chan error, 1)
	go func() { ended <- pool.Listen(t.Context(), path) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	awaitStats(t, Dial(path), func(Stats) bool { return true })
}

func start(ctx context.Context, runner Runner, in render.Inputs) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := runner.Run(ctx, in)
		ended <- err
	}()
	return ended
}

func expectRenders(t *testing.T, runner Runner) {
	t.Helper()
	result, err := runner.Run(t.Context(), inputs(t, greeting))
	if err != nil || len(result.Objects) != 1 || result.Objects[0].Name != "greeting" {
		t.Fatalf("objects = %s, err = %v", result.Objects.YAML(), err)
	}
}

func expectFailure(t *testing.T, err error, reason Reason, text string) {
	t.Helper()
	failure, ok := errors.AsType[*Failure](err)
	if !ok || failure.Reason != reason || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), password) {
		t.Fatalf("err = %#v, want %s with %q", err, reason, text)
	}
}

func awaitStats(t *testing.T, runner Runner, wanted func(Stats) bool) (stats Stats) {
	t.Helper()
	await(t, func() bool {
		var err error
		stats, err = runner.Stats(t.Context())
		return err == nil && wanted(stats)
	})
	return stats
}

func await(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out")
		}
	}
}

func kill(t *testing.T, pid int) {
	t.Helper()
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
}
