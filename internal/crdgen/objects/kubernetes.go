package objects

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen/kubetypes"
)

// goValue is one of Kubernetes' Go types. It reads its manifest form, and writes
// the wire format of its proto message.
type goValue interface{ Marshal() ([]byte, error) }

// manifestForms has the Go type that reads each form, and what the form is.
var manifestForms = map[kubetypes.Form]struct {
	new         func() goValue
	expectation string
}{
	kubetypes.Quantity:    {func() goValue { return new(resource.Quantity) }, "a quantity such as 500m or 1Gi"},
	kubetypes.IntOrString: {func() goValue { return new(intstr.IntOrString) }, "a 32-bit integer or a string"},
	kubetypes.Time:        {func() goValue { return new(metav1.Time) }, `a time such as "2030-01-02T15:04:05Z"`},
	kubetypes.MicroTime:   {func() goValue { return new(metav1.MicroTime) }, `a time such as "2030-01-02T15:04:05.000000Z"`},
	kubetypes.Duration:    {func() goValue { return new(metav1.Duration) }, `a duration such as "1h30m"`},
	kubetypes.RawObject:   {func() goValue { return new(runtime.RawExtension) }, "an object"},
	kubetypes.RawValue:    {func() goValue { return new(runtime.RawExtension) }, "a value that JSON can hold"},
	kubetypes.StringList:  {func() goValue { return new(metav1.Verbs) }, "a list of strings"},
}

// manifestValue reads a message that a manifest writes in a form of its own.
func (w *walker) manifestValue(at *place, descriptor protoreflect.MessageDescriptor, form kubetypes.Form) protoreflect.Value {
	value := manifestForms[form].new()
	text, err := yamldoc.JSON(at.node)
	if err != nil || !mayHaveForm(text, form) || json.Unmarshal(text, value) != nil {
		w.fail(at, "expected %s", manifestForms[form].expectation)
		return protoreflect.Value{}
	}
	message := dynamicpb.NewMessage(descriptor)
	// Rules see the fields that an operator would. A few raw types lay theirs out
	// otherwise than RawExtension does, and are only known to be present.
	wire, err := value.Marshal()
	if err != nil || proto.Unmarshal(wire, message) != nil {
		proto.Reset(message)
	}
	return protoreflect.ValueOfMessage(message)
}

// A Quantity is parsed exactly, at a cost that grows with its digits and its exponent.
const longestQuantity = 256

var hugeExponent = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}`)

// mayHaveForm rules out the JSON that the Go types take and should not.
func mayHaveForm(text []byte, form kubetypes.Form) bool {
	switch {
	case string(text) == "null":
		return form == kubetypes.RawValue
	case form == kubetypes.RawObject:
		return bytes.HasPrefix(text, []byte("{"))
	case form == kubetypes.Quantity:
		return len(text) <= longestQuantity && !hugeExponent.Match(text)
	default:
		return true
	}
}

// isKubernetes reports whether a message's keys are those of a Kubernetes manifest.
func (w *walker) isKubernetes(message protoreflect.MessageDescriptor) bool {
	if w.options.ProtojsonKubernetesTypes || message.Fields().Len() == 0 {
		return false
	}
	_, isOwn := kubetypes.NameOf(message.Fields().Get(0))
	return isOwn
}

// isTypeMeta knows the keys that an embedded resource has in JSON and not in its proto file.
func isTypeMeta(message protoreflect.MessageDescriptor, key string) bool {
	return message.Fields().ByName("metadata") != nil && (key == "apiVersion" || key == "kind")
}

// route leads through inline fields to a field that is a key in a manifest.
type route []protoreflect.FieldDescriptor

func manifestFields(message protoreflect.MessageDescriptor) []route {
	return appendRoutes(nil, nil, message)
}

func appendRoutes(routes []route, through route, message protoreflect.MessageDescriptor) []route {
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		extended := append(slices.Clip(through), field)
		switch {
		case !kubetypes.IsInline(field):
			routes = append(routes, extended)
		case !slices.Contains(through, field): // A stand-in for Kubernetes' file might hold itself.
			routes = appendRoutes(routes, extended, field.Message())
		}
	}
	return routes
}

func findManifestField(message protoreflect.Message, key string) (protoreflect.Message, protoreflect.FieldDescriptor) {
	for _, route := range manifestFields(message.Descriptor()) {
		field := route[len(route)-1]
		if name, _ := kubetypes.NameOf(field); name != key {
			continue
		}
		for _, inline := range route[:len(route)-1] {
			message = message.Mutable(inline).Message()
		}
		return message, field
	}
	return message, nil
}
