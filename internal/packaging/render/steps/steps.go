// Package steps knows a package's template steps without running them: how to
// name them, which are well formed, and which get an install's or a slot's values.
//
//   - engines.go lists the engines.
//   - steps.go names and checks a List of steps.
//   - route.go sends values to steps, and schema.go says where valuesSchema describes them.
//   - slots.go lists an App's slots.
package steps

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
)

// List is a package's steps, in order.
type List []kappctrl.Step

// Title names a step in a message: `step 1 overlay (ytt)`.
func (l List) Title(index int) string { return "step " + l.label(index) }

func (l List) label(index int) string {
	label := fmt.Sprintf("%d %s (%s)", index, l[index].Name, EngineOf(l[index]))
	// A step with no name would leave two spaces.
	return strings.Join(strings.Fields(label), " ")
}

// String lists the steps for an error.
func (l List) String() string {
	labels := make([]string, len(l))
	for i := range l {
		labels[i] = l.label(i)
	}
	count := strconv.Itoa(len(l)) + " steps"
	if len(l) == 1 {
		count = "1 step"
	}
	return fmt.Sprintf("the package has %s: %s", count, strings.Join(labels, ", "))
}

// First returns the index of the first step of an engine, or -1.
func (l List) First(engine Engine) int {
	return slices.IndexFunc(l, func(step kappctrl.Step) bool { return EngineOf(step) == engine })
}

// Find returns the index of the step that ref names.
func (l List) Find(ref kappctrl.StepRef) (int, error) {
	if index, isIndex := ref.Index(); isIndex {
		if index < 0 || index >= int64(len(l)) {
			return 0, fmt.Errorf("step %d is out of range\n  %s", index, l)
		}
		return int(index), nil
	}
	var names []string
	for i, step := range l {
		if step.Name == "" {
			continue
		}
		if step.Name == string(ref) {
			return i, nil
		}
		names = append(names, step.Name)
	}
	return 0, fmt.Errorf("no step is named %q%s\n  %s", ref, suggest.Hint(string(ref), names), l)
}

// Check refuses steps that cannot run, and settings that would have no effect.
func (l List) Check() error {
	if len(l) == 0 {
		return errors.New("template lists no steps; add one, such as `ytt: {}` for plain YAML")
	}
	for i := range l {
		if err := l.checkStep(i); err != nil {
			return fmt.Errorf("template[%d]: %w", i, err)
		}
	}
	return nil
}

func (l List) checkStep(index int) error {
	step := l[index]
	_, isNumber := kappctrl.StepRef(step.Name).Index()
	isTaken := slices.ContainsFunc(l[:index], func(other kappctrl.Step) bool { return other.Name == step.Name })
	hasHelmSettings := step.KeepStream || step.KeepReleaseName
	switch {
	case EngineOf(step) == "":
		return errors.New("needs exactly one of " + engineFields())
	case isNumber:
		return fmt.Errorf("name %q would be read as an index; use a word", step.Name)
	case step.Name != "" && isTaken:
		return fmt.Errorf("name %q is an earlier step's too; rename one", step.Name)
	case step.InstallValues != nil && step.ValuesFrom() == nil:
		return fmt.Errorf("installValues is set, but step %d does not support values", index)
	case step.InstallValues != nil && step.InstallValues.Under == "":
		return errors.New("installValues.under needs a key")
	case hasHelmSettings && KindOf(step).KeepsStream == nil:
		return errors.New(`keepStream and keepReleaseName are for helm steps; other steps read the stream as the path "-"`)
	case len(step.Shared) > 0 && !step.PerSlot:
		return errors.New("shared is for perSlot steps; set perSlot: true, or remove it")
	}
	return nil
}
