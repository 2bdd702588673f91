package crdgen

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/marker"
)

// fieldPath says where a walk is, and what the fields on the way there have
// decided for all that is below them. The zero value is the root.
type fieldPath struct {
	// name is the path in proto names. Lists and maps add no step.
	name  string
	depth uint
	// These say which spellings the path has taken, at the fields that have two.
	choseUsual bool
	choseOther bool
	// ignoresRules says that IGNORE_ALWAYS has switched off buf.validate.
	ignoresRules bool
	// ignoredMessages names the XValidation markers that are switched off.
	ignoredMessages []string
}

// child returns the path of a field of the message at p.
func (p fieldPath) child(field protoreflect.Name) fieldPath {
	p.name = strings.TrimPrefix(p.name+"."+string(field), ".")
	p.depth++
	return p
}

// inside returns the path for the message that the field at p holds.
func (p fieldPath) inside(f *fieldInfo) fieldPath {
	p.ignoresRules = p.ignoresRules || f.ignoresRules
	for _, m := range f.markers.Named(marker.IgnoreRules) {
		p.ignoredMessages = slices.Concat(p.ignoredMessages, m.List)
	}
	return p
}
