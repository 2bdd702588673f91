package helm

import (
	"cmp"
	"encoding/json"
	"fmt"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Kind declares the helm step.
var Kind = engine.Kind{
	Name:              "helm",
	Field:             "helmTemplate",
	IsSet:             func(step kappctrl.Step) bool { return step.HelmTemplate != nil },
	New:               newStep,
	KeepStreamHint:    "set keepStream: true",
	KeepsStream:       keepsStream,
	KeepsObjectsApart: true,
	NeedsAPIs:         needsAPIs,
	Check:             check,
}

// longestReleaseName is Helm's limit.
const longestReleaseName = 53

func newStep(setup *engine.Setup) (engine.Engine, error) {
	settings := setup.Step.HelmTemplate
	step := Step{
		Path:        settings.Path,
		Name:        releaseName(setup.App, setup.Step, setup.Slot),
		Namespace:   cmp.Or(settings.Namespace, setup.App.Namespace),
		ClusterAPIs: needsAPIs(setup.App, setup.Step),
		Lifecycle:   setup.App.HelmLifecycle(setup.Step),
	}
	if settings.KubernetesVersion != nil {
		step.KubeVersion = settings.KubernetesVersion.Version
	}
	if settings.KubernetesAPIs != nil {
		step.APIs = settings.KubernetesAPIs.GroupVersions
	}
	if (settings.SlotHooks || settings.Test) && !step.Lifecycle {
		setup.Warn("slotHooks and test have no effect unless hooks run; %s", lifecycleHint)
	}
	return step, nil
}

// lifecycleHint names the switch, for the warnings of a step that has it off.
const lifecycleHint = "set helmTemplate.lifecycle: true, or the annotation " + kappctrl.HelmLifecycleAnnotation + `: "true"`

func keepsStream(step kappctrl.Step) bool {
	return step.KeepStream || step.HelmTemplate.KeepStream || step.PerSlot
}

// needsAPIs follows kapp-controller, which shows a chart the cluster's APIs only
// if kubernetesAPIs is set and empty. Helm itself always does.
func needsAPIs(app *kappctrl.App, step kappctrl.Step) bool {
	pinned := step.HelmTemplate.KubernetesAPIs
	if pinned == nil {
		return app.HelmLifecycle(step)
	}
	return len(pinned.GroupVersions) == 0
}

func releaseName(app *kappctrl.App, step kappctrl.Step, slot engine.Slot) string {
	name := cmp.Or(step.HelmTemplate.Name, app.Name)
	keepsName := step.KeepReleaseName || step.HelmTemplate.KeepReleaseName
	if slot.IsDefault() || !step.PerSlot || keepsName {
		return name
	}
	return name + "-" + slot.Slug
}

// check refuses a slot whose slug would make the release's name too long.
func check(app *kappctrl.App, step kappctrl.Step, slot engine.Slot) error {
	name := releaseName(app, step, slot)
	hasSlug := name != releaseName(app, step, engine.Slot{Slug: kappctrl.DefaultSlot})
	if hasSlug && len(name) > longestReleaseName {
		return fmt.Errorf("slot name %q is too long: the Helm release %q passes %d characters; shorten it by %d",
			slot.Name, name, longestReleaseName, len(name)-longestReleaseName)
	}
	return nil
}

// Reads implements engine.Engine. Helm sees the stream only through its values.
func (s Step) Reads(in engine.Input) engine.Reads {
	options := fmt.Sprintf("%q %q %q %q %t %t", s.Name, s.Namespace, s.KubeVersion, s.APIs, s.ClusterAPIs, s.Lifecycle)
	reads := engine.Reads{Settings: []string{options}, Paths: []string{cmp.Or(s.Path, ".")}}
	// A comment, or a key that moves to another file, changes nothing that a chart can see.
	merged, err := mergeValues(in.Values)
	canonical, jsonErr := json.Marshal(merged)
	if err != nil || jsonErr != nil {
		reads.Settings = append(reads.Settings, in.ValuesTexts()...)
		return reads
	}
	reads.Settings = append(reads.Settings, string(canonical))
	// JSON writes a whole number alike as an integer and as a float, and a chart prints them differently.
	for _, file := range in.Values {
		if file.Integers {
			reads.Settings = append(reads.Settings, "integers: "+string(file.Text))
		}
	}
	return reads
}
