package deploy

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/packaging/deploy/merge"
	"berth.dev/berth/internal/packaging/deploy/order"
)

// managedObject is one of the App's objects during a rollout. While work goes on
// in parallel, one goroutine has it.
type managedObject struct {
	// Entry is what the inventory is to say.
	inventory.Entry
	// recorded is what the inventory said before the rollout, or nil.
	recorded *inventory.Entry

	// rendered is nil for an object that is not in the render.
	rendered       *unstructured.Unstructured
	renderedDigest string
	policy         kapp.Policy
	// secretFields is set for a Secret that was rendered with stringData.
	secretFields *secretFields
	// scope is what the object's namespace was decided by.
	scope scope
	// versionsUsed are the versioned objects that it refers to.
	versionsUsed []*managedObject
	// previousVersion is the version before it, if it is versioned.
	previousVersion *inventory.Entry

	// live is what the cluster has, or nil if it has nothing. It counts only if liveRead is true.
	live     *unstructured.Unstructured
	liveRead bool
	// presumedAbsent is true while only a cache, or an earlier read, says that the cluster has nothing.
	presumedAbsent bool
	// update is how the live object is to be updated, if a preview has worked that out.
	update *merge.Plan
	// newGeneration is true if this rollout has updated the object's spec.
	newGeneration bool
	// drift says how the object has drifted. It is empty if it has not, or has been repaired.
	drift string
	// editors are the field managers that may have caused the drift.
	editors []string
	// unboundClass is the storage class of a volume claim that has just been found unbound.
	unboundClass string

	// rank, late and after are its place in the order, as in order.Step.
	rank  order.Rank
	late  bool
	after []*managedObject

	phase phase
	// action is what the rollout did to it.
	action Action
	// waitsFor says why it is Blocked or Waiting.
	waitsFor string
	// err says why it is Refused or Unreadable.
	err error
}

// recordedObject returns an object for an entry that the render does not speak for.
func recordedObject(entry *inventory.Entry) *managedObject {
	return &managedObject{Entry: *entry, recorded: entry, phase: objectUnchecked}
}

// fire moves the object to its next phase. A move that the table lacks fails the object.
func (obj *managedObject) fire(e event) {
	next, err := obj.phase.after(e)
	if err != nil {
		obj.phase = objectRefused
		obj.err = err
		return
	}
	obj.phase = next
}

// wait ends the object's turn until the cluster has done its part.
func (obj *managedObject) wait(reason string) {
	obj.waitsFor = reason
	obj.fire(mustWait)
}

// fail ends the object's turn with an error.
func (obj *managedObject) fail(err error) {
	obj.err = err
	obj.fire(failed)
}

// depart marks the object to be deleted.
func (obj *managedObject) depart() {
	if obj.Mode != inventory.Dependent {
		obj.Mode = inventory.Leaving
	}
	obj.Pending = false
	obj.fire(foundChange)
}

// retire keeps the object in the App, though it is no longer written or judged.
func (obj *managedObject) retire() {
	obj.Mode = inventory.Retired
	obj.Pending = false
}

// queued reports whether the object has a change that has not had its turn.
func (obj *managedObject) queued() bool {
	return obj.phase == objectDue || obj.phase == objectBlocked
}

// unfinished reports whether the object has a change that has not been made.
func (obj *managedObject) unfinished() bool {
	return obj.queued() || obj.phase == objectWaiting || obj.phase == objectRefused
}

// written reports whether the App writes the object, and does not just wait for it or pass over it.
func (obj *managedObject) written() bool {
	return obj.Mode == inventory.Applied || obj.Mode == inventory.CreateOnly
}
