package render

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/steps"
)

// fail records a slot's error, or returns it if it ends the whole render. The
// default slot's always does: without its objects, no other slot's can be told from shared ones.
func (r *run) fail(slot steps.Slot, err error) error {
	switch {
	case err == nil || len(r.slots) == 1:
		return err
	case slot.IsDefault() || !r.TolerateSlotFailures:
		return fmt.Errorf("slot %s: %w", slot.Name, err)
	case r.failures[slot.Slug] == nil:
		r.failures[slot.Slug] = err
	}
	return nil
}

// perSlot runs the steps in [from, to) for every slot on the same input, and joins the results.
func (r *run) perSlot(ctx context.Context, input flow, from, to int) (flow, error) {
	chain := func(slot steps.Slot) (f flow, err error) {
		f = input
		f.warnings, f.unresolved, f.trace = nil, nil, nil
		for index := from; index < to && err == nil; index++ {
			f, err = r.step(ctx, f, index, slot)
		}
		return f, err
	}
	base, err := chain(r.slots[0])
	if err != nil {
		return input, r.fail(r.slots[0], err)
	}
	j, err := r.newJoin(base.stream, from, to)
	if err != nil {
		return input, err
	}

	variants := make([]variant, len(r.slots)-1)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, slot := range r.slots[1:] {
		v := &variants[i]
		if v.slot, v.err = slot, r.failures[slot.Slug]; v.err == nil {
			group.Go(func() error {
				if v.flow, v.err = chain(slot); v.err == nil {
					v.own, v.err = j.ownObjects(slot, v.flow.stream)
				}
				return nil
			})
		}
	}
	_ = group.Wait()
	if ctx.Err() != nil {
		return input, context.Cause(ctx)
	}
	j.markConflicts(variants)
	return r.gather(input, base, variants)
}

// gather appends each good slot's own objects to the default slot's stream.
func (r *run) gather(input, base flow, variants []variant) (flow, error) {
	joined, stream := base, slices.Clone(base.stream)
	joined.warnings = slices.Concat(input.warnings, base.warnings)
	joined.unresolved = slices.Concat(input.unresolved, base.unresolved)
	joined.trace = slices.Concat(input.trace, base.trace)
	for _, v := range variants {
		if err := r.fail(v.slot, v.err); err != nil {
			return input, err
		}
		if v.err != nil {
			continue
		}
		stream = append(stream, v.own...)
		joined.unresolved = append(joined.unresolved, v.flow.unresolved...)
		joined.trace = append(joined.trace, v.flow.trace...)
		for _, warning := range v.flow.warnings {
			// Most warnings are the default slot's again, with the slug in an object's name.
			if !slices.Contains(base.warnings, warning) && !slices.Contains(base.warnings, strings.ReplaceAll(warning, "-"+v.slot.Slug, "")) {
				joined.warnings = append(joined.warnings, "slot "+v.slot.Name+": "+warning)
			}
		}
	}
	if base.hasStream {
		// A slot that fails in this group of steps also loses what earlier groups made for it.
		joined.setStream(slices.DeleteFunc(stream, func(doc manifest.Document) bool { return r.failures[doc.Slot()] != nil }), base.producer)
	}
	return joined, nil
}

func (r *run) slotResults() []SlotResult {
	spec, independent := r.App.Spec, r.slotsAreIndependent()
	shared := r.digestOf(kappctrl.AppSpec{Template: spec.Template, Shared: spec.Shared})
	results := make([]SlotResult, len(r.slots))
	for i, slot := range r.slots {
		results[i] = SlotResult{Name: slot.Name, Slug: slot.Slug}
		if err := r.failures[slot.Slug]; err != nil {
			results[i].Error = err.Error()
		} else if independent {
			d := newDigest()
			d.add(shared, r.digestOf(kappctrl.AppSpec{Slots: map[string]kappctrl.Slot{slot.Name: spec.Slots[slot.Name]}}))
			results[i].Digest = d.String()
		}
	}
	return results
}

// slotsAreIndependent reports whether no step after the first join could make
// one slot's objects from another's. kbld and a chart that only keeps the stream cannot.
func (r *run) slotsAreIndependent() bool {
	joined := false
	for i, step := range r.steps {
		joined = joined || i > 0 && r.steps[i-1].PerSlot && !step.PerSlot
		readsStream := step.HelmTemplate == nil ||
			slices.ContainsFunc(step.HelmTemplate.ValuesFrom, func(s kappctrl.ValuesSource) bool { return s.Path == engine.StreamPath })
		if joined && readsStream && step.Kbld == nil && step.Sops == nil {
			return false
		}
	}
	return true
}
