package report

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Writer writes statuses, finalizers and events. It never writes a spec.
type Writer struct {
	Client client.Client
	Events events.EventRecorder
}

// Save replaces object's status with after, unless that equals before. The
// controller is a status's only writer, so it need not mind edits of the spec.
func Save[Status any](ctx context.Context, w Writer, object client.Object, before, after Status) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	status, err := json.Marshal(after)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"add","path":"/status","value":%s}]`, object.GetUID(), status)
	// The answer goes into a copy: it may hold a newer spec than the one in hand.
	answer := object.DeepCopyObject().(client.Object)
	if err := w.Client.Status().Patch(ctx, answer, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("writing the status: %w", err))
	}
	object.SetResourceVersion(answer.GetResourceVersion())
	return nil
}

// AddFinalizer makes sure that object has the finalizer.
func (w Writer) AddFinalizer(ctx context.Context, object client.Object, finalizer string) error {
	if !controllerutil.AddFinalizer(object, finalizer) {
		return nil
	}
	return w.saveFinalizers(ctx, object)
}

// ObsoleteFinalizer is what early releases of kapp-controller put on installs and repositories.
const ObsoleteFinalizer = "finalizers.packaging.carvel.dev/delete"

// RemoveFinalizer lets object go.
func (w Writer) RemoveFinalizer(ctx context.Context, object client.Object, finalizer string) error {
	obsolete := controllerutil.RemoveFinalizer(object, ObsoleteFinalizer)
	if !controllerutil.RemoveFinalizer(object, finalizer) && !obsolete {
		return nil
	}
	return client.IgnoreNotFound(w.saveFinalizers(ctx, object))
}

func (w Writer) saveFinalizers(ctx context.Context, object client.Object) error {
	finalizers, err := json.Marshal(object.GetFinalizers())
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":%s}}`, object.GetResourceVersion(), finalizers)
	return w.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

// Announce records an event for each condition that has newly become good or bad.
func (w Writer) Announce(ctx context.Context, object runtime.Object, before, after kappctrl.Status) {
	for _, name := range []string{kappctrl.Ready, kappctrl.SlotsReady} {
		old := before.Condition(name)
		now := after.Condition(name)
		repeatsReady := name == kappctrl.SlotsReady && !after.Is(kappctrl.Ready)
		if repeatsReady || old.Status == now.Status && old.Message == now.Message {
			continue
		}
		switch {
		// To wait for another App is no trouble.
		case now.Status == metav1.ConditionTrue, now.Reason == kappctrl.DependencyNotReady:
			w.Note(ctx, object, now.Reason, now.Message)
		case now.Status == metav1.ConditionFalse:
			w.Warn(ctx, object, now.Reason, now.Message)
		}
	}
}

// Note logs something that happened to object, and records it as an event.
func (w Writer) Note(ctx context.Context, object runtime.Object, reason, message string) {
	w.record(ctx, object, corev1.EventTypeNormal, reason, message)
}

// Warn is Note for something that went wrong.
func (w Writer) Warn(ctx context.Context, object runtime.Object, reason, message string) {
	w.record(ctx, object, corev1.EventTypeWarning, reason, message)
}

// noteLimit is the API server's.
const noteLimit = 1024

func (w Writer) record(ctx context.Context, object runtime.Object, kind, reason, message string) {
	log.FromContext(ctx).Info(message, "reason", reason)
	w.Events.Eventf(object, nil, kind, reason, "Reconcile", "%s", Clip(message, noteLimit))
}
