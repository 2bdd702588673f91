package bufrules

import (
	"errors"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/crdgen/annotation"
)

// Library knows the predefined rules that a set of files declares, and asks
// protovalidate what the rules make of a zero.
type Library struct {
	predefined protoregistry.Types
	files      map[string]bool
	// validator is made on first use, since that takes some milliseconds.
	validator protovalidate.Validator
}

// Resolve returns a field's rules with the predefined ones parsed. Rules may be nil.
func (l *Library) Resolve(field protoreflect.FieldDescriptor, rules *validate.FieldRules) *validate.FieldRules {
	if rules == nil {
		return nil
	}
	l.register(field.ParentFile())
	resolved := &validate.FieldRules{}
	wire, err := proto.Marshal(rules)
	if err != nil || (proto.UnmarshalOptions{Resolver: &l.predefined}).Unmarshal(wire, resolved) != nil {
		// The predefined rules stay unknown, and are reported as such.
		return rules
	}
	return resolved
}

// register adds the predefined rules of a file and of all that it imports.
func (l *Library) register(file protoreflect.FileDescriptor) {
	if l.files[file.Path()] {
		return
	}
	if l.files == nil {
		l.files = map[string]bool{}
	}
	l.files[file.Path()] = true
	l.registerExtensions(file.Extensions())
	for _, message := range annotation.Messages(file.Messages()) {
		l.registerExtensions(message.Extensions())
	}
	for i := range file.Imports().Len() {
		l.register(file.Imports().Get(i))
	}
}

func (l *Library) registerExtensions(extensions protoreflect.ExtensionDescriptors) {
	for i := range extensions.Len() {
		extension := extensions.Get(i)
		if extension.ContainingMessage().FullName().Parent() == "buf.validate" {
			// The compiler has already refused two extensions with one number.
			_ = l.predefined.RegisterExtension(dynamicpb.NewExtensionType(extension))
		}
	}
}

// RefusesZero reports whether a field breaks its rules when it is left out.
// protovalidate checks an absent field without presence as its zero value.
func (l *Library) RefusesZero(field protoreflect.FieldDescriptor) bool {
	if l.validator == nil {
		validator, err := protovalidate.New(protovalidate.WithExtensionTypeResolver(&l.predefined), protovalidate.WithAllowUnknownFields())
		if err != nil {
			return false
		}
		l.validator = validator
	}
	onlyField := protovalidate.FilterFunc(func(_ protoreflect.Message, d protoreflect.Descriptor) bool { return d == field })
	err := l.validator.Validate(dynamicpb.NewMessage(field.ContainingMessage()), protovalidate.WithFilter(onlyField))
	// Any other error is a rule that does not compile, which gets its own warning.
	refusal, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		return false
	}
	for _, violation := range refusal.Violations {
		if violation.FieldDescriptor == field {
			return true
		}
	}
	return false
}
