// Package health says whether a live object has become what it was asked to be.
package health

import (
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// State is how far an object, a slot or an App has come.
type State string

// The states, from best to worst.
const (
	Ready       State = "Ready"
	Progressing State = "Progressing"
	Failed      State = "Failed"
)

// Worse returns the worse of two states.
func Worse(a, b State) State {
	if a == Ready || b == Failed {
		return b
	}
	return a
}

// Verdict is one object's health.
type Verdict struct {
	State State
	// Message says why the state is not Ready.
	Message string
	// Unblocks lets the objects that wait for this one go on before it is Ready.
	Unblocks bool
	// Finished is true of a Job or Pod that has run to its end, well or badly.
	Finished bool
}

// Of judges an object by rule, or with no rule by what is known of its kind.
func Of(object *unstructured.Unstructured, rule *Rule) Verdict {
	verdict := judge(object, rule)
	verdict.Finished = finished(object)
	return verdict
}

func judge(object *unstructured.Unstructured, rule *Rule) Verdict {
	kind := object.GroupVersionKind().GroupKind().String()
	switch {
	case rule != nil && rule.Disabled:
		return Verdict{State: Ready}
	case object.GetDeletionTimestamp() != nil:
		return Verdict{State: Progressing, Message: "is being deleted"}
	case rule != nil:
		return rule.judge(object)
	}
	switch kind {
	case "App.kappctrl.k14s.io", "PackageInstall.packaging.carvel.dev", "PackageRepository.packaging.carvel.dev":
		return Rule{SupportsObservedGeneration: true, ConditionMatchers: []Condition{
			{Type: "ReconcileFailed", Status: "True", Failure: true},
			{Type: "ReconcileSucceeded", Status: "True", Success: true},
		}}.judge(object)
	case "APIService.apiregistration.k8s.io":
		return Rule{ConditionMatchers: []Condition{{Type: "Available", Status: "True", Success: true}}}.judge(object)
	case "Job.batch":
		// kstatus is content once a Job starts, but what follows a migration must wait for its end.
		if suspended, _, _ := unstructured.NestedBool(object.Object, "spec", "suspend"); suspended {
			return Verdict{State: Ready}
		}
		return Rule{ConditionMatchers: []Condition{
			{Type: "Failed", Status: "True", Failure: true},
			{Type: "Complete", Status: "True", Success: true},
		}}.judge(object)
	case "Pod":
		if phase(object) == "Failed" {
			return Verdict{State: Failed, Message: "the Pod failed"}
		}
	}
	return byKstatus(object)
}

func byKstatus(object *unstructured.Unstructured) Verdict {
	result, err := status.Compute(object)
	switch {
	case err != nil:
		// A status of another shape than kstatus expects says nothing against the object.
		return Verdict{State: Ready}
	case result.Status == status.CurrentStatus:
		return Verdict{State: Ready}
	case result.Status == status.FailedStatus:
		return Verdict{State: Failed, Message: result.Message}
	}
	return Verdict{State: Progressing, Message: result.Message}
}

func finished(object *unstructured.Unstructured) bool {
	switch object.GroupVersionKind().GroupKind().String() {
	case "Pod":
		return phase(object) == "Succeeded" || phase(object) == "Failed"
	case "Job.batch":
		conditions := conditionsOf(object)
		return conditions["Complete"].status == "True" || conditions["Failed"].status == "True"
	}
	return false
}

func phase(pod *unstructured.Unstructured) string {
	phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase")
	return phase
}
