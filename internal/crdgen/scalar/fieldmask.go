package scalar

import (
	"regexp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/openapi"
)

// fieldMask is paths in lowerCamelCase, joined by commas.
func (v value) fieldMask() *openapi.Schema {
	const name = `[A-Za-z][A-Za-z\d]*`
	s := &openapi.Schema{Type: openapi.String, Pattern: `^\s*(` + name + `([.,]` + name + `)*)?\s*$`}
	rules := v.rules.Group("field_mask")
	if constant, ok := rules.Take("const"); ok {
		paths := constant.Message().Interface().(*fieldmaskpb.FieldMask).GetPaths()
		s.Match(`^\s*` + pathPattern(strings.Join(paths, ",")) + `\s*$`)
	}
	if allowed := rules.List("in"); allowed != nil {
		s.Match(`^\s*(` + pathsAndBelow(allowed) + `)*$`)
	}
	if excluded := rules.List("not_in"); excluded != nil {
		s.Forbid(&openapi.Schema{Pattern: openapi.Prose(`(^\s*|,)` + pathsAndBelow(excluded))})
	}
	return s
}

// pathsAndBelow matches one of the paths or a path below it, and what ends it.
func pathsAndBelow(paths []protoreflect.Value) string {
	var choices []string
	for _, path := range paths {
		choices = append(choices, pathPattern(path.String()))
	}
	return `(` + strings.Join(choices, "|") + `)(\.[^,]*)?(,|\s*$)`
}

func pathPattern(path string) string { return regexp.QuoteMeta(annotation.JSONName(path)) }
