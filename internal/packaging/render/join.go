package render

import (
	"cmp"
	"fmt"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/routing"
	"berth.dev/berth/internal/packaging/render/steps"
)

// variant is one slot's run of a group of perSlot steps.
type variant struct {
	slot steps.Slot
	flow flow
	// own is what the slot adds to the default slot's objects, labelled.
	own manifest.Stream
	err error
}

// join tells a slot's own objects from those that it shares with the default slot.
type join struct {
	app      *kappctrl.App
	defaults map[manifest.ID][]manifest.Document
	shared   []kappctrl.SharedObject
}

func (r *run) newJoin(base manifest.Stream, from, to int) (join, error) {
	j := join{app: r.App, defaults: map[manifest.ID][]manifest.Document{}, shared: slices.Clone(r.App.Spec.Shared)}
	for _, step := range r.steps[from:to] {
		j.shared = append(j.shared, step.Shared...)
	}
	docs, err := base.Flatten()
	for _, doc := range docs {
		id := identity(r.App, doc)
		j.defaults[id] = append(j.defaults[id], doc)
	}
	return j, err
}

// identity fills in the namespace that an object without one would land in.
func identity(app *kappctrl.App, doc manifest.Document) manifest.ID {
	id := doc.ID()
	id.Namespace = cmp.Or(id.Namespace, app.Spec.DefaultNamespace, app.Namespace)
	return id
}

func (j join) ownObjects(slot steps.Slot, stream manifest.Stream) (own manifest.Stream, err error) {
	docs, err := stream.Flatten()
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		twins := j.defaults[identity(j.app, doc)]
		isSame := func(twin manifest.Document) bool { return len(manifest.Differences(twin, doc)) == 0 }
		switch {
		case j.isShared(doc), slices.ContainsFunc(twins, isSame):
			// The default slot has it.
		case len(twins) > 0 && slot.Weight != nil && routing.TakesWeights(doc):
			// The default slot's route carries a canary's traffic.
		case doc.Name == "": // kapp's Config and its kin have no identity, and take no label
			own = append(own, doc)
		case len(twins) > 0:
			return nil, conflict(kappctrl.DefaultSlot, slot.Name, twins[0], doc)
		default:
			if doc, err = withSlotLabel(doc, slot); err != nil {
				return nil, err
			}
			own = append(own, doc)
		}
	}
	return own, nil
}

func (j join) isShared(doc manifest.Document) bool {
	return slices.ContainsFunc(j.shared, func(shared kappctrl.SharedObject) bool {
		return shared.Kind == doc.Kind && (shared.Name == "" || shared.Name == doc.Name)
	})
}

func withSlotLabel(doc manifest.Document, slot steps.Slot) (manifest.Document, error) {
	object, err := doc.Unstructured()
	if err == nil {
		err = manifest.SetMetadata(object, "labels", kappctrl.SlotLabel, slot.Slug)
	}
	if err != nil {
		return doc, err
	}
	return manifest.FromUnstructured(object)
}

// markConflicts fails both slots that render one identity. Failing only the
// later would let a new slot take over an object from one that is running.
func (j join) markConflicts(variants []variant) {
	type claim struct {
		by  *variant
		doc manifest.Document
	}
	claims := map[manifest.ID]claim{}
	for i := range variants {
		v := &variants[i]
		for _, doc := range v.own {
			id := identity(j.app, doc)
			if first, taken := claims[id]; !taken {
				claims[id] = claim{v, doc}
			} else if first.by != v && doc.Name != "" {
				err := conflict(first.by.slot.Name, v.slot.Name, first.doc, doc)
				first.by.err = cmp.Or(first.by.err, err)
				v.err = cmp.Or(v.err, err)
			}
		}
	}
}

func conflict(firstSlot, secondSlot string, first, second manifest.Document) error {
	fields := manifest.Differences(first, second)
	if len(fields) > 1 {
		fields = slices.DeleteFunc(fields, func(field string) bool { return field == `metadata.labels["`+kappctrl.SlotLabel+`"]` })
	}
	return fmt.Errorf("slots %s and %s both render %s, which differs in %s\n  "+
		"give it a name of its own in each slot, or take it from the default slot alone with `shared: [{kind: %s, name: %s}]` on the step or the install",
		firstSlot, secondSlot, second.ID(), listSome(fields), second.Kind, second.Name)
}
