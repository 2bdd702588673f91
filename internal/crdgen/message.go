package crdgen

import (
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/marker"
)

// messageInfo is what holds of a message wherever it is used, worked out once.
type messageInfo struct {
	at       diag.Position
	fields   []*fieldInfo
	oneofs   []oneof
	reserved []string
	// banned has each spelling of the client-only fields that the schema leaves out.
	banned      []string
	expressions []bufrules.Expression
	markers     marker.Markers
}

// messageKey tells apart the uses of a message with its buf.validate rules and without them.
type messageKey struct {
	name         protoreflect.FullName
	ignoresRules bool
}

func (b *builder) infoOf(message protoreflect.MessageDescriptor, p fieldPath) *messageInfo {
	key := messageKey{name: message.FullName(), ignoresRules: p.ignoresRules}
	if known, ok := b.messages[key]; ok {
		return known
	}
	var rules *validate.MessageRules
	if !p.ignoresRules {
		rules = annotation.MessageRules(message)
	}
	info := &messageInfo{
		at:          diag.At(message),
		reserved:    b.reservedNames(message),
		expressions: bufrules.Written(rules.GetCel(), rules.GetCelExpression()),
		markers:     b.typeMarkers(message),
	}
	for _, descriptor := range b.jsonFields(message) {
		options := annotation.OfField(descriptor)
		if options.ClientOnly && b.forServer() {
			info.banned = append(info.banned, everySpelling(descriptor)...)
			continue
		}
		if p.ignoresRules {
			options.Rules = nil
		}
		info.fields = append(info.fields, b.newField(descriptor, options, inOneofRule(descriptor, rules)))
	}
	b.checkDistinct(info)
	info.oneofs = oneofsOf(message, info, rules, p)
	b.checkOneofRules(message, rules)
	b.messages[key] = info
	return info
}

// checkDistinct catches what proto2 allows: two fields with one JSON name. A name
// that a field has as its own is neither banned nor another field's other spelling.
func (b *builder) checkDistinct(info *messageInfo) {
	owners := map[string]*fieldInfo{}
	for _, f := range info.fields {
		if other := owners[f.names[0]]; other != nil {
			b.report.Errorf(f.at, "%s and %s are both %q in JSON; give one a json_name", other.Name(), f.Name(), f.names[0])
		}
		owners[f.names[0]] = f
	}
	isOwned := func(name string) bool { return owners[name] != nil }
	slices.Sort(info.banned)
	info.banned = slices.DeleteFunc(slices.Compact(info.banned), isOwned)
	for _, f := range info.fields {
		f.otherNames = slices.DeleteFunc(f.otherNames, isOwned)
		for _, name := range f.otherNames {
			owners[name] = f
		}
	}
}
