package render

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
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
	base, err := r.chain(ctx, input, from, to, r.slots[0])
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
		variants[i] = variant{slot: slot, err: r.failures[slot.Slug]}
		v := &variants[i]
		if v.err != nil {
			continue
		}
		group.Go(func() error {
			v.flow, v.err = r.chain(ctx, input, from, to, slot)
			if v.err == nil {
				v.own, v.err = j.ownObjects(slot, v.flow.stream)
			}
			if v.err == nil {
				v.own, v.err = r.lockOwnImages(ctx, v, to)
			}
			return nil
		})
	}
	// Each slot's error is in its variant.
	_ = group.Wait()
	if ctx.Err() != nil {
		return input, context.Cause(ctx)
	}
	if len(r.open) > 0 {
		return input, errOpenQuestions
	}
	j.markConflicts(variants)
	return r.gather(input, base, variants)
}

// chain runs the steps in [from, to) for one slot. The result has the findings of those steps alone.
func (r *run) chain(ctx context.Context, input flow, from, to int, slot steps.Slot) (flow, error) {
	input.findings = findings{}
	f, err := r.withOwnFiles(ctx, input, from, slot)
	for index := from; index < to && err == nil; index++ {
		f, err = r.step(ctx, f, index, slot)
	}
	return f, err
}

// gather appends each good slot's own objects to the default slot's stream.
func (r *run) gather(input, base flow, variants []variant) (flow, error) {
	joined := base
	joined.findings = input.findings
	joined.add(base.findings)
	stream := slices.Clone(base.stream)
	for _, v := range variants {
		if err := r.fail(v.slot, v.err); err != nil {
			return input, err
		}
		if v.err != nil {
			continue
		}
		stream = append(stream, v.own...)
		found := v.flow.findings
		found.warnings = v.ownWarnings(base.warnings)
		joined.add(found)
	}
	// A slot that fails in this group of steps also loses what earlier groups made for it.
	joined.releases = slices.DeleteFunc(joined.releases, func(release HelmRelease) bool { return r.failures[release.Slot] != nil })
	if base.hasStream {
		stream = slices.DeleteFunc(stream, func(doc manifest.Document) bool { return r.failures[doc.Slot()] != nil })
		joined.setStream(stream, base.producer)
	}
	return joined, nil
}

// ownWarnings leaves out the default slot's warnings, which most slots repeat with their slug in an object's name.
func (v variant) ownWarnings(defaults []string) []string {
	var own []string
	for _, warning := range v.flow.warnings {
		withoutSlug := strings.ReplaceAll(warning, "-"+v.slot.Slug, "")
		if !slices.Contains(defaults, warning) && !slices.Contains(defaults, withoutSlug) {
			own = append(own, "slot "+v.slot.Name+": "+warning)
		}
	}
	return own
}

func (r *run) slotResults(objects manifest.Stream) []SlotResult {
	spec := r.App.Spec
	independent := r.slotsAreIndependent()
	shared := r.digestOf(kappctrl.AppSpec{Template: spec.Template, Shared: spec.Shared})
	// The same inputs give other objects when a fact changes, or a certificate is renewed.
	bySlot := map[string]manifest.Stream{}
	for _, doc := range objects {
		bySlot[doc.Slot()] = append(bySlot[doc.Slot()], doc)
	}
	hide := sync.OnceValue(r.masker.Func)
	results := make([]SlotResult, len(r.slots))
	for i, slot := range r.slots {
		results[i] = SlotResult{Name: slot.Name, Slug: slot.Slug, Canary: r.traffic.canaries[slot.Slug]}
		results[i].Address = r.addressOf(slot.Slug, hide)
		if err := r.failures[slot.Slug]; err != nil {
			results[i].Error = err.Error()
		} else if independent {
			own := r.digestOf(kappctrl.AppSpec{Slots: map[string]kappctrl.Slot{slot.Name: spec.Slots[slot.Name]}})
			d := newDigest()
			d.add(shared, own, bySlot[slot.Slug].Digest())
			results[i].Digest = d.String()
		}
	}
	return results
}

// slotsAreIndependent reports whether no step after the first join could make one slot's objects from another's.
func (r *run) slotsAreIndependent() bool {
	for i := 1; i < len(r.steps); i++ {
		followsJoin := r.steps[i-1].PerSlot && !r.steps[i].PerSlot
		if followsJoin {
			return !slices.ContainsFunc(r.steps[i:], steps.MixesObjects)
		}
	}
	return true
}
