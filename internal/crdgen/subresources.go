package crdgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

type subresources struct {
	Status struct{} `json:"status" yaml:"status"`
	Scale  *scale   `json:"scale,omitempty" yaml:"scale,omitempty"`
}

type scale struct {
	SpecReplicasPath   string `json:"specReplicasPath" yaml:"specReplicasPath"`
	StatusReplicasPath string `json:"statusReplicasPath" yaml:"statusReplicasPath"`
	LabelSelectorPath  string `json:"labelSelectorPath,omitempty" yaml:"labelSelectorPath,omitempty"`
}

type selectableField struct {
	JSONPath string `json:"jsonPath" yaml:"jsonPath"`
}

const mostSelectableFields = 8

// scale returns the scale subresource, or nil if the root asks for none.
func (b *builder) scale(root annotation.Root) *scale {
	option := root.CRD.GetScale()
	if option == nil {
		return nil
	}
	resolve := func(name, path, wantType, want string, under ...string) string {
		if !slices.ContainsFunc(under, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			b.report.Errorf(root.At("scale"), "scale.%s is %q; it must start with %s", name, path, strings.Join(under, " or "))
			return path
		}
		spelt, schema, err := b.scalarAt(root.Message, path)
		if err == nil && schema.Type != wantType {
			err = fmt.Errorf("the field must be %s", want)
		}
		if err != nil {
			b.report.Errorf(root.At("scale"), "scale.%s cannot be %q: %v", name, path, err)
		}
		return spelt
	}
	const count = "a 32-bit integer, as a 64-bit one is a string in JSON"
	s := &scale{
		SpecReplicasPath:   resolve("spec_replicas_path", option.GetSpecReplicasPath(), openapi.Integer, count, ".spec."),
		StatusReplicasPath: resolve("status_replicas_path", option.GetStatusReplicasPath(), openapi.Integer, count, ".status."),
	}
	if path := option.GetLabelSelectorPath(); path != "" {
		s.LabelSelectorPath = resolve("label_selector_path", path, openapi.String, "a string", ".spec.", ".status.")
	}
	return s
}

// selectableFields returns the paths for `--field-selector`, and declares each in the schema.
func (b *builder) selectableFields(root annotation.Root, schema *openapi.Schema) []selectableField {
	var fields []selectableField
	for i, path := range root.CRD.GetSelectableFields() {
		spelt, end, err := b.scalarAt(root.Message, path)
		switch {
		case err != nil:
		case !slices.Contains([]string{openapi.String, openapi.Boolean, openapi.Integer}, end.Type):
			err = errors.New("the server selects only by a string, a bool or a 32-bit integer; an enum or a 64-bit integer has two JSON types")
		case slices.Contains(fields, selectableField{spelt}):
			err = errors.New("it is listed twice")
		case i >= mostSelectableFields:
			err = fmt.Errorf("a CRD has at most %d", mostSelectableFields)
		}
		if err != nil {
			b.report.Errorf(root.At("selectable_fields", i), "%q cannot be a selectable field: %v", path, err)
			continue
		}
		declare(schema, strings.Split(spelt, ".")[1:], end)
		fields = append(fields, selectableField{spelt})
	}
	return fields
}

// scalarAt resolves a path of plain field names, and returns the schema of its end.
func (b *builder) scalarAt(root protoreflect.MessageDescriptor, path string) (string, *openapi.Schema, error) {
	if !strings.HasPrefix(path, ".") || strings.ContainsAny(path, `[\*`) {
		return path, nil, errors.New(`write field names alone, each after a dot, as in ".spec.region"`)
	}
	c := &jsonPathCursor{builder: b, message: root}
	spelt, err := c.follow(path)
	if err != nil {
		return path, nil, err
	}
	inCollection := slices.ContainsFunc(c.fields, func(f protoreflect.FieldDescriptor) bool { return f.IsList() || f.IsMap() })
	if c.unchecked || inCollection || c.message != nil {
		return path, nil, errors.New("it must lead to a scalar field of the message, outside any list or map")
	}
	return spelt, b.scalarOf(c.fields[len(c.fields)-1], bufrules.New(nil, true)), nil
}

// declare spells out a path that the schema left opaque, since the server
// selects only by a field that it knows.
func declare(s *openapi.Schema, steps []string, end *openapi.Schema) {
	for i, step := range steps {
		if s.Properties[step] == nil {
			missing := scalar.OpaqueObject()
			if i == len(steps)-1 {
				missing = end
			}
			s.Set(step, missing)
		}
		s = s.Properties[step]
	}
}
