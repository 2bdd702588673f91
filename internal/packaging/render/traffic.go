package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/routing"
	"berth.dev/berth/internal/packaging/render/steps"
)

// traffic is how requests reach each slot, by slug.
type traffic struct {
	addresses map[string]string
	canaries  map[string]*routing.Canary
}

// checkTraffic works on the last step's output, since any step may set a host. It takes
// out a canary's own routes, and fails a slot that would take another's requests.
func (r *run) checkTraffic(f flow) (flow, error) {
	if len(r.slots) == 1 {
		return f, nil
	}
	r.traffic = traffic{addresses: map[string]string{}, canaries: map[string]*routing.Canary{}}
	docs, err := f.stream.Flatten()
	if err != nil {
		return f, err
	}
	if err := r.findCanaries(docs); err != nil {
		return f, err
	}
	isLeftOut := func(doc manifest.Document) bool {
		canary := r.traffic.canaries[doc.Slot()]
		return r.failures[doc.Slot()] != nil || canary != nil && canary.IsCopy(doc)
	}
	if err := r.checkClaims(slices.DeleteFunc(slices.Clone(docs), isLeftOut)); err != nil {
		return f, err
	}
	f.releases = slices.DeleteFunc(f.releases, func(release HelmRelease) bool { return r.failures[release.Slot] != nil })
	f.setStream(slices.DeleteFunc(slices.Clone(f.stream), isLeftOut), f.producer)
	return f, nil
}

var errNoRoute = errors.New("it has a weight, and no HTTPRoute or GRPCRoute of the default slot has a backend that the slot has its own of; " +
	"render such a route, or remove the weight")

func (r *run) findCanaries(docs manifest.Stream) error {
	bySlot := map[string]manifest.Stream{}
	for _, doc := range docs {
		bySlot[doc.Slot()] = append(bySlot[doc.Slot()], doc)
	}
	for _, slot := range r.slots {
		if slot.Weight == nil || r.failures[slot.Slug] != nil {
			continue
		}
		backends := routing.Counterparts(bySlot[kappctrl.DefaultSlot], bySlot[slot.Slug], slot.Slug)
		if len(backends) > 0 {
			r.traffic.canaries[slot.Slug] = &routing.Canary{Weight: int(*slot.Weight), Backends: backends}
		} else if err := r.fail(slot, errNoRoute); err != nil {
			return err
		}
	}
	return nil
}

// checkClaims fails both slots that claim one request, as a conflict of names does. The default slot always keeps its own.
func (r *run) checkClaims(docs manifest.Stream) error {
	bySlug := map[string]steps.Slot{}
	for _, slot := range r.slots {
		bySlug[slot.Slug] = slot
	}
	var all []routing.Claim
	for _, doc := range docs {
		if _, known := bySlug[doc.Slot()]; known {
			all = append(all, routing.Claims(doc, identity(r.App, doc).Namespace)...)
		}
	}
	isDefault := func(claim routing.Claim) bool { return claim.Slot == kappctrl.DefaultSlot }
	// The default slot's claims go first, so that a slot is told of those, and fails no other.
	ordered := slices.Concat(
		slices.DeleteFunc(slices.Clone(all), func(claim routing.Claim) bool { return !isDefault(claim) }),
		slices.DeleteFunc(all, isDefault))
	taken := map[routing.Request][]routing.Claim{}
	for _, claim := range ordered {
		r.traffic.addresses[claim.Slot] = cmp.Or(r.traffic.addresses[claim.Slot], claim.Address())
		earlier := taken[claim.Request]
		at := slices.IndexFunc(earlier, func(other routing.Claim) bool { return other.Slot != claim.Slot && other.Collides(claim) })
		if at < 0 {
			taken[claim.Request] = append(earlier, claim)
			continue
		}
		first := earlier[at]
		fault := r.claimError(bySlug[first.Slot].Name, bySlug[claim.Slot].Name, first, claim)
		if err := r.fail(bySlug[claim.Slot], fault); err != nil {
			return err
		}
		if !isDefault(first) {
			_ = r.fail(bySlug[first.Slot], fault)
		}
	}
	return nil
}

func (r *run) claimError(firstSlot, secondSlot string, first, second routing.Claim) error {
	// A host may have come from a Secret.
	request := r.maskAll([]string{"host " + second.Host + " and path " + second.Path})[0]
	return fmt.Errorf("slots %s and %s both claim %s, in %s and %s\n  "+
		"give each slot a host of its own, such as $(slot.slug).example.com in spec.slotDefaults.values",
		firstSlot, secondSlot, request, first.Object, second.Object)
}

// addressOf returns where a slot answers, or "". An address that holds a Secret's value is not shown.
func (r *run) addressOf(slug string, hide func() func(string) string) string {
	address := r.traffic.addresses[slug]
	if r.traffic.canaries[slug] != nil {
		address = cmp.Or(address, r.traffic.addresses[kappctrl.DefaultSlot])
	}
	if address == "" || hide()(address) != address {
		return ""
	}
	return address
}
