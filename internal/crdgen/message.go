package crdgen

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
)

// messageInfo is what holds of a message wherever it is used, worked out once.
type messageInfo struct {
	at       diag.Position
	fields   []*fieldInfo
	oneofs   []oneof
	reserved []string
	// banned has each spelling of the client-only fields that the schema leaves out.
	banned []string
}

func (b *builder) infoOf(message protoreflect.MessageDescriptor) *messageInfo {
	if known, ok := b.messages[message.FullName()]; ok {
		return known
	}
	info := &messageInfo{at: diag.At(message), reserved: b.reservedNames(message)}
	rules := annotation.MessageRules(message)
	for _, descriptor := range b.jsonFields(message) {
		options := annotation.OfField(descriptor)
		if options.ClientOnly && b.forServer() {
			info.banned = append(info.banned, descriptor.JSONName(), descriptor.TextName(), string(descriptor.Name()))
			continue
		}
		info.fields = append(info.fields, b.newField(descriptor, options, inOneofRule(descriptor, rules)))
	}
	b.checkDistinct(info)
	info.oneofs = oneofsOf(message, info, rules)
	b.checkMessageRules(message, rules)
	b.messages[message.FullName()] = info
	return info
}

// checkDistinct catches what proto2 allows: two fields with one JSON name.
func (b *builder) checkDistinct(info *messageInfo) {
	owners := map[string]*fieldInfo{}
	for _, f := range info.fields {
		if other := owners[f.names[0]]; other != nil {
			b.report.Errorf(f.at, "%s and %s are both %q in JSON; give one a json_name", other.Name(), f.Name(), f.names[0])
		}
		owners[f.names[0]] = f
	}
	slices.Sort(info.banned)
	info.banned = slices.DeleteFunc(slices.Compact(info.banned), func(name string) bool { return owners[name] != nil })
}
