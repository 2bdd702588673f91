package objects

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/kubetypes"
)

// findField returns the field that a key names, or nil, and the message that
// holds it. That is another message if Kubernetes embeds the field inline.
func (w *walker) findField(message protoreflect.Message, name string) (protoreflect.Message, protoreflect.FieldDescriptor) {
	descriptor := message.Descriptor()
	if strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") {
		return message, w.findExtension(descriptor, protoreflect.FullName(name[1:len(name)-1]))
	}
	if w.isKubernetes(descriptor) {
		return findManifestField(message, name)
	}
	if field := descriptor.Fields().ByJSONName(name); field != nil {
		return message, field
	}
	return message, descriptor.Fields().ByTextName(name)
}

func (w *walker) findExtension(message protoreflect.MessageDescriptor, name protoreflect.FullName) protoreflect.FieldDescriptor {
	extension, err := w.types.FindExtensionByName(name)
	if err != nil || extension.TypeDescriptor().ContainingMessage().FullName() != message.FullName() {
		return nil
	}
	return extension.TypeDescriptor()
}

// unknown reports a key that names no field, unless it is one that may pass.
func (w *walker) unknown(in *place, key *yaml.Node, message protoreflect.MessageDescriptor) {
	name := keyAsJSON(key)
	if name == crdgen.FakeMergeKey || isReserved(message, name) {
		return
	}
	if w.isKubernetes(message) && isTypeMeta(message, name) {
		return
	}
	at := in.beside(key, "."+key.Value)
	if name != key.Value {
		w.fail(at, "kubectl reads this key as %s; put it in quotes", name)
		return
	}
	w.fail(at, "%s has no such field%s", message.Name(), suggest.Hint(name, w.knownKeys(message)))
}

func isReserved(message protoreflect.MessageDescriptor, name string) bool {
	for i := range message.ReservedNames().Len() {
		reserved := string(message.ReservedNames().Get(i))
		if name == reserved || name == crdgen.JSONName(reserved) {
			return true
		}
	}
	return false
}

func (w *walker) knownKeys(message protoreflect.MessageDescriptor) []string {
	var known []string
	if w.isKubernetes(message) {
		for _, route := range manifestFields(message) {
			name, _ := kubetypes.NameOf(route[len(route)-1])
			known = append(known, name)
		}
		return known
	}
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		known = append(known, field.TextName(), field.JSONName())
	}
	return known
}

// parseKey reads a map's key. Several texts can give one key, such as "1" and "+01".
func parseKey(field protoreflect.FieldDescriptor, text string) (protoreflect.MapKey, bool) {
	switch field.Default().Interface().(type) {
	case bool:
		return protoreflect.ValueOfBool(text == "true").MapKey(), text == "true" || text == "false"
	case int32:
		number, err := strconv.ParseInt(text, 10, 32)
		return protoreflect.ValueOfInt32(int32(number)).MapKey(), err == nil
	case int64:
		number, err := strconv.ParseInt(text, 10, 64)
		return protoreflect.ValueOfInt64(number).MapKey(), err == nil
	case uint32:
		number, err := strconv.ParseUint(text, 10, 32)
		return protoreflect.ValueOfUint32(uint32(number)).MapKey(), err == nil
	case uint64:
		number, err := strconv.ParseUint(text, 10, 64)
		return protoreflect.ValueOfUint64(number).MapKey(), err == nil
	default:
		return protoreflect.ValueOfString(text).MapKey(), true
	}
}

// usage is the keys of one message so far.
type usage struct {
	// keys has the key of each field, and set that of each field or oneof that has a value.
	keys, set map[protoreflect.FullName]string
}

func newUsage() usage {
	return usage{keys: map[protoreflect.FullName]string{}, set: map[protoreflect.FullName]string{}}
}

// add records a key, and describes its conflict with an earlier one, if any.
func (u usage) add(field protoreflect.FieldDescriptor, key string, isSet bool) string {
	if earlier, ok := u.keys[field.FullName()]; ok {
		return fmt.Sprintf("%s is the same field; remove one", earlier)
	}
	u.keys[field.FullName()] = key
	if !isSet {
		return ""
	}
	u.set[field.FullName()] = key
	oneof := field.ContainingOneof()
	if oneof == nil {
		return ""
	}
	if earlier, ok := u.set[oneof.FullName()]; ok {
		return fmt.Sprintf("%s is set too, and the oneof %s takes one field; remove one", earlier, oneof.Name())
	}
	u.set[oneof.FullName()] = key
	return ""
}

// missing returns the fields that proto2 requires and that have no value.
func (u usage) missing(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var fields []protoreflect.FieldDescriptor
	for i := range message.RequiredNumbers().Len() {
		field := message.Fields().ByNumber(message.RequiredNumbers().Get(i))
		if _, isSet := u.set[field.FullName()]; !isSet {
			fields = append(fields, field)
		}
	}
	return fields
}
