// Package annotation reads the options that berth understands from descriptors.
package annotation

import (
	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"berth.dev/berth/internal/crdgen/diag"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// Root is a message that carries the k8s_crd option.
type Root struct {
	Message protoreflect.MessageDescriptor
	CRD     *crdpb.K8SCRD
}

// Roots returns a file's annotated messages, nested ones too, in source order.
func Roots(file protoreflect.FileDescriptor) []Root {
	var roots []Root
	for _, message := range Messages(file.Messages()) {
		if options := reread(message, &descriptorpb.MessageOptions{}); proto.HasExtension(options, crdpb.E_K8SCrd) {
			roots = append(roots, Root{message, proto.GetExtension(options, crdpb.E_K8SCrd).(*crdpb.K8SCRD)})
		}
	}
	return roots
}

// Messages returns the messages and those nested in them, without map entries.
func Messages(messages protoreflect.MessageDescriptors) []protoreflect.MessageDescriptor {
	var all []protoreflect.MessageDescriptor
	for i := range messages.Len() {
		if message := messages.Get(i); !message.IsMapEntry() {
			all = append(append(all, message), Messages(message.Messages())...)
		}
	}
	return all
}

// Version returns the name of the resource's API version.
func (r Root) Version() string {
	if version := r.CRD.GetVersion(); version != "" {
		return version
	}
	return "v1"
}

// At returns where a field of the k8s_crd option is set, or one item of it.
func (r Root) At(field protoreflect.Name, index ...int) diag.Position {
	path := []int32{messageOptions, int32(crdpb.E_K8SCrd.TypeDescriptor().Number())}
	if field != "" {
		path = append(path, int32(r.CRD.ProtoReflect().Descriptor().Fields().ByName(field).Number()))
	}
	for _, i := range index {
		path = append(path, int32(i))
	}
	return diag.At(r.Message, path...)
}

// The numbers of the `options` fields in descriptor.proto.
const (
	messageOptions = 7
	fieldOptions   = 8
)

// Field is what a field's options say.
type Field struct {
	ClientOnly bool
	Patch      *crdpb.K8SPatch
	Topology   crdpb.K8STopology
	Rules      *validate.FieldRules
	Behaviors  []annotations.FieldBehavior
	// DefaultText is the option k8s_default, or nil.
	DefaultText *string
}

// OfField reads a field's options.
func OfField(field protoreflect.FieldDescriptor) Field {
	options := reread(field, &descriptorpb.FieldOptions{})
	var defaultText *string
	if proto.HasExtension(options, crdpb.E_K8SDefault) {
		defaultText = new(proto.GetExtension(options, crdpb.E_K8SDefault).(string))
	}
	return Field{
		DefaultText: defaultText,
		ClientOnly:  proto.GetExtension(options, crdpb.E_Schema) == crdpb.SchemaSide_SS_CLIENT,
		Patch:       proto.GetExtension(options, crdpb.E_K8SPatch).(*crdpb.K8SPatch),
		Topology:    proto.GetExtension(options, crdpb.E_K8STopology).(crdpb.K8STopology),
		Rules:       proto.GetExtension(options, validate.E_Field).(*validate.FieldRules),
		Behaviors:   proto.GetExtension(options, annotations.E_FieldBehavior).([]annotations.FieldBehavior),
	}
}

// AtOption returns where a field sets an option.
func AtOption(field protoreflect.FieldDescriptor, option protoreflect.ExtensionType) diag.Position {
	return diag.At(field, fieldOptions, int32(option.TypeDescriptor().Number()))
}

// AtMessageOption returns where a message sets an option.
func AtMessageOption(message protoreflect.MessageDescriptor, option protoreflect.ExtensionType) diag.Position {
	return diag.At(message, messageOptions, int32(option.TypeDescriptor().Number()))
}

// MessageRules returns a message's buf.validate rules, or nil.
func MessageRules(message protoreflect.MessageDescriptor) *validate.MessageRules {
	return proto.GetExtension(reread(message, &descriptorpb.MessageOptions{}), validate.E_Message).(*validate.MessageRules)
}

// PredefinedRules returns the CEL that an extension of buf.validate's rules stands for, or nil.
func PredefinedRules(rule protoreflect.FieldDescriptor) *validate.PredefinedRules {
	return proto.GetExtension(reread(rule, &descriptorpb.FieldOptions{}), validate.E_Predefined).(*validate.PredefinedRules)
}

// OneofRequired reports whether buf.validate demands that a member is set.
func OneofRequired(oneof protoreflect.OneofDescriptor) bool {
	return proto.GetExtension(reread(oneof, &descriptorpb.OneofOptions{}), validate.E_Oneof).(*validate.OneofRules).GetRequired()
}

// reread passes d's options through the wire format. Extensions then match by
// number, whichever copy of their file the user compiled against. Options that
// do not parse belong to another extension with the same number.
func reread(d protoreflect.Descriptor, options proto.Message) proto.Message {
	wire, err := proto.MarshalOptions{AllowPartial: true}.Marshal(d.Options())
	if err != nil || (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(wire, options) != nil {
		proto.Reset(options)
	}
	return options
}
