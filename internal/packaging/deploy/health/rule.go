package health

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Rule judges an object by its conditions, as an entry of kapp's waitRules does.
// Inventories store it.
type Rule struct {
	// Disabled makes the object Ready as soon as it is applied.
	Disabled                   bool        `json:"disabled,omitempty"`
	SupportsObservedGeneration bool        `json:"supportsObservedGeneration,omitempty"`
	ConditionMatchers          []Condition `json:"conditionMatchers,omitempty"`
}

// Condition gives one status of one condition a meaning.
type Condition struct {
	Type                       string `json:"type"`
	Status                     string `json:"status"`
	Success                    bool   `json:"success,omitempty"`
	Failure                    bool   `json:"failure,omitempty"`
	UnblockChanges             bool   `json:"unblockChanges,omitempty"`
	SupportsObservedGeneration bool   `json:"supportsObservedGeneration,omitempty"`
	// Timeout is how long the condition may hold before it counts as a failure.
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// Timed reports whether the rule's verdict can change while the object does not.
func (r *Rule) Timed() bool {
	return r != nil && slices.ContainsFunc(r.ConditionMatchers, func(c Condition) bool { return c.Timeout != nil })
}

func (r Rule) judge(object *unstructured.Unstructured) Verdict {
	observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	if r.SupportsObservedGeneration && observed != object.GetGeneration() {
		return Verdict{State: Progressing, Message: fmt.Sprintf("generation %d is not observed yet", object.GetGeneration())}
	}
	conditions := conditionsOf(object)
	var succeeded, unblocks bool
	var awaited []string
	for _, want := range r.ConditionMatchers {
		if want.Success {
			awaited = append(awaited, want.Type+"="+want.Status)
		}
		have, found := conditions[want.Type]
		if !found || have.status != want.Status || want.SupportsObservedGeneration && have.generation != object.GetGeneration() {
			continue
		}
		if want.fails(have) {
			return Verdict{State: Failed, Message: strings.TrimSuffix(want.Type+"="+want.Status+": "+have.message, ": ")}
		}
		succeeded, unblocks = succeeded || want.Success, unblocks || want.UnblockChanges
	}
	if succeeded || len(r.ConditionMatchers) == 0 {
		return Verdict{State: Ready}
	}
	return Verdict{State: Progressing, Unblocks: unblocks, Message: "waiting for the condition " + strings.Join(awaited, " or ")}
}

func (c Condition) fails(have condition) bool {
	if c.Timeout != nil {
		return time.Since(have.since) > c.Timeout.Duration
	}
	return c.Failure
}

type condition struct {
	status, message string
	generation      int64
	since           time.Time
}

func conditionsOf(object *unstructured.Unstructured) map[string]condition {
	conditions := map[string]condition{}
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	list, _ := field.([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		text := func(key string) string { s, _ := fields[key].(string); return s }
		have := condition{status: text("status"), message: text("message"), since: object.GetCreationTimestamp().Time}
		have.generation, _ = fields["observedGeneration"].(int64)
		if since, err := time.Parse(time.RFC3339, text("lastTransitionTime")); err == nil {
			have.since = since
		}
		conditions[text("type")] = have
	}
	return conditions
}
