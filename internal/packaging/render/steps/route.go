package steps

import (
	"errors"
	"fmt"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Delivery is one values entry, or a part of it, on its way to one step.
type Delivery struct {
	Step   int
	Source kappctrl.ValuesSource
	// Field is where the user wrote the entry, such as spec.values[1].
	Field string
}

// Route sends an install's values, listed at field, to their steps.
func (l List) Route(field string, entries []kappctrl.Values) ([]Delivery, error) {
	return l.route(field, entries, l.takers(false), l.Default())
}

// RouteSlot sends a slot's values, listed at field, to perSlot steps.
func (l List) RouteSlot(field string, entries []kappctrl.Values) ([]Delivery, error) {
	return l.route(field, entries, l.takers(true), l.SlotDefault())
}

// takers returns the steps that take values, or only the perSlot ones.
func (l List) takers(perSlot bool) (indexes []int) {
	for i, step := range l {
		if step.ValuesFrom() != nil && (step.PerSlot || !perSlot) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Default returns the step that gets an install's values when they name none, or -1.
func (l List) Default() int { return l.firstWithoutKey(l.takers(false)) }

// SlotDefault is Default for a slot's values.
func (l List) SlotDefault() int {
	takers := l.takers(true)
	first := l.firstWithoutKey(takers)
	if first < 0 && len(takers) > 0 {
		return takers[0]
	}
	return first
}

func (l List) firstWithoutKey(indexes []int) int {
	for _, i := range indexes {
		if l.Under(i) == "" {
			return i
		}
	}
	return -1
}

// Under returns a step's installValues.under, or "".
func (l List) Under(index int) string {
	if routing := l[index].InstallValues; routing != nil {
		return routing.Under
	}
	return ""
}

// Keys returns every installValues.under, once each.
func (l List) Keys() (keys []string) {
	for i := range l {
		if key := l.Under(i); key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (l List) route(field string, entries []kappctrl.Values, takers []int, remainder int) ([]Delivery, error) {
	var all []Delivery
	for i, entry := range entries {
		at := fmt.Sprintf("%s[%d]", field, i)
		if !hasOneSource(entry) {
			return nil, fmt.Errorf("%s needs one of secretRef, configMapRef, objectRef or inline", at)
		}
		deliveries, err := l.routeEntry(entry, takers, remainder)
		if err != nil && len(entry.TemplateSteps) > 0 {
			at += ".templateSteps"
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
		for _, delivery := range deliveries {
			delivery.Field = at
			all = append(all, delivery)
		}
	}
	return all, nil
}

// RouteEntry is Route for one entry that no field holds.
func (l List) RouteEntry(entry kappctrl.Values) ([]Delivery, error) {
	return l.routeEntry(entry, l.takers(false), l.Default())
}

func (l List) routeEntry(entry kappctrl.Values, takers []int, remainder int) ([]Delivery, error) {
	if len(entry.TemplateSteps) == 0 {
		return l.byAuthor(entry, takers, remainder)
	}
	return l.byUser(entry, takers)
}

func hasOneSource(entry kappctrl.Values) bool {
	switch {
	case entry.ObjectRef != nil:
		return entry.SecretRef == nil && entry.ConfigMapRef == nil && entry.Inline == nil
	case entry.SecretRef != nil:
		isAlone := entry.ConfigMapRef == nil && entry.Inline == nil
		return entry.SecretRef.Name != "" && isAlone
	case entry.ConfigMapRef != nil:
		return entry.ConfigMapRef.Name != "" && entry.Inline == nil
	}
	return entry.Inline != nil
}

// byUser follows the entry's templateSteps, and sends it whole.
func (l List) byUser(entry kappctrl.Values, takers []int) (deliveries []Delivery, err error) {
	for _, ref := range entry.TemplateSteps {
		index, err := l.Find(ref)
		switch {
		case err != nil:
			return nil, err
		case l[index].ValuesFrom() == nil:
			return nil, fmt.Errorf("step %d does not support values\n  %s", index, l)
		case !slices.Contains(takers, index):
			return nil, fmt.Errorf("%s is shared by all slots, so it cannot take one slot's values; name a perSlot step, or move them to spec.values\n  %s", l.Title(index), l)
		case !slices.ContainsFunc(deliveries, func(d Delivery) bool { return d.Step == index }):
			deliveries = append(deliveries, Delivery{Step: index, Source: entry.Source()})
		}
	}
	return deliveries, nil
}

// byAuthor splits the entry by the steps' installValues.
func (l List) byAuthor(entry kappctrl.Values, takers []int, remainder int) (deliveries []Delivery, err error) {
	if len(takers) == 0 {
		if len(l.takers(false)) > 0 {
			return nil, errors.New("no perSlot template step takes values\n  " + l.String())
		}
		return nil, errors.New("no template step takes values\n  " + l.String())
	}
	for _, index := range takers {
		if l.Under(index) != "" {
			source := entry.Source()
			source.Under = l.Under(index)
			deliveries = append(deliveries, Delivery{Step: index, Source: source})
		}
	}
	if remainder >= 0 {
		source := entry.Source()
		source.Without = l.Keys()
		deliveries = append(deliveries, Delivery{Step: remainder, Source: source})
	}
	return deliveries, nil
}

// Add gives a step more values, which beat those that it has.
func (l List) Add(delivery Delivery) {
	sources := l[delivery.Step].ValuesFrom()
	*sources = append(*sources, delivery.Source)
}
