package v1alpha1

const (
	// DefaultSlot is the slot that every App has.
	DefaultSlot = "default"
	// SlotLabel holds the slug of the slot that an object belongs to. The default slot's objects lack it.
	SlotLabel = "berth.dev/slot"
)

// Slot is one more variant of the perSlot steps.
type Slot struct {
	// Values on top of the install's. Without templateSteps they go to the first perSlot step.
	Values []Values `json:"values,omitempty"`
	// The pull request that the slot is the preview of. The controller sets it, in the App alone.
	PullRequest *PullRequest `json:"pullRequest,omitempty"`
}

// SharedObject selects rendered objects that exist once for all slots.
type SharedObject struct {
	// The object's kind, such as IngressClass.
	Kind string `json:"kind"`
	// The object's name. Without it, every object of the kind is shared.
	Name string `json:"name,omitempty"`
}
