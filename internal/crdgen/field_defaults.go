package crdgen

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/diag"
)

// FieldDefault is the value that a CRD gives a field which an object leaves out.
type FieldDefault struct {
	Field protoreflect.FieldDescriptor
	JSON  []byte
}

// DefaultsOf returns the defaults of a message's fields. It passes over those
// that cannot be read, which Build reports.
func DefaultsOf(message protoreflect.MessageDescriptor, options Options) []FieldDefault {
	// Only a field's own type bears on how its default is read.
	options.MaxDepth = 1
	b := newBuilder(options, &diag.Report{})
	var defaults []FieldDefault
	for _, f := range b.infoOf(message, fieldPath{}).fields {
		if f.defaultValue == nil {
			continue
		}
		value, err := f.defaultValue.JSON(b.field(f, fieldPath{}.child(f.Name())))
		if err == nil {
			defaults = append(defaults, FieldDefault{Field: f.FieldDescriptor, JSON: []byte(value)})
		}
	}
	return defaults
}
