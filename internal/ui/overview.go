package ui

import (
	"cmp"
	"context"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/render/steps"
)

// overviewView is an install as a picture, under what is wrong with it.
type overviewView struct {
	Summary fleet.Install
	Trouble *trouble

	Sources []fetch.Fetched
	Steps   []stepBox
	Slots   []slotBox
	// FetchFailed and RenderFailed mark the stage at which the last sync stopped.
	FetchFailed  bool
	RenderFailed bool
	ObjectsError string

	// Graph is nil for an install with no dependencies and no dependents.
	Graph    *drawing
	Warnings []string
}

type stepBox struct {
	Index   int
	Name    string
	Engine  steps.Engine
	PerSlot bool
}

type slotBox struct {
	Name  string
	State string
	// Message is set when the slot has failed for a reason that none of its objects shows.
	Message string
	// Shown has the unhealthy objects first. Folded has the healthy ones that there is no room for.
	Shown  []objectRow
	Folded []objectRow
}

type objectRow struct {
	manifest.ID
	Install fleet.Key
	State   string
	Message string
	// Cause is the deepest one, on one line.
	Cause string
}

// shownObjects is how many objects of the default slot are listed before the rest are folded away.
const shownObjects = 10

func (s *Server) overview(ctx context.Context, r request) (content, error) {
	install, err := s.source.Install(ctx, r.key)
	if err != nil {
		return nil, err
	}
	// The dependencies are an extra, so the view does not wait for the list.
	snapshot, _, _ := s.source.Installs()
	dependencies := newGraph(snapshot.Installs, install.Summary)

	v := overviewView{
		Summary:  install.Summary,
		Trouble:  troubleOf(install, dependencies),
		Sources:  install.Sources,
		Slots:    slotBoxes(install),
		Graph:    dependencies.around(r.key),
		Warnings: install.Warnings,
	}
	if install.Summary.State == fleet.Failed {
		v.FetchFailed = install.Summary.Reason == "FetchFailed"
		v.RenderFailed = install.Summary.Reason == "TemplateFailed"
	}
	if install.ObjectsErr != nil {
		v.ObjectsError = install.ObjectsErr.Error()
	}
	if install.App != nil {
		for i, step := range install.App.Spec.Template {
			v.Steps = append(v.Steps, stepBox{Index: i, Name: step.Name, Engine: steps.EngineOf(step), PerSlot: step.PerSlot})
		}
	}
	return v, nil
}

// slotBoxes lists the default slot, and then the others with the unhealthy ones first.
func slotBoxes(install Install) []slotBox {
	rows := map[string][]objectRow{}
	for _, object := range install.Objects.Result.Objects {
		row := objectRow{
			ID:      object.ID,
			Install: install.Summary.Key,
			State:   string(object.State),
			Message: object.Message,
			Cause:   install.Objects.Causes[object.ID].String(),
		}
		if object.Drifted {
			row.State = "Drifted"
		}
		rows[object.Slot] = append(rows[object.Slot], row)
	}

	var boxes []slotBox
	for _, slot := range slotsOf(install) {
		box := slotBox{Name: slot.Name, State: string(slot.State)}
		box.fill(rows[slot.Name])
		if !slices.ContainsFunc(box.Shown, objectRow.IsUnhealthy) {
			box.Message = slot.Message
		}
		boxes = append(boxes, box)
	}
	slices.SortStableFunc(boxes, func(a, b slotBox) int { return cmp.Compare(a.place(), b.place()) })
	return boxes
}

// slotsOf joins the slots that have objects with those that the controller reports.
// A slot whose render has failed may have healthy objects, or none.
func slotsOf(install Install) []kappctrl.SlotStatus {
	slots := slices.Clone(install.Summary.Slots)
	result := install.Objects.Result.WithCauses(install.Objects.Causes)
	for _, seen := range result.Slots {
		at := slices.IndexFunc(slots, func(s kappctrl.SlotStatus) bool { return s.Name == seen.Name })
		if at < 0 {
			at = len(slots)
			slots = append(slots, kappctrl.SlotStatus{Name: seen.Name})
		}
		if slots[at].State != kappctrl.SlotFailed || seen.State == deploy.Failed {
			slots[at].State = kappctrl.SlotState(seen.State)
			slots[at].Message = seen.Message
		}
	}
	return slots
}

func (b slotBox) place() int {
	if b.Name == kappctrl.DefaultSlot {
		return -1
	}
	return severity(b.State)
}

func (b *slotBox) fill(rows []objectRow) {
	slices.SortStableFunc(rows, func(a, b objectRow) int {
		return cmp.Or(cmp.Compare(severity(a.State), severity(b.State)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	for i, row := range rows {
		hasRoom := b.Name == kappctrl.DefaultSlot && i < shownObjects
		if row.IsUnhealthy() || hasRoom {
			b.Shown = append(b.Shown, row)
		} else {
			b.Folded = append(b.Folded, row)
		}
	}
}

// IsUnhealthy reports whether the object needs someone's attention.
func (r objectRow) IsUnhealthy() bool { return severity(r.State) < severity(string(deploy.Ready)) }

// severity is lowest for a failure.
func severity(state string) int {
	switch tone(state) {
	case "bad":
		return 0
	case "busy":
		return 1
	}
	return 2
}
