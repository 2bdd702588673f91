package crdgen

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/reflect/protoreflect"
	"k8s.io/apimachinery/pkg/version"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
)

// longestDeprecationWarning is the API server's limit, in bytes.
const longestDeprecationWarning = 256

// versions are the messages of one group and kind, the most stable first.
type versions []annotation.Root

type groupKind struct{ group, kind string }

func groupKindOf(root annotation.Root) groupKind {
	return groupKind{group: root.CRD.GetApiGroup(), kind: root.CRD.GetKind()}
}

// groupByKind returns the kinds in the order of their first messages.
func groupByKind(roots []annotation.Root) []versions {
	var kinds []versions
	places := map[groupKind]int{}
	for _, root := range roots {
		key := groupKindOf(root)
		place, known := places[key]
		// Messages that lack a kind are in error already, and have nothing in common.
		if !known || key.kind == "" {
			place = len(kinds)
			places[key] = place
			kinds = append(kinds, nil)
		}
		kinds[place] = append(kinds[place], root)
	}
	for _, kind := range kinds {
		// This is the order in which kubectl prefers them: v2, v1, v2beta1, v1alpha1.
		slices.SortStableFunc(kind, func(a, b annotation.Root) int {
			return version.CompareKubeAwareVersionStrings(b.Version(), a.Version())
		})
	}
	return kinds
}

// IsServed reports whether the API server answers for a version.
func IsServed(root annotation.Root) bool { return root.CRD.Served == nil || root.CRD.GetServed() }

func asksForStorage(root annotation.Root) bool { return root.CRD.GetStorage() }

// storage returns the version in which the server keeps objects.
func (v versions) storage() annotation.Root {
	if i := slices.IndexFunc(v, asksForStorage); i >= 0 {
		return v[i]
	}
	if i := slices.IndexFunc(v, IsServed); i >= 0 {
		return v[i]
	}
	return v[0]
}

// check reports where the versions contradict each other.
func (v versions) check(report *diag.Report) {
	storage := v.storage()
	for i, root := range v {
		if i > 0 && root.Version() == v[i-1].Version() {
			report.Errorf(root.At("version"), "%s already uses the name %q in %s/%s; give this message another kind, or another version",
				v[i-1].Message.FullName(), root.CRD.GetKind(), root.CRD.GetApiGroup(), root.Version())
			continue
		}
		if asksForStorage(root) && root != storage {
			report.Errorf(root.At("storage"), "%s is the storage version already, and a CRD has one; remove storage from one of them", storage.Version())
		}
		checkAgreement(root, storage, report)
		checkDeprecation(root, report)
	}
	if !slices.ContainsFunc(v, IsServed) {
		report.Warnf(storage.At("served"), "no version of %s is served, so no object of it can be read or written", storage.CRD.GetKind())
	}
}

// checkAgreement holds a version to the names that a CRD has only once.
func checkAgreement(root, storage annotation.Root, report *diag.Report) {
	agree := func(field protoreflect.Name, got, want string) {
		if got != want {
			report.Errorf(root.At(field), "%s is %q here and %q in version %s; all versions of %s need the same", field, got, want, storage.Version(), root.CRD.GetKind())
		}
	}
	agree("plural", root.CRD.GetPlural(), storage.CRD.GetPlural())
	agree("singular", root.CRD.GetSingular(), storage.CRD.GetSingular())
	agree("scope", root.CRD.GetScope().String(), storage.CRD.GetScope().String())
}

func checkDeprecation(root annotation.Root, report *diag.Report) {
	warning := root.CRD.GetDeprecationWarning()
	at := root.At("deprecation_warning")
	isUnprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	switch {
	case warning == "":
	case !root.CRD.GetDeprecated():
		report.Errorf(at, "only a deprecated version has a deprecation_warning; add deprecated: true")
	case len(warning) > longestDeprecationWarning || strings.ContainsFunc(warning, isUnprintable):
		report.Errorf(at, "Kubernetes refuses this deprecation_warning; write one line of up to %d bytes", longestDeprecationWarning)
	}
}

// addNames gives the CRD the short names, categories and annotations of one of its versions.
func (crd *CRD) addNames(root annotation.Root, report *diag.Report) {
	names := &crd.Spec.Names
	names.ShortNames = appendMissing(names.ShortNames, root.CRD.GetShortNames())
	names.Categories = appendMissing(names.Categories, root.CRD.GetCategories())

	annotations := root.CRD.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		value := openapi.Prose(annotations[key])
		if earlier, isSet := crd.Metadata.Annotations[key]; isSet && earlier != value {
			report.Errorf(root.At("annotations"), "another version of %s gives the annotation %q another value; a CRD has only one", names.Kind, key)
		}
		crd.Metadata.Annotations[key] = value
	}
}

func appendMissing(names, more []string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
