package scene

import (
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const containers = `containers: [{name: main, image: "shop:1"}]`

// Workload creates a Deployment, a StatefulSet, a DaemonSet or a Job.
func (s Scene) Workload(kind, name string, owners ...Object) Object {
	s.t.Helper()
	if kind == "Job" {
		return s.Create(fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s},
			spec: {template: {spec: {restartPolicy: Never, %s}}}}`, name, containers), owners...)
	}
	return s.Create(fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %[2]s},
		spec: {selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {%s}}}}`, kind, name, containers), owners...)
}

// ReplicaSet creates the ReplicaSet of a Deployment's newest rollout.
func (s Scene) ReplicaSet(deployment Object, name string) Object {
	s.t.Helper()
	return s.Create(fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet,
		metadata: {name: %s, labels: %[2]s, annotations: {deployment.kubernetes.io/revision: "%[3]d"}},
		spec: {selector: {matchLabels: %[2]s}, template: {metadata: {labels: %[2]s}, spec: {%[4]s}}}}`,
		name, s.selected(deployment), counter.Add(1), containers), deployment)
}

// Pod creates a pod of a workload, with more fields of its spec, and with a status.
func (s Scene) Pod(owner Object, name, spec, status string) Object {
	s.t.Helper()
	pod := s.Create(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: %s}, spec: {%s, %s}}`,
		name, s.selected(owner), containers, spec), owner)
	s.SetStatus(pod, status)
	return pod
}

// Container returns the status of a pod whose container is not ready, and has these fields.
func Container(fields string) string {
	return `containerStatuses: [{name: main, image: "shop:1", imageID: "", ready: false, restartCount: 0, ` + fields + `}]`
}

// Waiting returns the status of a pod whose container waits.
func Waiting(reason, message string) string {
	return Container(fmt.Sprintf(`state: {waiting: {reason: %s, message: %q}}`, reason, message))
}

// Event records an event about an object, later than every event before it.
func (s Scene) Event(about Object, eventType, reason, message string) {
	s.t.Helper()
	number := counter.Add(1)
	at := time.Unix(number, 0).UTC().Format(time.RFC3339)
	s.Create(fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: event-%d}, lastTimestamp: %q,
		type: %s, reason: %s, message: %q, involvedObject: {kind: %s, namespace: %s, name: %s, uid: %s}}`,
		number, at, eventType, reason, message, about.GetKind(), s.Namespace, about.GetName(), about.GetUID()))
}

// CustomResource creates a Widget, in an API group of the scene's own.
func (s Scene) CustomResource(name string) Object {
	s.t.Helper()
	group := s.Namespace + ".example.com"
	s.Create(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%[1]s},
		spec: {group: %[1]s, scope: Namespaced, names: {kind: Widget, plural: widgets},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, group))
	widgets := &unstructured.UnstructuredList{}
	widgets.SetAPIVersion(group + "/v1")
	widgets.SetKind("WidgetList")
	s.await(func() error { return s.client.List(s.t.Context(), widgets, client.InNamespace(s.Namespace)) })
	return s.Create(fmt.Sprintf(`{apiVersion: %s/v1, kind: Widget, metadata: {name: %s}}`, group, name))
}

// selected returns the labels that a workload selects, as JSON.
func (s Scene) selected(workload Object) []byte {
	labels, _, err := unstructured.NestedStringMap(workload.Object, "spec", "selector", "matchLabels")
	s.check(err)
	text, err := json.Marshal(labels)
	s.check(err)
	return text
}

func references(owners []Object) []metav1.OwnerReference {
	var refs []metav1.OwnerReference
	for _, owner := range owners {
		refs = append(refs, metav1.OwnerReference{
			APIVersion: owner.GetAPIVersion(),
			Kind:       owner.GetKind(),
			Name:       owner.GetName(),
			UID:        owner.GetUID(),
			Controller: new(true),
		})
	}
	return refs
}
