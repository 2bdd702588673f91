package render

import (
	"maps"
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/generated"
	"berth.dev/berth/internal/packaging/render/steps"
)

// Memo is all that an App's next render needs from this one. It holds Secret
// data. The zero Memo is that of an App that has never been rendered.
type Memo struct {
	// Assumptions are what the render read of the cluster. They are small, hold
	// no secret, and tell without the rest whether another render is needed.
	Assumptions Assumptions
	// Steps has one entry for each run of a step.
	Steps []StepMemo
	// Unused has, by slot, the generated values that no step asked for this time.
	Unused map[string][]generated.Value
}

// StepMemo is one run of one step.
type StepMemo struct {
	// Key is the digest of the step's own inputs. With none, the output is not reused.
	Key string `json:"key,omitempty"`
	// Slot is a slug. Steps that are not perSlot belong to the default slot.
	Slot        string        `json:"slot"`
	Assumptions Assumptions   `json:"assumptions,omitzero"`
	Output      engine.Output `json:"output,omitzero"`
}

// IsZero reports whether the memo tells of no render.
func (m Memo) IsZero() bool { return len(m.Steps)+len(m.Unused) == 0 }

// Size returns about how many bytes the memo holds.
func (m Memo) Size() int {
	size := 0
	for _, made := range m.Steps {
		for _, doc := range made.Output.Stream {
			size += len(doc.Text)
		}
	}
	for _, values := range m.generatedBySlot() {
		for _, text := range generated.Secrets(values) {
			size += len(text)
		}
	}
	return size
}

// GeneratedOnly returns a memo with which every step runs again, and keeps its generated values.
func (m Memo) GeneratedOnly() Memo {
	m.Steps = slices.Clone(m.Steps)
	for i := range m.Steps {
		m.Steps[i].Key = ""
	}
	return m
}

// WithDrawsOf returns the memo with the generated values of another that it
// lacks. After a rollback, they are there for when the App moves forward again.
func (m Memo) WithDrawsOf(other Memo) Memo {
	own := m.generatedBySlot()
	unused := map[string][]generated.Value{}
	maps.Copy(unused, m.Unused)
	for slot, values := range other.generatedBySlot() {
		unused[slot] = generated.Unused(slices.Concat(m.Unused[slot], generated.Unused(values, own[slot])), nil)
	}
	m.Unused = unused
	return m
}

// generatedBySlot returns each slot's values, with those in use first.
func (m Memo) generatedBySlot() map[string][]generated.Value {
	bySlot := map[string][]generated.Value{}
	for _, made := range m.Steps {
		bySlot[made.Slot] = append(bySlot[made.Slot], made.Output.Generated...)
	}
	for slot, values := range m.Unused {
		bySlot[slot] = append(bySlot[slot], values...)
	}
	return bySlot
}

// memoIndex is a Memo, arranged for a run.
type memoIndex struct {
	byKey     map[string]StepMemo
	bySlot    map[string][]StepMemo
	generated map[string][]generated.Value
}

func (m Memo) index() memoIndex {
	index := memoIndex{byKey: map[string]StepMemo{}, bySlot: map[string][]StepMemo{}, generated: m.generatedBySlot()}
	for _, made := range m.Steps {
		index.bySlot[made.Slot] = append(index.bySlot[made.Slot], made)
		if made.Key != "" {
			index.byKey[made.Key] = made
		}
	}
	return index
}

// historyOf tells a slot's helm steps which releases exist.
func (r *run) historyOf(slot steps.Slot) engine.History {
	history := engine.History{Revision: r.Release.Revision, IsUpgrade: r.Release.IsUpgrade}
	if r.Memo.IsZero() {
		return history
	}
	history.Releases = map[string]bool{}
	for _, made := range r.earlier.bySlot[slot.Slug] {
		if release := made.Output.Release; release != nil {
			history.Releases[release.Namespace+"/"+release.Name] = true
		}
	}
	return history
}

// nextMemo returns the memo of a render that made the given objects. A slot that is gone leaves nothing in it.
func (r *run) nextMemo(objects manifest.Stream) Memo {
	if r.PrintOnly {
		return Memo{}
	}
	r.ignoreOwnWrites(objects)
	memo := Memo{Assumptions: r.assumptions(r.made)}
	current := Memo{Steps: r.made}.index()
	for _, slot := range r.slots {
		unused := generated.Unused(r.keptFor(slot), current.generated[slot.Slug])
		made := current.bySlot[slot.Slug]
		if r.failures[slot.Slug] != nil {
			// The cluster keeps a failed slot's last good objects, so the memo keeps what made them.
			made = r.earlier.bySlot[slot.Slug]
			unused = r.Memo.Unused[slot.Slug]
		}
		memo.Steps = append(memo.Steps, made...)
		if len(unused) == 0 {
			continue
		}
		if memo.Unused == nil {
			memo.Unused = map[string][]generated.Value{}
		}
		memo.Unused[slot.Slug] = unused
	}
	return memo
}
