package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/health"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// State is how far an object, a slot or an App has come. After Delete, Ready means gone.
type State = health.State

// The states.
const (
	Ready       = health.Ready
	Progressing = health.Progressing
	Failed      = health.Failed
)

// Action is what a call did to an object, or in a Plan what it would do.
type Action string

// The actions.
const (
	None    Action = ""
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Adopt   Action = "adopt" // an object that no App owned became this one's
	Delete  Action = "delete"
	Orphan  Action = "orphan" // an object left the App and stayed in the cluster
	Run     Action = "run"    // a hook was created
)

// Result is how an App stands after one call.
type Result struct {
	// Inventory is for the next call. It is set even when the call returns an error.
	Inventory *inventory.Inventory
	// Objects are in the order of their changes.
	Objects []Status
	// Slots lists default first. It includes a removed slot until its objects are gone.
	Slots    []SlotStatus
	Warnings []string
}

// Status is how one object stands.
type Status struct {
	ID     manifest.ID
	Slot   string
	Action Action
	State  State
	// Message says why the state is not Ready.
	Message string
	// Drifted is true of an object that was edited or deleted, and is not repaired yet.
	Drifted bool
	// Editors are the other field managers that wrote to a drifted object after berth did. A repair reports them too.
	Editors []string
	// Blocked is true of an object whose turn has not come.
	Blocked bool
}

// SlotStatus is how one slot stands.
type SlotStatus struct {
	Name    string
	State   State
	Message string
	// Applying is true while a change cannot be made yet: an object that something
	// else is to create is missing, or the server has put a request off.
	Applying bool
}

// State returns the worst state of any slot.
func (r Result) State() State {
	state := Ready
	for _, slot := range r.Slots {
		state = health.Worse(state, slot.State)
	}
	return state
}

// Summary says why the App is not Ready. It is empty if it is.
func (r Result) Summary() string { return summarizeSlots(r.Slots) }

// Wrote reports whether the call changed any of the App's objects.
func (r Result) Wrote() bool {
	return slices.ContainsFunc(r.Objects, func(s Status) bool { return s.Action != None })
}

// Drifted returns the objects that need repair, which takes a render and Apply.
func (r Result) Drifted() (ids []manifest.ID) {
	for _, object := range r.Objects {
		if object.Drifted {
			ids = append(ids, object.ID)
		}
	}
	return ids
}

// Fight describes the first drifted object and who changed it, for a caller that has repaired it too often.
func (r Result) Fight() string {
	for _, object := range r.Objects {
		if object.Drifted {
			return object.ID.String() + " keeps being changed by " + cmp.Or(strings.Join(object.Editors, " or "), "something else")
		}
	}
	return ""
}

// Applying reports whether any slot has a change that cannot be made yet.
func (r Result) Applying() bool {
	return slices.ContainsFunc(r.Slots, func(slot SlotStatus) bool { return slot.Applying })
}

func summarizeSlots(slots []SlotStatus) string {
	if len(slots) == 1 {
		return slots[0].Message
	}
	var lines []string
	for _, state := range []State{Failed, Progressing} {
		for _, slot := range slots {
			if slot.State == state {
				lines = append(lines, "slot "+slot.Name+": "+strings.ReplaceAll(slot.Message, "\n", "\n  "))
			}
		}
	}
	return firstLines(lines)
}

// summarize explains a slot by its worst objects, leaving out those that only wait their turn.
func summarize(name string, objects []Status) SlotStatus {
	slot := SlotStatus{Name: name, State: Ready}
	for _, object := range objects {
		slot.State = health.Worse(slot.State, object.State)
	}
	var causes, effects []string
	for _, object := range objects {
		if object.State == Ready || object.State != slot.State {
			continue
		}
		line := object.ID.String() + ": " + object.Message
		if object.Blocked {
			effects = append(effects, line)
		} else {
			causes = append(causes, line)
		}
	}
	slot.Message = cmp.Or(firstLines(causes), firstLines(effects))
	return slot
}

func firstLines(lines []string) string {
	const most = 5
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}
