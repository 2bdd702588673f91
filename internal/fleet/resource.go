package fleet

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Reasons of the Ready condition that are states of their own.
const (
	reasonPaused = "Paused"
	reasonHeld   = "Held"
	reasonDeploy = "DeployFailed"
)

// resource is the little that a summary needs of an App or a PackageInstall.
// With 10,000 of them, decoding their whole specs would be most of the work.
type resource struct {
	Metadata struct {
		Namespace         string       `json:"namespace"`
		Name              string       `json:"name"`
		Generation        int64        `json:"generation"`
		DeletionTimestamp *metav1.Time `json:"deletionTimestamp"`
	} `json:"metadata"`
	Spec struct {
		PackageRef struct {
			RefName string `json:"refName"`
		} `json:"packageRef"`
		DependsOn []Key `json:"dependsOn"`
	} `json:"spec"`
	Status struct {
		kappctrl.Status `json:",inline"`

		Slots    []kappctrl.SlotStatus `json:"slots"`
		Version  string                `json:"version"`
		Revision int                   `json:"revision"`
	} `json:"status"`
}

// summary says what the controller reports of the resource.
func (r *resource) summary(kind Kind) Install {
	ready := r.Status.Condition(kappctrl.Ready)
	install := Install{
		Key:      Key{Namespace: r.Metadata.Namespace, Name: r.Metadata.Name},
		Kind:     kind,
		Package:  r.Spec.PackageRef.RefName,
		Version:  r.Status.Version,
		Revision: r.Status.Revision,
		Reason:   ready.Reason,
		Slots:    r.Status.Slots,
	}
	install.State, install.Cause = r.state()
	if ready.LastTransitionTime != nil {
		install.Since = ready.LastTransitionTime.Time
	}
	for _, dependency := range r.Spec.DependsOn {
		dependency.Namespace = cmp.Or(dependency.Namespace, install.Namespace)
		install.DependsOn = append(install.DependsOn, dependency)
	}
	return install
}

// state also reads the conditions that kapp-controller writes, which lack Ready.
func (r *resource) state() (state State, cause string) {
	status := r.Status.Status
	ready := status.Condition(kappctrl.Ready)
	failure := cmp.Or(status.UsefulErrorMessage, ready.Message, status.FriendlyDescription)
	failed := status.Is(kappctrl.ReconcileFailed) || ready.Status == metav1.ConditionFalse

	switch {
	case status.Is(kappctrl.DeleteFailed):
		return Failed, failure
	case r.Metadata.DeletionTimestamp != nil:
		return Deleting, status.Condition(kappctrl.Deleting).Message
	case len(status.Conditions) == 0:
		return Progressing, "it has no status yet; is the controller running?"
	case status.ObservedGeneration < r.Metadata.Generation:
		// The new spec may mend a failure, so that is no longer the state.
		cause = fmt.Sprintf("the controller has not yet seen generation %d", r.Metadata.Generation)
		if failed {
			cause += "; the last one failed: " + failure
		}
		return Progressing, cause
	case ready.Reason == reasonHeld:
		return Paused, ready.Message
	case ready.Reason == reasonPaused:
		// The last sync's error stays while it is paused.
		return Paused, status.UsefulErrorMessage
	case ready.Reason == kappctrl.DependencyNotReady:
		return Waiting, cmp.Or(status.Condition(kappctrl.Reconciling).Message, failure)
	case failed:
		return Failed, failure
	case status.Is(kappctrl.ReconcileSucceeded) || status.Is(kappctrl.Ready):
		return Ready, slotCause(r.Status.Slots)
	}
	return Progressing, status.Condition(kappctrl.Reconciling).Message
}

// OwnFailure reports whether the cause lies with the App itself, such as its
// fetch, its templates or a dependency. Its objects may then all be healthy.
func (i Install) OwnFailure() bool {
	if i.Cause == "" {
		return false
	}
	switch i.State {
	case Failed:
		// An Applied App has a reason only when its history gives one.
		fromObjects := i.Reason == reasonDeploy || i.Kind == Applied && i.Reason == ""
		return !fromObjects
	case Waiting, Paused, Deleting:
		return true
	}
	return false
}
