package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
)

// ResolveSlots gives each of an App's slots that names a version what that version
// fetches and runs. The App then needs no catalog, and says all that its install does.
func ResolveSlots(app *kappctrl.App, install *packaging.PackageInstall, visible []datapackaging.Package, kubeVersion string) error {
	resolvedAny := false
	for _, name := range slices.Sorted(maps.Keys(app.Spec.Slots)) {
		slot := app.Spec.Slots[name]
		if slot.Version == "" {
			continue
		}
		resolved, err := slotPackage(install, slot.Version, visible, kubeVersion)
		if err != nil {
			return fmt.Errorf("spec.slots.%s.version: %w", name, err)
		}
		slot.Package = resolved
		app.Spec.Slots[name] = slot
		resolvedAny = true
	}
	if !resolvedAny {
		return nil
	}
	return CheckSlots(app)
}

func slotPackage(install *packaging.PackageInstall, version string, visible []datapackaging.Package, kubeVersion string) (*kappctrl.SlotPackage, error) {
	// This is the install as it would be at that version. An older one is no downgrade, since it holds no state.
	alone := install.DeepCopy()
	alone.Status = packaging.PackageInstallStatus{}
	alone.Spec.Slots = nil
	alone.Spec.PackageRef.VersionSelection = &kappctrl.SemverSelection{Constraints: version}
	pkg, err := Select(alone, visible, kubeVersion)
	if err != nil {
		return nil, err
	}
	other, _, err := BuildApp(alone, pkg)
	if err != nil {
		return nil, err
	}
	return &kappctrl.SlotPackage{Version: pkg.Spec.Version, Fetch: other.Spec.Fetch, Template: other.Spec.Template}, nil
}

// SlotFetch returns what to fetch for a slot that has a version or a ref of its own, and nil for any other.
func SlotFetch(spec kappctrl.AppSpec, slot kappctrl.Slot) (*kappctrl.AppSpec, error) {
	if slot.Package == nil && slot.Version != "" {
		return nil, errors.New("only an install's slot can have a version, since an App has no package; for a git source, use ref")
	}
	if slot.Package == nil && slot.Ref == "" {
		return nil, nil
	}
	own := (&kappctrl.AppSpec{Fetch: spec.Fetch, Template: spec.Template}).DeepCopy()
	if slot.Package != nil {
		other := slot.Package.DeepCopy()
		own.Fetch = other.Fetch
		own.Template = other.Template
		lendCredentials(spec.Fetch, own.Fetch)
	}
	if slot.Ref == "" {
		return own, nil
	}
	at := slices.IndexFunc(own.Fetch, func(fetch kappctrl.Fetch) bool { return fetch.Git != nil })
	if at < 0 {
		return nil, errors.New("it has a ref, and nothing is fetched from git")
	}
	own.Fetch[at].Git.Ref = slot.Ref
	own.Fetch[at].Git.RefSelection = nil
	return own, nil
}

// lendCredentials gives another version's images and bundles the pull Secrets that were made for the install's.
// A pull Secret names its registries, so it is sent to no other.
func lendCredentials(from, to []kappctrl.Fetch) {
	for i := range min(len(from), len(to)) {
		if from[i].TakesPullSecret() && to[i].TakesPullSecret() && *to[i].Credentials() == nil {
			*to[i].Credentials() = *from[i].Credentials()
		}
	}
}
