package render

import (
	"context"
	"fmt"
	"path"
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/generated"
	"berth.dev/berth/internal/packaging/render/steps"
)

// drawsFor tells a step which random values its slot has kept.
func (r *run) drawsFor(ctx context.Context, c *call, f flow) generated.Request {
	request := generated.Request{
		Keep:       !r.PrintOnly,
		Kept:       r.keptFor(c.slot),
		Regenerate: r.regenerate,
		Rendered:   r.renderedSecrets(c.slot),
		Running:    r.Running && r.HasCluster && r.Memo.IsZero(),
		Landing:    r.landing,
	}
	if !r.isPreview && slices.ContainsFunc(r.steps[c.index+1:], steps.MixesObjects) {
		request.Later = func(made manifest.Stream) manifest.Stream {
			after := f
			after.findings = findings{}
			after.setStream(c.streamAfter(made), c.index)
			return r.preview(ctx, after, c)
		}
	}
	return request
}

// preview returns what the steps after a call make of its output, or nil if one fails.
// They may rename a Secret, or make one from a value that the call drew.
func (r *run) preview(ctx context.Context, f flow, c *call) manifest.Stream {
	in := r.Inputs
	in.HasCluster = false
	in.Trace = false
	in.PrintOnly = true
	in.Memo = Memo{}
	in.Release = Release{}
	scratch := &run{Inputs: in, steps: r.steps, isPreview: true}
	for index := c.index + 1; index < len(r.steps); index++ {
		slot := steps.DefaultSlot()
		if r.steps[index].PerSlot {
			slot = c.slot
		}
		var err error
		if f, err = scratch.step(ctx, f, index, slot); err != nil {
			return nil
		}
	}
	return f.stream
}

// ownSecretsAmong returns the names that stand for a Secret of the memo's render.
// lookup does not find a Secret that is being regenerated, and must still find someone else's.
func (m Memo) ownSecretsAmong(names []string) generated.Names {
	if m.IsZero() || len(names) == 0 {
		return names
	}
	own := map[string]bool{}
	for _, made := range m.Steps {
		objects, _ := made.Output.Stream.Flatten()
		for _, doc := range objects {
			own[doc.Name] = own[doc.Name] || generated.IsSecret(doc)
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !own[path.Base(name)] })
}

// keptFor returns a slot's generated values, less those that are to be drawn again.
func (r *run) keptFor(slot steps.Slot) []generated.Value {
	return slices.DeleteFunc(slices.Clone(r.earlier.generated[slot.Slug]), r.regenerate.Holds)
}

// renderedSecrets names the Secrets that a slot's last render filled without looking them up.
func (r *run) renderedSecrets(slot steps.Slot) map[string]bool {
	rendered := map[string]bool{}
	for _, made := range r.earlier.bySlot[slot.Slug] {
		for _, doc := range made.Output.Stream {
			if generated.IsSecret(doc) {
				rendered[doc.Name] = true
			}
		}
	}
	for _, made := range r.earlier.bySlot[slot.Slug] {
		// What lookup found was never drawn, so only the cluster has it.
		if slices.ContainsFunc(made.Output.Lookups, func(lookup engine.Lookup) bool { return lookup.IsSecret() && len(lookup.Found) > 0 }) {
			return nil
		}
	}
	return rendered
}

// regenerates reports whether an output has a Secret whose values are to be drawn again.
func (r *run) regenerates(out engine.Output) bool {
	names := r.regenerate
	wasLookedUp := func(lookup engine.Lookup) bool { return lookup.IsSecret() && names.Has(lookup.Namespace, lookup.Name) }
	return slices.ContainsFunc(out.Generated, names.Holds) || slices.ContainsFunc(out.Lookups, wasLookedUp)
}

// regenerateWarnings tells of the names in Regenerate that changed nothing.
func (r *run) regenerateWarnings(memo Memo) []string {
	if len(r.Regenerate) == 0 {
		return nil
	}
	var known []string
	for _, made := range memo.Steps {
		for _, value := range made.Output.Generated {
			for _, place := range value.Places {
				known = append(known, place.Secret, place.Namespace+"/"+place.Secret)
			}
		}
	}
	var warnings []string
	for _, name := range r.Regenerate {
		if !slices.Contains(known, name) {
			warnings = append(warnings, fmt.Sprintf("nothing is regenerated in Secret %s, which has no generated value%s; `berth explain` lists those that have",
				name, suggest.Hint(name, distinct(known))))
		}
	}
	return warnings
}
