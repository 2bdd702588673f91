// Package versions picks versions as Carvel does. It departs from SemVer in one
// way: build metadata orders versions, so 1.0.0 < 1.0.0+2 < 1.0.0+10.
//
//	versions.go  reading, ordering and picking versions
//	range.go     constraints such as ">=1.2.0 <2.0.0"
package versions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Version is a semantic version.
type Version struct {
	text   string
	parsed semver.Version
}

// Parse reads a version, with or without a leading v.
func Parse(text string) (Version, error) {
	parsed, err := semver.Parse(strings.TrimPrefix(text, "v"))
	if err != nil {
		return Version{}, fmt.Errorf("%q is not a semantic version such as 1.2.3", text)
	}
	return Version{text, parsed}, nil
}

// String returns the version as it was written.
func (v Version) String() string { return v.text }

// Release returns v without its prerelease and build: v1.30.2-eks-1 gives 1.30.2.
func (v Version) Release() Version {
	release := semver.Version{Major: v.parsed.Major, Minor: v.parsed.Minor, Patch: v.parsed.Patch}
	return Version{release.String(), release}
}

// Compare returns -1, 0 or 1 as a is lower than, equal to or higher than b.
func Compare(a, b Version) int {
	if order := a.parsed.Compare(b.parsed); order != 0 {
		return order
	}
	return slices.CompareFunc(a.parsed.Build, b.parsed.Build, func(x, y string) int {
		return buildPart(x).Compare(buildPart(y))
	})
}

// buildPart orders a part of build metadata as that of a prerelease: numbers by value, and before words.
func buildPart(text string) semver.PRVersion {
	if part, err := semver.NewPRVersion(text); err == nil {
		return part
	}
	return semver.PRVersion{VersionStr: text}
}

// Sorted returns the texts that are versions, lowest first.
func Sorted(texts []string) []Version {
	var all []Version
	for _, text := range texts {
		if v, err := Parse(text); err == nil {
			all = append(all, v)
		}
	}
	slices.SortStableFunc(all, Compare)
	return all
}

// Matching returns the offered texts that the selection admits, highest first.
func Matching(offered []string, selection kappctrl.SemverSelection) ([]string, error) {
	within, err := ParseRange(selection.Constraints)
	if err != nil {
		return nil, err
	}
	prereleases := selection.Prereleases
	if prereleases == nil && within.isExact() {
		prereleases = &kappctrl.Prereleases{}
	}
	var matching []string
	for _, v := range slices.Backward(Sorted(offered)) {
		if within.Contains(v) && admits(prereleases, v) {
			matching = append(matching, v.text)
		}
	}
	return matching, nil
}

// Highest returns the highest offered text that the selection admits. Texts
// that are not versions are passed over. The error lists what was on offer.
func Highest(offered []string, selection kappctrl.SemverSelection) (string, error) {
	matching, err := Matching(offered, selection)
	if err != nil {
		return "", err
	}
	if len(matching) == 0 {
		return "", NoMatch(offered, selection)
	}
	return matching[0], nil
}

// NoMatch explains that the selection admits none of the offered versions.
func NoMatch(offered []string, selection kappctrl.SemverSelection) error {
	const mostListed = 40
	var listed []string
	for _, v := range Sorted(offered) {
		listed = append(listed, v.text)
	}
	if extra := len(listed) - mostListed; extra > 0 {
		listed = append([]string{fmt.Sprintf("%d lower ones", extra)}, listed[extra:]...)
	} else if len(listed) == 0 {
		listed = []string{"none"}
	}
	hint := ""
	withPrereleases := kappctrl.SemverSelection{Constraints: selection.Constraints, Prereleases: &kappctrl.Prereleases{}}
	if pre, _ := Matching(offered, withPrereleases); len(pre) > 0 {
		hint = fmt.Sprintf("\n  to admit %s, set `prereleases: {}`", pre[0])
	}
	return fmt.Errorf("no version meets the constraints %q\n  versions on offer: %s%s", selection.Constraints, strings.Join(listed, ", "), hint)
}

// admits lets every release through, and a prerelease only if it was asked for.
func admits(prereleases *kappctrl.Prereleases, v Version) bool {
	if len(v.parsed.Pre) == 0 {
		return true
	}
	if prereleases == nil {
		return false
	}
	isListed := func(part semver.PRVersion) bool {
		return !part.IsNum && slices.Contains(prereleases.Identifiers, part.VersionStr)
	}
	return len(prereleases.Identifiers) == 0 || slices.ContainsFunc(v.parsed.Pre, isListed)
}
