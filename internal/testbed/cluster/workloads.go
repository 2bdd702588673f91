package cluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// healthyStatus holds a status patch for each kind, as a format of the generation and the replicas.
var healthyStatus = map[schema.GroupVersionResource]string{
	{Group: "apps", Version: "v1", Resource: "deployments"}: `{"status": {"observedGeneration": %[1]d,
		"replicas": %[2]d, "updatedReplicas": %[2]d, "readyReplicas": %[2]d, "availableReplicas": %[2]d, "conditions": [
		{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]}}`,
	{Group: "apps", Version: "v1", Resource: "statefulsets"}: `{"status": {"observedGeneration": %[1]d,
		"replicas": %[2]d, "updatedReplicas": %[2]d, "currentReplicas": %[2]d, "readyReplicas": %[2]d, "availableReplicas": %[2]d}}`,
}

// PretendPodsRun reports every Deployment and StatefulSet as healthy until the
// test ends, in place of the nodes that this cluster lacks.
func (c *Cluster) PretendPodsRun(t testing.TB) {
	client := dynamic.NewForConfigOrDie(c.Config)
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			for resource, format := range healthyStatus {
				markHealthy(ctx, client.Resource(resource), format)
			}
		}
	}()
}

// markHealthy leaves any failure to the next round.
func markHealthy(ctx context.Context, workloads dynamic.NamespaceableResourceInterface, format string) {
	list, err := workloads.List(ctx, metav1.ListOptions{})
	if err != nil {
		return
	}
	for _, workload := range list.Items {
		replicas, _, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
		if seen, _, _ := unstructured.NestedInt64(workload.Object, "status", "observedGeneration"); seen < workload.GetGeneration() {
			patch := fmt.Appendf(nil, format, workload.GetGeneration(), replicas)
			_, _ = workloads.Namespace(workload.GetNamespace()).Patch(ctx, workload.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		}
	}
}
