package crdgen

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
)

// buildSchema returns the schema of one version of a CRD, and the builder that
// resolves paths in it. The schema is nil if it is too large for any server.
func buildSchema(root annotation.Root, options Options, report *diag.Report) (*builder, *openapi.Schema) {
	b := newBuilder(options, report)
	b.selectRules(root)
	schema := b.rootSchema(root.Message)
	if b.budget.spent() {
		return b, nil
	}
	b.warnOfUnreachedRules()
	return b, schema
}

// serverRoot works within what a CRD with a status subresource may say at its
// root, which excludes `not` and `allOf`.
func (b *builder) serverRoot(message protoreflect.MessageDescriptor) *openapi.Schema {
	s := b.object(message, fieldPath{})
	info := b.infoOf(message)
	if info.banned != nil {
		// Only pruning can keep a client-only field out.
		s.PreserveUnknown = false
	}
	for _, group := range info.oneofs {
		b.excludeAtRoot(s, group)
	}
	if i := slices.Index(s.Required, "status"); i >= 0 {
		s.Required = slices.Delete(s.Required, i, i+1)
		b.report.Warnf(info.at, "status is left optional: the server drops it from a new object, so none could be created")
	}
	return s
}
