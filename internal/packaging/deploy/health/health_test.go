package health

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestVerdicts(t *testing.T) {
	const (
		widget   = "apiVersion: example.com/v1, kind: Widget, metadata: {generation: 2}, "
		app      = "apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {generation: 2}, "
		balancer = "apiVersion: v1, kind: Service, spec: {type: LoadBalancer, clusterIP: 10.0.0.1}, "
		paused   = "apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {paused: true}, "
		built    = "status: {conditions: [{type: Built, status: 'True', observedGeneration: 1, lastTransitionTime: '2020-01-01T00:00:00Z'}]}"
	)
	for name, c := range map[string]struct {
		object, rule string
		want         Verdict
	}{
		"no status":          {widget, "", Verdict{State: Ready}},
		"not ready":          {widget + "status: {conditions: [{type: Ready, status: 'False'}]}", "", Verdict{State: Progressing}},
		"odd status":         {widget + "status: {conditions: fine}", "", Verdict{State: Progressing}},
		"generation as text": {widget + "status: {observedGeneration: '2'}", "", Verdict{State: Ready}},
		"old one as text":    {widget + "status: {observedGeneration: '1'}", "", Verdict{State: Progressing}},
		"text, not ready":    {widget + "status: {observedGeneration: '2', conditions: [{type: Ready, status: 'False'}]}", "", Verdict{State: Progressing}},
		"text in a condition": {widget + "status: {conditions: [{type: Built, status: 'True', observedGeneration: '2'}]}",
			"{type: Built, status: 'True', success: true, supportsObservedGeneration: true}", Verdict{State: Ready}},
		"no address":         {balancer, "", Verdict{State: Progressing}},
		"an address":         {balancer + "status: {loadBalancer: {ingress: [{hostname: shop.example.com}]}}", "", Verdict{State: Ready}},
		"paused":             {paused + "status: {observedGeneration: 2, replicas: 1, readyReplicas: 1}", "", Verdict{State: Ready}},
		"paused, unobserved": {paused + "status: {observedGeneration: 1}", "", Verdict{State: Progressing}},
		"paused, down":       {paused + "status: {observedGeneration: 2, unavailableReplicas: 1}", "", Verdict{State: Progressing}},
		"old success of App": {app + "status: {observedGeneration: 1, conditions: [{type: ReconcileSucceeded, status: 'True'}]}", "", Verdict{State: Progressing}},
		"failed App":         {app + "status: {observedGeneration: 2, conditions: [{type: ReconcileFailed, status: 'True'}]}", "", Verdict{State: Failed}},
		"running Job":        {"apiVersion: batch/v1, kind: Job, status: {startTime: '2020-01-01T00:00:00Z', active: 1}", "", Verdict{State: Progressing}},
		"suspended Job":      {"apiVersion: batch/v1, kind: Job, spec: {suspend: true}", "", Verdict{State: Ready}},
		"failed Pod":         {"apiVersion: v1, kind: Pod, status: {phase: Failed}", "", Verdict{State: Failed, Finished: true}},
		"finished Pod":       {"apiVersion: v1, kind: Pod, status: {phase: Succeeded}", "", Verdict{State: Ready, Finished: true}},
		"old condition":      {widget + built, "{type: Built, status: 'True', success: true, supportsObservedGeneration: true}", Verdict{State: Progressing}},
		"unblocking":         {widget + built, "{type: Built, status: 'True', unblockChanges: true}", Verdict{State: Progressing, Unblocks: true}},
		"timed out":          {widget + built, "{type: Built, status: 'True', timeout: 1m}", Verdict{State: Failed}},
		"within its time":    {widget + built, "{type: Built, status: 'True', timeout: 2000000h}", Verdict{State: Progressing}},
	} {
		var object unstructured.Unstructured
		var rule *Rule
		if err := yaml.Unmarshal([]byte("{"+c.object+"}"), &object); err != nil {
			t.Fatal(name, err)
		}
		if c.rule != "" {
			if err := yaml.Unmarshal([]byte("conditionMatchers: ["+c.rule+"]"), &rule); err != nil {
				t.Fatal(name, err)
			}
		}
		got := Of(&object, rule)
		got.Message = ""
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
