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
	observed, _ := observedGeneration(statusOf(object))
	if r.SupportsObservedGeneration && observed != object.GetGeneration() {
		return notObserved(object)
	}
	conditions := conditionsOf(object)
	succeeded := len(r.ConditionMatchers) == 0
	unblocks := false
	var awaited []string
	for _, want := range r.ConditionMatchers {
		if want.Success {
			awaited = append(awaited, want.Type+"="+want.Status)
		}
		have, found := conditions[want.Type]
		outdated := want.SupportsObservedGeneration && have.generation != object.GetGeneration()
		if !found || have.status != want.Status || outdated {
			continue
		}
		if want.fails(have) {
			return Verdict{State: Failed, Message: strings.TrimSuffix(want.Type+"="+want.Status+": "+have.message, ": ")}
		}
		succeeded = succeeded || want.Success
		unblocks = unblocks || want.UnblockChanges
	}
	if succeeded {
		return Verdict{State: Ready}
	}
	return Verdict{State: Progressing, Unblocks: unblocks, Message: "waiting for the condition " + strings.Join(awaited, " or ")}
}

func notObserved(object *unstructured.Unstructured) Verdict {
	return Verdict{State: Progressing, Message: fmt.Sprintf("generation %d is not observed yet", object.GetGeneration())}
}

func (c Condition) fails(have condition) bool {
	if c.Timeout != nil {
		return time.Since(have.since) > c.Timeout.Duration
	}
	return c.Failure
}

// condition is one entry of a live object's status.conditions.
type condition struct {
	status, message string
	generation      int64
	since           time.Time
}

func conditionsOf(object *unstructured.Unstructured) map[string]condition {
	conditions := map[string]condition{}
	list, _ := statusOf(object)["conditions"].([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		text := func(key string) string {
			value, _ := fields[key].(string)
			return value
		}
		have := condition{status: text("status"), message: text("message"), since: object.GetCreationTimestamp().Time}
		have.generation, _ = observedGeneration(fields)
		if since, err := time.Parse(time.RFC3339, text("lastTransitionTime")); err == nil {
			have.since = since
		}
		conditions[text("type")] = have
	}
	return conditions
}
