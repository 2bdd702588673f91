package scene

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

var (
	jobs       = schema.GroupVersionResource{Group: "batch", Version: "v1", Resource: "jobs"}
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
)

// endOfJob returns the status that the Job controller gives a Job that has ended. One whose name starts with "bad" fails.
func endOfJob(name string) []byte {
	now := time.Now().UTC().Format(time.RFC3339)
	if strings.HasPrefix(name, "bad") {
		return fmt.Appendf(nil, `{"status": {"startTime": %q, "failed": 1, "conditions": [
			{"type": "FailureTarget", "status": "True"}, {"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}]}}`, now)
	}
	return fmt.Appendf(nil, `{"status": {"startTime": %q, "completionTime": %[1]q, "succeeded": 1, "conditions": [
		{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`, now)
}

func (s Scene) resource(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return dynamic.NewForConfigOrDie(s.Cluster.Config).Resource(resource).Namespace(s.Namespace)
}

// FinishJob ends a Job, once it is there. One whose name starts with "bad" fails.
func (s Scene) FinishJob(name string) {
	s.t.Helper()
	s.await(func() error {
		_, err := s.resource(jobs).Patch(s.t.Context(), name, types.MergePatchType, endOfJob(name), metav1.PatchOptions{}, "status")
		return err
	})
}

// RunJobs ends each Job as soon as it is created, as FinishJob does, until the test ends.
func (s Scene) RunJobs() {
	s.t.Helper()
	client := s.resource(jobs)
	s.follow(jobs, func(ctx context.Context, kind watch.EventType, job Object) {
		if kind == watch.Added {
			// The Job may have been deleted already.
			_, _ = client.Patch(ctx, job.GetName(), types.MergePatchType, endOfJob(job.GetName()), metav1.PatchOptions{}, "status")
		}
	})
}

// follow calls handle for each event of a resource until the test ends.
func (s Scene) follow(resource schema.GroupVersionResource, handle func(context.Context, watch.EventType, Object)) {
	s.t.Helper()
	ctx := s.t.Context()
	events, err := s.resource(resource).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	s.check(err)
	done := make(chan struct{})
	s.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for event := range events.ResultChan() {
			if object, ok := event.Object.(*unstructured.Unstructured); ok && event.Type != watch.Error {
				handle(ctx, event.Type, object)
			}
		}
	}()
}

// Journal records what happens to the scene's Jobs and ConfigMaps, berth's inventories aside.
type Journal struct {
	scene   Scene
	mutex   sync.Mutex
	entries []journalEntry
	// fences counts the marks that the watches have passed.
	fences int
}

type journalEntry struct {
	version int
	text    string
}

// fencePrefix starts the names of the objects by which a Journal knows that its watches have caught up.
const fencePrefix = "journal-fence-"

// Journal starts a record.
func (s Scene) Journal() *Journal {
	s.t.Helper()
	journal := &Journal{scene: s}
	s.follow(jobs, journal.note)
	s.follow(configMaps, journal.note)
	return journal
}

var signs = map[watch.EventType]string{watch.Added: "+", watch.Modified: "~", watch.Deleted: "-"}

func (j *Journal) note(_ context.Context, kind watch.EventType, object Object) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	name := object.GetName()
	if strings.HasPrefix(name, fencePrefix) {
		if kind == watch.Deleted {
			j.fences++
		}
		return
	}
	if strings.HasSuffix(name, ".berth") || kind == watch.Modified && object.GetKind() == "Job" {
		return
	}
	version, _ := strconv.Atoi(object.GetResourceVersion())
	j.entries = append(j.entries, journalEntry{version, signs[kind] + name})
}

// Take returns what has happened since the last call, in order: +NAME for a
// creation, ~NAME for a change to a ConfigMap, and -NAME for a deletion.
func (j *Journal) Take() string {
	s := j.scene
	s.t.Helper()
	name := fmt.Sprint(fencePrefix, counter.Add(1))
	s.Delete(s.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `}}`))
	s.check(s.resource(jobs).Delete(s.t.Context(), s.Workload("Job", name).GetName(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
	var texts []string
	s.await(func() error {
		j.mutex.Lock()
		defer j.mutex.Unlock()
		if j.fences < 2 {
			return fmt.Errorf("%d watches have caught up", j.fences)
		}
		slices.SortFunc(j.entries, func(a, b journalEntry) int { return cmp.Compare(a.version, b.version) })
		for _, entry := range j.entries {
			texts = append(texts, entry.text)
		}
		j.entries = nil
		j.fences = 0
		return nil
	})
	return strings.Join(texts, " ")
}

// Kubelet registers a node, and returns its name. Every container on it has printed logs.
func (s Scene) Kubelet(logs string) string {
	s.t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, logs) }))
	s.t.Cleanup(server.Close)
	address := server.Listener.Addr().(*net.TCPAddr)
	node := s.Create(`{apiVersion: v1, kind: Node, metadata: {name: ` + s.Namespace + `}}`)
	s.SetStatus(node, fmt.Sprintf(`addresses: [{type: InternalIP, address: %q}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}`, address.IP, address.Port))
	return node.GetName()
}
