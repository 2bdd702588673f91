package crdgen

import (
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
)

// draft is a schema at one level of detail.
type draft struct {
	*walk
	schema *openapi.Schema
	// size is that of the CRD as JSON, with a generous guess for all but the schema.
	size     int
	warnings []diag.Diagnostic
}

// buildSchema returns the schema of one version of a CRD, and the builder that
// resolves paths in it. The schema is nil if it is too large for any server.
func buildSchema(root annotation.Root, options Options, report *diag.Report) (*builder, *openapi.Schema) {
	b := newBuilder(options, report)
	b.selectRules(root)
	chosen := b.mostDetailedDraft(root)
	b.walk = chosen.walk
	if chosen.schema == nil {
		return b, nil
	}
	for _, warning := range chosen.warnings {
		report.Warnf(warning.Position, "%s", warning.Message)
	}
	if b.uncheckedSpelling != "" {
		report.Warnf(root.At(""), "%s, such as %s, as the CRD would pass a limit on its size; use strict-schema=true, or %s", b.detail.gap(), b.uncheckedSpelling, trimAdvice)
	}
	for _, d := range b.defaults {
		b.checkDefault(d)
	}
	b.warnOfUnreachedRules()
	return b, chosen.schema
}

// mostDetailedDraft never lets detail take a CRD over one of the limits on its size.
func (b *builder) mostDetailedDraft(root annotation.Root) draft {
	if full := b.draft(root, fullDetail, applyLimit); full.fits(applyLimit) {
		return full
	}
	least := b.draft(root, leastDetail, requestLimit)
	limit := applyLimit
	if least.size-envelopeSize(root) > applyLimit {
		limit = storageLimit
	}
	lacksNothing := least.uncheckedSpelling == "" && !least.omitsEnumValues
	if lacksNothing || !least.fits(limit) {
		return least
	}
	for _, d := range append([]detail{fullDetail}, lesserDetails...) {
		if candidate := b.draft(root, d, limit); candidate.fits(limit) {
			return candidate
		}
	}
	return least
}

func (d draft) fits(limit int) bool { return d.schema != nil && d.size <= limit }

// envelopeSize is more than the bytes that a CRD's names, columns and annotations take.
func envelopeSize(root annotation.Root) int { return 1024 + 8*proto.Size(root.CRD) }

// draft walks the root and adds the CEL rules. It has no schema if the walk passes the limit.
func (b *builder) draft(root annotation.Root, d detail, limit int) draft {
	b.walk = newWalk(d, limit)
	b.budget.isTrial = d != leastDetail
	clear(b.translator.Values)
	schema := b.rootSchema(root.Message)
	if b.budget.spent() {
		return draft{walk: b.walk}
	}
	size := envelopeSize(root) + sizeOf(schema)
	if len(b.rules) == 0 {
		return draft{walk: b.walk, schema: schema, size: size}
	}
	// A rule is worth more than `kubectl apply` without --server-side, but not more than the CRD.
	room := storageLimit - size
	if size > etcdLimit {
		room = requestLimit - size
	}
	warnings := b.checker.Admit(schema, b.rules, room)
	return draft{walk: b.walk, schema: schema, size: envelopeSize(root) + sizeOf(schema), warnings: warnings}
}

func sizeOf(s *openapi.Schema) int {
	text, _ := json.Marshal(s) // Every field of a Schema encodes.
	return len(text)
}

// serverRoot works within what a CRD with a status subresource may say at its
// root, which excludes `not` and `allOf`.
func (b *builder) serverRoot(message protoreflect.MessageDescriptor) *openapi.Schema {
	s := b.object(message, fieldPath{})
	info := b.infoOf(message, fieldPath{})
	if info.banned != nil {
		// Only pruning can keep a client-only field out.
		s.PreserveUnknown = false
	}
	for _, group := range info.oneofs {
		b.excludeAtRoot(s, group)
	}
	for _, m := range info.markers {
		if m.Name != marker.XValidation {
			m.LeaveOut(b.report, "the root of a resource takes only XValidation; move it to spec")
		}
	}
	if i := slices.Index(s.Required, "status"); i >= 0 {
		s.Required = slices.Delete(s.Required, i, i+1)
		b.report.Warnf(info.at, "status is left optional: the server drops it from a new object, so none could be created")
	}
	return s
}
