package objects

import (
	"cmp"
	"errors"
	"fmt"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen/diag"
)

// checkRules reports each buf.validate rule that the object's message breaks.
func (w *walker) checkRules(top *place, message *dynamicpb.Message) {
	applies := func(holder protoreflect.Message, descriptor protoreflect.Descriptor) bool {
		field, isField := descriptor.(protoreflect.FieldDescriptor)
		if !isField || holder.Has(field) {
			return true
		}
		return !mayBeAbsent(field, holder == protoreflect.Message(message))
	}
	err := w.rules.Validate(message, protovalidate.WithFilter(protovalidate.FilterFunc(applies)))
	if err == nil {
		return
	}
	if broken, ok := errors.AsType[*protovalidate.ValidationError](err); ok {
		for _, violation := range broken.Violations {
			w.reportViolation(top, message.Descriptor(), violation.Proto)
		}
		return
	}
	if _, ok := errors.AsType[*protovalidate.CompilationError](err); ok {
		w.report.Errorf(diag.At(message.Descriptor()), "protovalidate cannot read a rule of %s or of a message in it: %v", message.Descriptor().Name(), err)
		return
	}
	// CEL's own errors may quote the value that they failed on.
	text, _ := yamldoc.JSON(top.node)
	w.fail(top, "a buf.validate rule could not be evaluated: %v", mask.Masker{Secrets: [][]byte{text}}.Error(err))
}

func (w *walker) reportViolation(top *place, root protoreflect.MessageDescriptor, violation *validate.Violation) {
	text := cmp.Or(violation.GetMessage(), "the value breaks a rule")
	if violation.GetForKey() {
		text = "the key: " + text
	}
	if id := violation.GetRuleId(); id != "" {
		text += " [" + id + "]"
	}
	w.fail(locate(top, root, violation.GetField()), "%s", text)
}

// locate follows a violation's path through the document. For a field that is
// absent, it returns the place of the object that lacks it.
func locate(at *place, message protoreflect.MessageDescriptor, path *validate.FieldPath) *place {
	descend := func(id, step string) {
		if child := at.children[id]; child != nil {
			at = child
		} else {
			at = at.beside(at.node, step)
		}
	}
	for _, element := range path.GetElements() {
		var field protoreflect.FieldDescriptor
		if message != nil {
			field = message.Fields().ByNumber(protoreflect.FieldNumber(element.GetFieldNumber()))
		}
		// A oneof has a name and no number.
		if field == nil {
			return at.beside(at.node, "."+element.GetFieldName())
		}
		descend(string(field.FullName()), "."+element.GetFieldName())
		if key, isElement := subscriptOf(element); isElement {
			descend(key, "["+key+"]")
		}
		message = field.Message()
		if field.IsMap() {
			message = field.MapValue().Message()
		}
	}
	return at
}

// subscriptOf returns the index or the key with which a step enters a list or a map.
func subscriptOf(element *validate.FieldPathElement) (string, bool) {
	step := element.ProtoReflect()
	subscript := step.WhichOneof(step.Descriptor().Oneofs().ByName("subscript"))
	if subscript == nil {
		return "", false
	}
	return fmt.Sprint(step.Get(subscript).Interface()), true
}
