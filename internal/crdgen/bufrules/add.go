package bufrules

import (
	"errors"
	"fmt"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// ErrTaken says that Add would replace a rule.
var ErrTaken = errors.New("there is such a rule already")

// Add adds a rule that was written elsewhere, such as `gte` to the group "int32".
// The values are in protobuf's text format.
func (r *Rules) Add(group, rule protoreflect.Name, values []string) error {
	existing := r.Group(group)
	_, isSet := existing.Peek(rule)
	// `gt` and `gte` are members of one oneof, as are `lt` and `lte`.
	if oneof := existing.message.Descriptor().Fields().ByName(rule).ContainingOneof(); oneof != nil {
		isSet = existing.Chosen(oneof.Name()) != ""
	}
	if isSet {
		return ErrTaken
	}
	merged := &validate.FieldRules{}
	proto.Merge(merged, r.source)
	for _, value := range values {
		added := &validate.FieldRules{}
		if prototext.Unmarshal(fmt.Appendf(nil, "%s {%s: %s}", group, rule, value), added) != nil {
			return fmt.Errorf("%s is no %s; write one that the field can hold", value, group)
		}
		proto.Merge(merged, added)
	}
	r.source = merged
	return nil
}
