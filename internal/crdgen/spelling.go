package crdgen

import (
	"strings"
	"unicode"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/kubetypes"
)

// nameOf returns the name of a field's property.
func (b *builder) nameOf(field protoreflect.FieldDescriptor) string {
	if name, ok := kubetypes.NameOf(field); ok && !b.options.ProtojsonKubernetesTypes {
		return name
	}
	if b.options.JSONNames {
		return field.JSONName()
	}
	return string(field.Name())
}

// reservedNames returns the properties that a message's retired fields had.
func (b *builder) reservedNames(message protoreflect.MessageDescriptor) []string {
	var names []string
	for i := range message.ReservedNames().Len() {
		name := string(message.ReservedNames().Get(i))
		if b.options.JSONNames {
			name = JSONName(name)
		}
		names = append(names, name)
	}
	return names
}

// JSONName returns the JSON name that protobuf derives from a field's name.
func JSONName(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = string(unicode.ToUpper(rune(word[0]))) + word[1:]
		}
	}
	return strings.Join(words, "")
}
