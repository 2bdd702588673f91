package deploy_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/base/manifest"
	connection "berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/testbed/cluster"
	"berth.dev/berth/internal/testbed/scene"
)

// dyingTransport stands for a process that is killed just after a write has reached the server.
type dyingTransport struct {
	next http.RoundTripper
	dead *atomic.Bool
	// sent holds the writes that have killed it. It survives one that it repeats, or it would never get past that.
	sent *sync.Map
}

var errKilled = errors.New("killed")

func (d dyingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if d.dead.Load() {
		return nil, errKilled
	}
	if request.Method == http.MethodGet || strings.Contains(request.URL.RawQuery, "dryRun") {
		return d.next.RoundTrip(request)
	}
	write, err := httputil.DumpRequest(request, true)
	if err != nil {
		return nil, err
	}
	response, err := d.next.RoundTrip(request)
	if _, repeated := d.sent.LoadOrStore(string(write), true); repeated || err != nil {
		return response, err
	}
	d.dead.Store(true)
	return nil, errors.Join(errKilled, response.Body.Close())
}

// hookedRevision has two Jobs at each event. The first is deleted when the event is over, and the second expires at once.
func hookedRevision(t *testing.T, number int, operation revision.Operation) *revision.Revision {
	var text strings.Builder
	fmt.Fprintf(&text, "{apiVersion: v1, kind: ConfigMap, metadata: {name: main}, data: {revision: '%d'}}\n", number)
	for _, stage := range []string{"pre", "post"} {
		events := fmt.Sprintf("%[1]s-install,%[1]s-upgrade,%[1]s-rollback,%[1]s-delete", stage)
		const job = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {helm.sh/hook: %q, %s}}," +
			" spec: {%s template: {spec: {restartPolicy: Never, containers: [{name: main, image: shop}]}}}}\n"
		fmt.Fprintf(&text, job, stage+"-a", events, "helm.sh/hook-delete-policy: hook-succeeded", "")
		fmt.Fprintf(&text, job, stage+"-b", events, "", "ttlSecondsAfterFinished: 0,")
	}
	objects, err := manifest.Parse([]byte(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	return &revision.Revision{
		Record:  revision.Record{Number: number, Operation: operation},
		Digest:  objects.Digest(),
		Objects: objects,
		Helm:    revision.Helm{Releases: []revision.Release{{Slot: "default", Lifecycle: true}}},
	}
}

// Each call here is a new process that knows only what the cluster has stored, and dies at its first new write.
// So the App is killed after every write that it makes, before it has seen the answer.
func TestEachHookRunsOnceThoughEveryWriteIsFollowedByAKill(t *testing.T) {
	t.Parallel()
	s := scene.New(t, cluster.Shared(t))
	journal := s.Journal()
	s.RunJobs()
	var dead atomic.Bool
	var sent sync.Map
	dying := rest.CopyConfig(s.Cluster.Config)
	dying.Wrap(func(next http.RoundTripper) http.RoundTripper { return dyingTransport{next, &dead, &sent} })
	app := hookedApp(t, dying, s.Namespace)
	steady := hookedApp(t, s.Cluster.Config, s.Namespace)

	live := func(next *revision.Revision) {
		t.Helper()
		for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			dead.Store(false)
			inv, err := steady.Inventory(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if next == nil && !inv.Stored() || next != nil && steady.Current(inv, next.Digest) {
				return
			}
			if next == nil {
				_, err = app.Delete(t.Context(), inv)
			} else {
				_, err = app.Sync(t.Context(), inv, deploy.Desired{Revision: *next, Rollback: next.Record.Operation == revision.RollBack})
			}
			if err != nil && !dead.Load() {
				t.Fatal(err)
			}
		}
		t.Fatal("it never ended; the cluster saw ", journal.Take())
	}
	saw := func(want string) {
		t.Helper()
		if got := journal.Take(); got != want {
			t.Fatalf("the cluster saw %q, want %q", got, want)
		}
	}
	const again = "+pre-a -pre-b +pre-b -pre-a %smain +post-a -post-b +post-b -post-a"
	for i, operation := range []revision.Operation{revision.Install, revision.Upgrade, revision.RollBack} {
		next := hookedRevision(t, i+1, operation)
		if err := steady.Revisions.Create(t.Context(), next); err != nil {
			t.Fatal(err)
		}
		live(next)
		if operation == revision.Install {
			saw("+pre-a +pre-b -pre-a +main +post-a +post-b -post-a")
		} else {
			saw(fmt.Sprintf(again, "~"))
		}
	}
	if job := s.Get("batch/v1", "Job", "post-b"); fmt.Sprint(job.Object["spec"].(map[string]any)["ttlSecondsAfterFinished"]) != "0" {
		t.Error("the Job was not given its time to live back")
	}
	live(nil)
	saw(fmt.Sprintf(again, "-"))
}

func hookedApp(t *testing.T, config *rest.Config, namespace string) deploy.App {
	t.Helper()
	connected, err := connection.Connect(config)
	if err != nil {
		t.Fatal(err)
	}
	client, clientErr := connected.Self().Client()
	secrets, secretsErr := connected.Self().Secrets(namespace)
	if err := errors.Join(clientErr, secretsErr); err != nil {
		t.Fatal(err)
	}
	// New spares the search for a lost inventory, which a first call would make each time.
	return deploy.App{Client: client, Namespace: namespace, Name: "shop", New: true, Revisions: revision.NewStore(secrets, namespace, "shop")}
}
