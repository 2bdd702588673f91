package crdgen

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// IsEnvelope reports whether a key at the root of an object belongs to Kubernetes.
func IsEnvelope(key string) bool { return key == "apiVersion" || key == "kind" || key == "metadata" }

func (b *builder) isEnvelope(key string) bool { return b.dialect != scalar.Plain && IsEnvelope(key) }

// rootSchema returns the schema of a whole object, in the mode that the options choose.
func (b *builder) rootSchema(message protoreflect.MessageDescriptor) *openapi.Schema {
	var s *openapi.Schema
	switch {
	case b.options.Schemaless:
		s = b.schemalessRoot(message)
	case b.options.Client:
		s = b.message(message, fieldPath{})
	default:
		s = b.serverRoot(message)
	}
	s.Description = b.describe(message)
	// The server allows these no more detail, whatever the message declares.
	s.Set("apiVersion", &openapi.Schema{Type: openapi.String})
	s.Set("kind", &openapi.Schema{Type: openapi.String})
	s.Set("metadata", &openapi.Schema{Type: openapi.Object})
	return s
}

// schemalessRoot declares spec and status, and says nothing of what they hold.
func (b *builder) schemalessRoot(message protoreflect.MessageDescriptor) *openapi.Schema {
	s := &openapi.Schema{Type: openapi.Object}
	for _, name := range b.reservedNames(message) {
		s.Set(name, scalar.Opaque())
	}
	var clientOnly, other protoreflect.FieldDescriptor
	for _, field := range fieldsOf(message) {
		name := b.nameOf(field)
		switch {
		case annotation.OfField(field).ClientOnly:
			clientOnly = field
		case name == "spec" || name == "status":
			s.Set(name, b.opaqueField(field))
		case !IsEnvelope(name):
			other = field
		}
	}
	// Only pruning keeps a client-only field out, and it would drop the other fields too.
	s.PreserveUnknown = clientOnly == nil || other != nil
	if clientOnly != nil && other != nil {
		b.report.Warnf(diag.At(clientOnly), "the server will store the client-only field %s: a schemaless root must be opaque to keep %s; move one of them into spec", clientOnly.Name(), other.Name())
	}
	return s
}

func (b *builder) opaqueField(field protoreflect.FieldDescriptor) *openapi.Schema {
	s := scalar.Opaque()
	if !scalar.Is(field) && !field.IsList() {
		s.Type = openapi.Object
	}
	s.Description = b.describeField(field)
	return s
}
