package crdgen

import (
	"slices"

	"google.golang.org/genproto/googleapis/api/annotations"
)

// detail is how much a schema says beyond what each field needs under its usual
// name. A schema gives some of it up where that decides how its CRD can be installed.
type detail struct {
	// These say where a field has its other spelling, by what the field holds.
	messages coverage
	scalars  coverage
	// listsEnumValues adds each enum's values to the field's description.
	listsEnumValues bool
}

// coverage says on which paths a field has its other spelling.
type coverage int

const (
	// The zero coverage is no path at all.
	_ coverage = iota
	// onUnmixedPaths checks an object that keeps to one spelling, as most do.
	// That doubles a schema once, and not at each level.
	onUnmixedPaths
	everywhere
)

var (
	fullDetail = detail{messages: everywhere, scalars: everywhere, listsEnumValues: true}
	// lesserDetails go from more to less.
	lesserDetails = []detail{
		{messages: onUnmixedPaths, scalars: everywhere, listsEnumValues: true},
		{messages: onUnmixedPaths, scalars: onUnmixedPaths, listsEnumValues: true},
		{scalars: everywhere, listsEnumValues: true},
		{listsEnumValues: true},
	}
	leastDetail = detail{}
)

func (d detail) coverageOf(f *fieldInfo) coverage {
	if f.scalar == nil {
		return d.messages
	}
	return d.scalars
}

// hasOtherSpellings reports whether the field at p is there under its other names.
func (d detail) hasOtherSpellings(f *fieldInfo, p fieldPath) bool {
	return d.coverageOf(f) == everywhere || d.coverageOf(f) == onUnmixedPaths && !p.choseUsual
}

// hasUsualSpelling reports whether the field at p is there under its usual name.
func (d detail) hasUsualSpelling(f *fieldInfo, p fieldPath) bool {
	wouldMix := p.choseOther && len(f.otherNames) > 0 && d.coverageOf(f) == onUnmixedPaths
	// A default and a transition rule are on the usual name.
	return !wouldMix || f.defaultValue != nil || slices.Contains(f.Behaviors, annotations.FieldBehavior_IMMUTABLE)
}

// gap says in a warning what the detail leaves unchecked.
func (d detail) gap() string {
	if d.messages == onUnmixedPaths {
		return "a path that mixes the two spellings of fields is not always checked"
	}
	return "the other spelling of some fields is not checked"
}
