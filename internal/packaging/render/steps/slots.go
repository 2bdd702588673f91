package steps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/engine"
)

// A slug is a label's value, which has this limit.
const longestSlotName = 63

// Slot is one variant, with its values routed.
type Slot struct {
	Name, Slug string
	Values     []Delivery
	// Steps is nil unless the slot runs another version of the package.
	Steps List
	// Weight is nil unless the slot is a canary.
	Weight *int32
}

// DefaultSlot is the slot that every App has.
func DefaultSlot() Slot { return Slot{Name: kappctrl.DefaultSlot, Slug: kappctrl.DefaultSlot} }

// IsDefault reports whether this is the slot that every App has.
func (s Slot) IsDefault() bool { return s.Slug == kappctrl.DefaultSlot }

var notInSlug = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Slug returns a slot's name as a DNS label, by the same rule as the ph library.
func Slug(name string) string {
	return strings.ToLower(strings.Trim(notInSlug.ReplaceAllString(name, "-"), "-"))
}

// CheckSlotName refuses a name that no App could give a slot.
func CheckSlotName(name string) error {
	switch {
	case name == "":
		return errors.New("a slot's name is empty; give it one")
	case len(name) > longestSlotName:
		return fmt.Errorf("slot name %q is too long: it has %d characters, and the limit is %d", name, len(name), longestSlotName)
	case Slug(name) == "":
		return fmt.Errorf("slot name %q gives an empty slug; use at least one of a-z and 0-9", name)
	case Slug(name) == kappctrl.DefaultSlot:
		return fmt.Errorf("slot name %q is reserved for the default slot, whose values are spec.values; choose another", name)
	}
	return nil
}

// HasPerSlot reports whether any step runs for each slot.
func (l List) HasPerSlot() bool {
	return slices.ContainsFunc(l, func(step kappctrl.Step) bool { return step.PerSlot })
}

// Slots returns an App's slots: default, then the others by name.
func Slots(app *kappctrl.App) ([]Slot, error) {
	list := List(app.Spec.Template)
	if len(app.Spec.Slots) > 0 && !list.HasPerSlot() {
		return nil, fmt.Errorf("spec.slots: the package has no perSlot step, so no slot would differ; set perSlot: true on a step\n  %s", list)
	}
	slots := []Slot{DefaultSlot()}
	names := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(app.Spec.Slots)) {
		slot := Slot{Name: name, Slug: Slug(name)}
		if err := cmp.Or(CheckSlotName(name), checkSlot(app, slot)); err != nil {
			return nil, fmt.Errorf("spec.slots: %w", err)
		}
		if other, taken := names[slot.Slug]; taken {
			return nil, fmt.Errorf("spec.slots: %q and %q collide: both have the slug %q; rename one", other, name, slot.Slug)
		}
		names[slot.Slug] = name
		spec := app.Spec.Slots[name]
		slot.Weight = spec.Weight
		own := list
		if spec.Package != nil {
			var err error
			own, err = list.WithPerSlotOf(spec.Package.Template)
			if err != nil {
				return nil, fmt.Errorf("spec.slots.%s.version: %s cannot run as a slot: %w", name, spec.Package.Version, err)
			}
			slot.Steps = own
		}
		routed, err := own.RouteSlot("spec.slots."+name+".values", spec.Values)
		if err != nil {
			return nil, err
		}
		slot.Values = routed
		slots = append(slots, slot)
	}
	return slots, checkWeights(slots)
}

func checkWeights(slots []Slot) error {
	var total int64
	for _, slot := range slots {
		if slot.Weight == nil {
			continue
		}
		if *slot.Weight < 0 {
			return fmt.Errorf("spec.slots.%s.weight is a percentage, from 0 to 100", slot.Name)
		}
		total += int64(*slot.Weight)
	}
	if total > 100 {
		return fmt.Errorf("spec.slots: the weights are percentages, and add up to %d; lower them to 100 at most", total)
	}
	return nil
}

// checkSlot asks each step's engine whether it can run for a slot.
func checkSlot(app *kappctrl.App, slot Slot) error {
	for _, step := range app.Spec.Template {
		check := KindOf(step).Check
		if check == nil {
			continue
		}
		if err := check(app, step, engine.Slot{Name: slot.Name, Slug: slot.Slug}); err != nil {
			return err
		}
	}
	return nil
}
