package slots

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/render/steps"
)

// GitOpsError says that another tool owns a field that a promotion would change, and would change it back.
type GitOpsError struct {
	Manager string
	// Change is the part of the install's file that is to be committed, as YAML.
	Change string
}

func (e *GitOpsError) Error() string { return e.Manager + " manages the install" }

// Promote gives the install a slot's version and values, and leaves the slot as it is.
// It returns the install's new generation, or a *GitOpsError.
func (e *Editor) Promote(ctx context.Context, name string) (generation int64, err error) {
	return e.edit(ctx, func(install *packaging.PackageInstall) ([]operation, error) {
		slot, found := install.Spec.Slots[name]
		if !found {
			return nil, fmt.Errorf("there is no slot %q%s", name, suggest.Hint(name, slices.Collect(maps.Keys(install.Spec.Slots))))
		}
		if slot.Ref != "" {
			return nil, errors.New("the slot has a ref, which an install cannot; merge it, and publish a version")
		}
		if status, _ := statusOf(install, name); status.State == kappctrl.SlotFailed {
			return nil, fmt.Errorf("slot %s has failed, so it is not promoted: %s", name, status.Message)
		}
		promoted, err := e.promoted(ctx, install, slot)
		if err != nil {
			return nil, err
		}
		var operations []operation
		if promoted.PackageRef != nil {
			operations = append(operations, operation{Op: "add", Path: "/spec/packageRef", Value: promoted.PackageRef})
		}
		if promoted.Values != nil {
			operations = append(operations, operation{Op: "add", Path: "/spec/values", Value: promoted.Values})
		}
		return operations, checkOwners(install, promoted)
	})
}

// promoted returns the fields of the install's spec that change.
func (e *Editor) promoted(ctx context.Context, install *packaging.PackageInstall, slot kappctrl.Slot) (packaging.PackageInstallSpec, error) {
	var spec packaging.PackageInstallSpec
	next := install.DeepCopy()
	next.Spec.Slots = nil
	if slot.Version != "" && next.Spec.PackageRef != nil {
		next.Spec.PackageRef.VersionSelection = &kappctrl.SemverSelection{Constraints: slot.Version}
		spec.PackageRef = next.Spec.PackageRef
	}
	// This also refuses a downgrade before anything is changed.
	resolved, err := e.pipeline.Resolve(ctx, next)
	if err != nil || len(slot.Values) == 0 {
		return spec, err
	}
	// A slot's values go to another step by default than an install's do.
	list := steps.List(resolved.App.Spec.Template)
	deliveries, err := list.RouteSlot("the slot's values", slot.Values)
	if err != nil {
		return spec, err
	}
	asInstalls, _ := list.Route("the slot's values", slot.Values)
	sameRoute := slices.EqualFunc(deliveries, asInstalls, func(a, b steps.Delivery) bool { return a.Step == b.Step })
	var values []kappctrl.Values
	for _, entry := range slot.Values {
		if index := list.SlotDefault(); len(entry.TemplateSteps) == 0 && !sameRoute && index >= 0 {
			entry.TemplateSteps = []kappctrl.StepRef{kappctrl.StepRef(cmp.Or(list[index].Name, strconv.Itoa(index)))}
		}
		values = append(values, entry)
	}
	merged, _ := Change{Values: values, Merge: true}.applyTo(kappctrl.Slot{Values: install.Spec.Values})
	spec.Values = merged.Values
	return spec, nil
}

// checkOwners returns a *GitOpsError if a program other than kubectl and berth has set a field that is to change.
func checkOwners(install *packaging.PackageInstall, promoted packaging.PackageInstallSpec) error {
	for _, entry := range install.ManagedFields {
		byHand := strings.HasPrefix(entry.Manager, "kubectl") || strings.HasPrefix(entry.Manager, "berth") || entry.Manager == "kctrl"
		var fields struct {
			Spec struct {
				PackageRef struct {
					VersionSelection json.RawMessage `json:"f:versionSelection"`
				} `json:"f:packageRef"`
				Values json.RawMessage `json:"f:values"`
			} `json:"f:spec"`
		}
		if byHand || entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			continue
		}
		ownsVersion := promoted.PackageRef != nil && fields.Spec.PackageRef.VersionSelection != nil
		ownsValues := promoted.Values != nil && fields.Spec.Values != nil
		if ownsVersion || ownsValues {
			change, err := yaml.Marshal(map[string]packaging.PackageInstallSpec{"spec": promoted})
			return cmp.Or(err, error(&GitOpsError{Manager: entry.Manager, Change: string(change)}))
		}
	}
	return nil
}
