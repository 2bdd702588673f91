package steps

import (
	"fmt"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// WithPerSlotOf returns the list with its perSlot steps replaced by those of
// another version of the package. They are matched by name, and those that have none by their order.
func (l List) WithPerSlotOf(other List) (List, error) {
	unmatched := slices.DeleteFunc(slices.Clone(other), func(step kappctrl.Step) bool { return !step.PerSlot })
	replaced := slices.Clone(l)
	for i, step := range l {
		if !step.PerSlot {
			continue
		}
		at := slices.IndexFunc(unmatched, func(candidate kappctrl.Step) bool { return candidate.Name == step.Name })
		if at < 0 {
			return nil, fmt.Errorf("it has no perSlot step that matches %s by name", l.Title(i))
		}
		replaced[i] = unmatched[at]
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	if len(unmatched) > 0 {
		return nil, fmt.Errorf("it has a perSlot step %q, which the install's version lacks; upgrade the whole install to try it", unmatched[0].Name)
	}
	return replaced, replaced.Check()
}
