// Package report tells users what a reconciler found: in status and in events.
//
// A status holds one of Carvel's conditions first and Ready last. kctrl looks
// for the former by type, and lists the message of whichever comes last.
package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// State is where a resource stands.
type State struct {
	// Condition is one of Carvel's, such as kappctrl.ReconcileFailed.
	Condition string
	// Reason is the Ready condition's. It defaults to Condition.
	Reason string
	// Message is the error, or what is awaited.
	Message string
}

// Succeeded is the state of a resource that is applied and healthy.
func Succeeded() State { return State{Condition: kappctrl.ReconcileSucceeded} }

// Reconciling is the state of a resource that is on its way.
func Reconciling(awaited string) State {
	return State{Condition: kappctrl.Reconciling, Message: awaited}
}

// WaitingFor is the state of a resource that may not deploy until others are ready.
func WaitingFor(dependencies string) State {
	return State{Condition: kappctrl.Reconciling, Reason: kappctrl.DependencyNotReady, Message: dependencies}
}

// Failed is the state of a resource whose sync failed.
func Failed(reason string, err error) State {
	return State{Condition: kappctrl.ReconcileFailed, Reason: reason, Message: err.Error()}
}

// Deleting is the state of a resource whose objects are going.
func Deleting(awaited string) State { return State{Condition: kappctrl.Deleting, Message: awaited} }

// DeleteFailed is the state of a resource whose objects will not go.
func DeleteFailed(err error) State {
	return State{Condition: kappctrl.DeleteFailed, Message: err.Error()}
}

// IsFailure reports whether the state needs someone's attention.
func (s State) IsFailure() bool {
	return s.Condition == kappctrl.ReconcileFailed || s.Condition == kappctrl.DeleteFailed
}

var descriptions = map[string]string{
	kappctrl.Reconciling:        "Reconciling",
	kappctrl.ReconcileSucceeded: "Reconcile succeeded",
	kappctrl.ReconcileFailed:    "Reconcile failed",
	kappctrl.Deleting:           "Deleting",
	kappctrl.DeleteFailed:       "Delete failed",
}

// Limits that keep a status well below the size of an object.
const (
	descriptionLimit = 200
	conditionLimit   = 1 << 10
	outputLimit      = 16 << 10
	warningsLimit    = 50
)

// Set records that the given generation is in state.
func Set(status *kappctrl.Status, generation int64, state State) {
	description := descriptions[state.Condition]
	own := kappctrl.Condition{Type: state.Condition, Status: metav1.ConditionTrue, Reason: state.Reason}
	ready := kappctrl.Condition{Type: kappctrl.Ready, Status: metav1.ConditionUnknown, Reason: state.Reason}
	if ready.Reason == "" {
		ready.Reason = state.Condition
	}
	own.Message = Clip(state.Message, conditionLimit)
	ready.Message = description
	if state.Message != "" {
		ready.Message = description + ": " + Clip(firstLine(state.Message), descriptionLimit)
	}
	status.FriendlyDescription = description
	status.UsefulErrorMessage = ""
	switch {
	case state.IsFailure():
		ready.Status = metav1.ConditionFalse
		status.FriendlyDescription = ready.Message
		status.UsefulErrorMessage = Clip(state.Message, outputLimit)
	case state.Reason == kappctrl.DependencyNotReady:
		ready.Status = metav1.ConditionFalse
		ready.Message = own.Message
		status.FriendlyDescription = description + ": " + Clip(state.Message, descriptionLimit)
	case state.Condition == kappctrl.ReconcileSucceeded:
		ready.Status = metav1.ConditionTrue
	}
	replace(status, generation, own, ready)
}

// pausedDescription is the text that kctrl waits for.
const pausedDescription = "Canceled/paused"

// SetPaused records that the given generation is not being reconciled. The
// outcome of the last sync stays. hold is the text of the hold annotation, if any.
func SetPaused(status *kappctrl.Status, generation int64, hold *string) {
	ready := kappctrl.Condition{Type: kappctrl.Ready, Status: metav1.ConditionUnknown, Reason: "Paused", Message: pausedDescription}
	if hold != nil {
		ready.Status = metav1.ConditionFalse
		ready.Reason = "Held"
		ready.Message = "Held by the annotation " + kappctrl.HoldAnnotation + ": " + Clip(*hold, conditionLimit)
	}
	outcome := slices.DeleteFunc(slices.Clone(status.Conditions), func(c kappctrl.Condition) bool {
		return c.Type == kappctrl.Ready || c.Type == kappctrl.Reconciling
	})
	status.FriendlyDescription = pausedDescription
	replace(status, generation, append(outcome, ready)...)
}

// Hold returns the text of the object's hold annotation, or nil if it has none.
func Hold(object metav1.Object) *string {
	if text, held := object.GetAnnotations()[kappctrl.HoldAnnotation]; held {
		return &text
	}
	return nil
}

// Mirror makes status say of the given generation what source says.
func Mirror(status *kappctrl.Status, generation int64, source kappctrl.Status) {
	status.FriendlyDescription = source.FriendlyDescription
	status.UsefulErrorMessage = source.UsefulErrorMessage
	replace(status, generation, slices.Clone(source.Conditions)...)
}

// replace sets the conditions. One whose status stands keeps its time.
func replace(status *kappctrl.Status, generation int64, conditions ...kappctrl.Condition) {
	now := metav1.Now()
	for i := range conditions {
		c := &conditions[i]
		c.ObservedGeneration = generation
		if old := status.Condition(c.Type); old.Status == c.Status && old.LastTransitionTime != nil {
			c.LastTransitionTime = old.LastTransitionTime
		} else if c.LastTransitionTime == nil {
			c.LastTransitionTime = &now
		}
	}
	status.ObservedGeneration = generation
	status.Conditions = conditions
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// Clip shortens text to at most limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	const mark = "..."
	text = strings.ToValidUTF8(text, "\ufffd")
	if len(text) <= limit {
		return text
	}
	end := limit - len(mark)
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}
