// Package steps knows a package's template steps without running them: how to
// name them, which are well formed, and which get an install's or a slot's values.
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

// Engine is a kind of step.
type Engine string

// The engines.
const (
	Helm      Engine = "helm"
	Ytt       Engine = "ytt"
	Cue       Engine = "cue"
	Kbld      Engine = "kbld"
	Sops      Engine = "sops"
	Kustomize Engine = "kustomize"
)

// EngineOf returns a step's engine, and "" unless it has exactly one.
func EngineOf(step kappctrl.Step) Engine {
	var found []Engine
	for engine, isSet := range map[Engine]bool{
		Helm: step.HelmTemplate != nil, Ytt: step.Ytt != nil, Cue: step.Cue != nil,
		Kbld: step.Kbld != nil, Sops: step.Sops != nil, Kustomize: step.Kustomize != nil,
	} {
		if isSet {
			found = append(found, engine)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// KeepsStream reports whether a step passes earlier objects on beside its own.
func KeepsStream(step kappctrl.Step) bool {
	return step.HelmTemplate != nil && (step.KeepStream || step.HelmTemplate.KeepStream || step.PerSlot)
}

// List is a package's steps, in order.
type List []kappctrl.Step

// Title names a step in a message: `step 1 overlay (ytt)`.
func (l List) Title(index int) string { return "step " + l.label(index) }

func (l List) label(index int) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%d %s (%s)", index, l[index].Name, EngineOf(l[index]))), " ")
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
	switch {
	case EngineOf(step) == "":
		return errors.New("needs exactly one of helmTemplate, ytt, cue, kbld, sops or kustomize")
	case isNumber:
		return fmt.Errorf("name %q would be read as an index; use a word", step.Name)
	case step.Name != "" && slices.ContainsFunc(l[:index], func(other kappctrl.Step) bool { return other.Name == step.Name }):
		return fmt.Errorf("name %q is an earlier step's too; rename one", step.Name)
	case step.InstallValues != nil && step.ValuesFrom() == nil:
		return fmt.Errorf("installValues is set, but step %d does not support values", index)
	case step.InstallValues != nil && step.InstallValues.Under == "":
		return errors.New("installValues.under needs a key")
	case (step.KeepStream || step.KeepReleaseName) && step.HelmTemplate == nil:
		return errors.New(`keepStream and keepReleaseName are for helm steps; other steps read the stream as the path "-"`)
	case len(step.Shared) > 0 && !step.PerSlot:
		return errors.New("shared is for perSlot steps; set perSlot: true, or remove it")
	}
	return nil
}
