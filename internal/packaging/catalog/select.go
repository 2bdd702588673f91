// Package catalog picks a version of a package for an install, and turns the two into an App.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/base/versions"
)

// GlobalNamespace holds the packages that every namespace sees, unless configured otherwise.
const GlobalNamespace = "kapp-controller-packaging-global"

// GlobalNamespaceAnnotation on the PackageRepository CRD tells kctrl and the command line the global namespace.
const GlobalNamespaceAnnotation = "packaging.carvel.dev/global-namespace"

// ExcludeGlobalAnnotation on a namespace hides the global packages from its installs.
const ExcludeGlobalAnnotation = "kapp-controller.carvel.dev/exclude-global-packages"

// VisibleNamespaces returns those whose Packages a namespace with these annotations sees.
func VisibleNamespaces(namespace string, annotations map[string]string, global string) []string {
	if _, excluded := annotations[ExcludeGlobalAnnotation]; excluded || namespace == global {
		return []string{namespace}
	}
	return []string{namespace, global}
}

// Annotations on an install that change which versions it may pick. Their values do not matter.
const (
	DowngradableAnnotation                = "packaging.carvel.dev/downgradable"
	IgnoreKubernetesVersionAnnotation     = "packaging.carvel.dev/ignore-kubernetes-version-selection"
	IgnoreKappControllerVersionAnnotation = "packaging.carvel.dev/ignore-kapp-controller-version-selection"
)

// Select returns the highest version that the install admits, among the
// packages that it can see. One in its own namespace beats a global one of the
// same version. An empty kubeVersion means the client library's. With a
// *DowngradeError it still returns the package, for a caller that knows better.
func Select(install *packaging.PackageInstall, visible []datapackaging.Package, kubeVersion string) (*datapackaging.Package, error) {
	ref := install.Spec.PackageRef
	if ref == nil || ref.RefName == "" {
		return nil, errors.New("spec.packageRef.refName is missing; name the package to install")
	}
	byVersion, err := versionsOf(install, visible)
	if err != nil {
		return nil, err
	}
	selection := *cmp.Or(ref.VersionSelection, &kappctrl.SemverSelection{})
	offered := slices.Sorted(maps.Keys(byVersion))
	matching, err := versions.Matching(offered, selection)
	if err == nil && len(matching) == 0 {
		err = versions.NoMatch(offered, selection)
	}
	if err != nil {
		return nil, fmt.Errorf("spec.packageRef.versionSelection: package %s: %w", ref.RefName, err)
	}
	var refusals []error
	for _, candidate := range matching {
		refusal := checkPlatform(install, byVersion[candidate], cmp.Or(kubeVersion, buildinfo.Kubernetes))
		if refusal == nil {
			return byVersion[candidate], checkDowngrade(install, selection, candidate)
		}
		refusals = append(refusals, fmt.Errorf("  %s %w", candidate, refusal))
	}
	return nil, fmt.Errorf("package %s: no version that meets the constraints runs here:\n%w", ref.RefName, errors.Join(refusals[:min(len(refusals), 10)]...))
}

func versionsOf(install *packaging.PackageInstall, visible []datapackaging.Package) (map[string]*datapackaging.Package, error) {
	refName := install.Spec.PackageRef.RefName
	byVersion := map[string]*datapackaging.Package{}
	var others []string
	for i := range visible {
		pkg := &visible[i]
		if pkg.Spec.RefName != refName {
			others = append(others, pkg.Spec.RefName)
		} else if byVersion[pkg.Spec.Version] == nil || pkg.Namespace == install.Namespace {
			byVersion[pkg.Spec.Version] = pkg
		}
	}
	if len(byVersion) == 0 {
		return nil, fmt.Errorf("Package %s not found in namespace %s or among the global packages%s", //nolint:staticcheck // Package is a kind
			refName, install.Namespace, suggest.Hint(refName, others))
	}
	return byVersion, nil
}

func checkPlatform(install *packaging.PackageInstall, pkg *datapackaging.Package, kubeVersion string) error {
	for _, platform := range []struct {
		name, actual, override string
		needs                  *datapackaging.Constraints
	}{
		{"Kubernetes", kubeVersion, IgnoreKubernetesVersionAnnotation, pkg.Spec.KubernetesVersionSelection},
		{"kapp-controller", buildinfo.KappController, IgnoreKappControllerVersionAnnotation, pkg.Spec.KappControllerVersionSelection},
	} {
		if _, ignored := install.Annotations[platform.override]; ignored || platform.needs == nil {
			continue
		}
		within, err := versions.ParseRange(platform.needs.Constraints)
		if err != nil {
			return fmt.Errorf("has a bad %s version selection: %w", platform.name, err)
		}
		actual, err := versions.Parse(platform.actual)
		if err != nil {
			return fmt.Errorf("needs the %s version: %w", platform.name, err)
		}
		if !within.Contains(actual.Release()) {
			return fmt.Errorf("needs %s %s, and this is %s; to install it anyway, annotate the install with %s",
				platform.name, strings.TrimSpace(platform.needs.Constraints), actual, platform.override)
		}
	}
	return nil
}

// DowngradeError says that the version picked is lower than the one that the install last attempted.
type DowngradeError struct {
	From, To string
	// Asked is true if the constraints no longer admit From. Otherwise From has merely gone from the catalog.
	Asked bool
}

func (e *DowngradeError) Error() string {
	return fmt.Sprintf("version %s would be a downgrade from %s; to allow it, annotate the install with %s", e.To, e.From, DowngradableAnnotation)
}

func checkDowngrade(install *packaging.PackageInstall, selection kappctrl.SemverSelection, picked string) error {
	if _, allowed := install.Annotations[DowngradableAnnotation]; allowed {
		return nil
	}
	from := install.Status.LastAttemptedVersion
	last, err := versions.Parse(from)
	next, _ := versions.Parse(picked)
	if err != nil || versions.Compare(next, last) >= 0 {
		return nil
	}
	stillAdmitted, _ := versions.Matching([]string{from}, selection)
	return &DowngradeError{From: from, To: picked, Asked: len(stillAdmitted) == 0}
}
