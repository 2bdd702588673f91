package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	// Runs the perSlot steps of this version of the install's package. Other steps stay at the install's.
	// +kubebuilder:validation:MaxLength=1024
	Version string `json:"version,omitempty"`
	// Runs the perSlot steps on this branch, tag or commit of the first git source.
	// +kubebuilder:validation:MaxLength=1024
	Ref string `json:"ref,omitempty"`
	// Sends this percentage of the traffic of the default slot's HTTPRoutes and GRPCRoutes to the slot, while it is ready.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Weight *int32 `json:"weight,omitempty"`
	// Removes the slot once it has not changed for this long.
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$`
	// +kubebuilder:validation:Type=string
	TTL *metav1.Duration `json:"ttl,omitempty"`
	// What the slot's version fetches and runs. The controller sets it, in the App alone.
	Package *SlotPackage `json:"package,omitempty"`
	// The pull request that the slot is the preview of. The controller sets it, in the App alone.
	PullRequest *PullRequest `json:"pullRequest,omitempty"`
}

// SlotPackage is another version of an install's package, with the install's values routed to its steps.
type SlotPackage struct {
	// The version that was picked.
	Version string `json:"version"`
	// Where its files come from.
	Fetch []Fetch `json:"fetch,omitempty"`
	// Its steps. The slot runs those that are perSlot.
	Template []Step `json:"template,omitempty"`
}

// SharedObject selects rendered objects that exist once for all slots.
type SharedObject struct {
	// The object's kind, such as IngressClass.
	Kind string `json:"kind"`
	// The object's name. Without it, every object of the kind is shared.
	Name string `json:"name,omitempty"`
}
