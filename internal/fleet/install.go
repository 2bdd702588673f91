package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Key names an install, and so its App too.
type Key struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (k Key) String() string { return k.Namespace + "/" + k.Name }

// Compare orders keys by namespace, and then by name.
func (k Key) Compare(other Key) int {
	return cmp.Or(strings.Compare(k.Namespace, other.Namespace), strings.Compare(k.Name, other.Name))
}

// Kind says how an install is known.
type Kind string

// The kinds.
const (
	PackageInstall Kind = "PackageInstall"
	App            Kind = "App"
	// Applied is an App that the command line applied. No controller reports on it.
	Applied Kind = "Applied"
)

// State is how an install stands, in one word.
type State string

// The states.
const (
	Failed      State = "Failed"
	Progressing State = "Progressing"
	// Waiting is the state of an install whose dependencies are not ready.
	Waiting  State = "Waiting"
	Deleting State = "Deleting"
	// Unknown is the state of an Applied App whose objects have not been read, or cannot be.
	Unknown State = "Unknown"
	Paused  State = "Paused"
	Ready   State = "Ready"
)

// States lists the states, those that most need attention first.
var States = []State{Failed, Progressing, Waiting, Deleting, Unknown, Paused, Ready}

// Install is the summary of one install. It is an entry of `berth status -A -o json`.
type Install struct {
	Key
	Kind    Kind   `json:"kind"`
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	// Revision is zero if none is stored.
	Revision int `json:"revision,omitempty"`

	// State speaks for the default slot, as the Ready condition does.
	State State `json:"state"`
	// Reason is the Ready condition's, such as FetchFailed.
	Reason string `json:"reason,omitempty"`
	// Cause says why the install, or else one of its slots, is not ready. It may have several lines.
	Cause string `json:"cause,omitempty"`
	// Since is when the Ready condition last changed.
	Since time.Time `json:"since,omitzero"`

	// Slots is empty for an install that has only the default slot.
	Slots     []kappctrl.SlotStatus `json:"slots,omitempty"`
	DependsOn []Key                 `json:"dependsOn,omitempty"`
}

// ReadySlots returns how many slots are ready, as "2/3", or "" without slots.
func (i Install) ReadySlots() string {
	if len(i.Slots) == 0 {
		return ""
	}
	counts := map[kappctrl.SlotState]int{}
	for _, slot := range i.Slots {
		counts[slot.State]++
	}
	// An expired slot is not meant to be ready.
	return fmt.Sprintf("%d/%d", counts[kappctrl.SlotReady], len(i.Slots)-counts[kappctrl.SlotExpired])
}

// Healthy reports whether the install and all its slots are ready.
func (i Install) Healthy() bool { return i.State == Ready && i.Cause == "" }

// Brief returns the cause on one line of at most width characters.
func (i Install) Brief(width int) string {
	line := []rune(strings.Join(strings.Fields(i.Cause), " "))
	if len(line) > width {
		return string(line[:width-3]) + "..."
	}
	return string(line)
}

// slotCause explains the worst slot, or returns "" if all are ready.
func slotCause(slots []kappctrl.SlotStatus) string {
	for _, state := range []kappctrl.SlotState{kappctrl.SlotFailed, kappctrl.SlotProgressing} {
		for _, slot := range slots {
			if slot.State == state {
				return "slot " + slot.Name + ": " + cmp.Or(slot.Message, string(state))
			}
		}
	}
	return ""
}

// Sort puts the failing installs first, and those of one state in the order of their names.
func Sort(installs []Install) {
	slices.SortFunc(installs, func(a, b Install) int {
		return cmp.Or(cmp.Compare(a.urgency(), b.urgency()), a.Compare(b.Key))
	})
}

// urgency is lowest for a failure. A ready install with a broken slot comes just before the healthy ones.
func (i Install) urgency() int {
	if i.Healthy() {
		return len(States)
	}
	return slices.Index(States, i.State)
}
