// Package health says whether a live object has become what it was asked to be.
// What it cannot judge is not ready.
//
//	health.go  the states, and the choice of a judge; kstatus is the default
//	kinds.go   the kinds that kapp and Helm judge otherwise than kstatus does
//	rule.go    judging by conditions, as kapp's waitRules do
package health

import (
	"maps"
	"strconv"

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
	// StorageClass is set for a volume claim that is not bound yet. Its class says whether that is to be expected.
	StorageClass string
}

// Of judges an object by rule, or with no rule by what is known of its kind.
func Of(object *unstructured.Unstructured, rule *Rule) Verdict {
	verdict := judge(object, rule)
	verdict.Finished = finished(object)
	return verdict
}

func judge(object *unstructured.Unstructured, rule *Rule) Verdict {
	switch {
	case rule != nil && rule.Disabled:
		return Verdict{State: Ready}
	case object.GetDeletionTimestamp() != nil:
		return Verdict{State: Progressing, Message: "is being deleted"}
	case rule != nil:
		return rule.judge(object)
	}
	if byKind, found := judges[kindOf(object)]; found {
		return byKind(object)
	}
	return byKstatus(object)
}

func kindOf(object *unstructured.Unstructured) string {
	return object.GroupVersionKind().GroupKind().String()
}

func byKstatus(object *unstructured.Unstructured) Verdict {
	result, err := status.Compute(withNumericGeneration(object))
	switch {
	case err != nil:
		// The error may quote the status, and does not say what to do.
		return Verdict{State: Progressing, Message: "its status.conditions or status.observedGeneration cannot be read; " +
			"give it a waitRule, or annotate it kapp.k14s.io/disable-wait"}
	case result.Status == status.CurrentStatus:
		return Verdict{State: Ready}
	case result.Status == status.FailedStatus:
		return Verdict{State: Failed, Message: result.Message}
	}
	return Verdict{State: Progressing, Message: result.Message}
}

// observedGeneration reads that field of a status or a condition. Protobuf's JSON writes an int64 as a string.
func observedGeneration(fields map[string]any) (generation int64, found bool) {
	switch value := fields["observedGeneration"].(type) {
	case int64:
		return value, true
	case string:
		generation, err := strconv.ParseInt(value, 10, 64)
		return generation, err == nil
	}
	return 0, false
}

func statusOf(object *unstructured.Unstructured) map[string]any {
	fields, _ := object.Object["status"].(map[string]any)
	return fields
}

// withNumericGeneration returns the object with status.observedGeneration as kstatus wants it.
func withNumericGeneration(object *unstructured.Unstructured) *unstructured.Unstructured {
	generation, found := observedGeneration(statusOf(object))
	if !found {
		return object
	}
	fields := maps.Clone(statusOf(object))
	fields["observedGeneration"] = generation
	numeric := maps.Clone(object.Object)
	numeric["status"] = fields
	return &unstructured.Unstructured{Object: numeric}
}
