package cause

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
)

// warning explains an object by the latest warning about it.
func (f *finder) warning(ctx context.Context, object *unstructured.Unstructured) []Link {
	events := f.events(ctx, object)
	event := latest(events, corev1.EventTypeWarning)
	if event == nil {
		return nil
	}
	// Events last an hour. Progress since the warning means that it no longer holds.
	progress := latest(events, corev1.EventTypeNormal)
	if progress != nil && lastSeen(progress).After(lastSeen(event)) {
		return nil
	}
	return fault(object, event.Reason, event.Message)
}

// events returns those about an object, and not about an earlier one of its name.
func (f *finder) events(ctx context.Context, object *unstructured.Unstructured) []corev1.Event {
	namespace := object.GetNamespace()
	if namespace == "" {
		namespace = metav1.NamespaceDefault
	}
	about := fields.Set{"involvedObject.kind": object.GetKind(), "involvedObject.name": object.GetName()}
	var events []corev1.Event
	for _, listed := range f.list(ctx, eventKind, namespace, metav1.ListOptions{FieldSelector: about.String()}) {
		event := as[corev1.Event](&listed)
		if isSameOrUnset(event.InvolvedObject.UID, object.GetUID()) {
			events = append(events, event)
		}
	}
	return events
}

func isSameOrUnset(named, actual types.UID) bool { return named == "" || named == actual }

// latest returns the last event of a type, or nil.
func latest(events []corev1.Event, eventType string) *corev1.Event {
	var last *corev1.Event
	for i := range events {
		event := &events[i]
		if event.Type != eventType {
			continue
		}
		if last == nil || !lastSeen(event).Before(lastSeen(last)) {
			last = event
		}
	}
	return last
}

// lastSeen reads the time from whichever field the event's writer fills in.
func lastSeen(event *corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.LastTimestamp.IsZero():
		return event.LastTimestamp.Time
	case !event.EventTime.IsZero():
		return event.EventTime.Time
	}
	return event.CreationTimestamp.Time
}
