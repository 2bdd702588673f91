package crdgen

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/crdgen/scalar"
)

var (
	// pathStep is `.name`, `['name']`, or a subscript: `[0]`, `[*]`, `[?(@.a=="b")]`.
	pathStep     = regexp.MustCompile(`^(?:\.((?:[^.\[\\]|\\.)+)|\['([^']*)'\]|\[(?:[^\]"']|"[^"]*"|'[^']*')*\])`)
	filterField  = regexp.MustCompile(`@(\.\w+)+`)
	metadataKeys = strings.Fields(`name generateName namespace uid resourceVersion generation creationTimestamp deletionTimestamp
		deletionGracePeriodSeconds labels annotations ownerReferences finalizers managedFields selfLink`)
)

// jsonPathCursor follows a JSONPath through descriptors and not through the schema, so
// that it sees below a cut and inside a schemaless CRD.
type jsonPathCursor struct {
	*builder
	// message has the fields that the next step may name. It is nil at a scalar.
	message protoreflect.MessageDescriptor
	// fields are those passed so far.
	fields []protoreflect.FieldDescriptor
	// atCollection says that the next step must pick from a list or map.
	atCollection bool
	// unchecked says that the path has left what the descriptors describe.
	unchecked bool
}

// follow returns the path as the schema spells it. With json-names, a path may
// still be written in proto names, so that one proto file serves both settings.
func (c *jsonPathCursor) follow(path string) (string, error) {
	var spelt strings.Builder
	for rest := path; rest != ""; {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil && !strings.HasPrefix(rest, "..") {
			return path, fmt.Errorf("%q is not JSONPath", rest)
		}
		if step == nil || c.unchecked {
			c.unchecked = true
			return spelt.String() + rest, nil
		}
		text, err := c.step(step[0], step[1]+step[2])
		rest = rest[len(step[0]):]
		entersMetadata := len(c.fields) == 0 && step[1] == "metadata"
		if err == nil && entersMetadata {
			err = checkMetadataPath(rest)
		}
		if err != nil {
			return path, err
		}
		spelt.WriteString(text)
	}
	return spelt.String(), nil
}

// step moves over one part of a path, and returns it as the schema spells it.
// The name is empty for a subscript.
func (c *jsonPathCursor) step(text, name string) (string, error) {
	entersEnvelope := len(c.fields) == 0 && IsEnvelope(name)
	switch {
	case c.atCollection:
		return c.pick(text, name)
	case name == "*" || entersEnvelope || c.atOpaqueValue():
		c.unchecked = true
		return text, nil
	case name == "":
		return "", fmt.Errorf("%s follows a value that is not a list", text)
	}
	field := c.findField(c.message, name)
	if field == nil && c.message != nil && slices.Contains(c.reservedNames(c.message), name) {
		c.unchecked = true
		return text, nil
	}
	if field == nil {
		return "", errors.New(c.noSuchField(c.message, name))
	}
	if annotation.OfField(field).ClientOnly {
		return "", fmt.Errorf("%s is client-only, so the server never has it", name)
	}
	if c.isInline(field) {
		c.message = field.Message()
		return "", nil
	}
	c.fields = append(c.fields, field)
	c.message = c.messageOf(field)
	c.atCollection = field.IsList() || field.IsMap()
	return strings.Replace(text, name, c.nameOf(field), 1), nil
}

// pick takes a step into a list or map, and follows the paths in its filter.
func (c *jsonPathCursor) pick(text, name string) (string, error) {
	if last := c.fields[len(c.fields)-1]; last.IsList() && name != "" && name != "*" {
		return "", fmt.Errorf("%s is a list, so write [0] or [*] after it", c.nameOf(last))
	}
	c.atCollection = false
	var failure error
	text = filterField.ReplaceAllStringFunc(text, func(reference string) string {
		inner := *c
		inner.fields = slices.Clip(c.fields)
		spelt, err := inner.follow(reference[1:])
		failure = errors.Join(failure, err)
		return "@" + spelt
	})
	return text, failure
}

// atOpaqueValue reports whether the last field may hold any JSON.
func (c *jsonPathCursor) atOpaqueValue() bool {
	if len(c.fields) == 0 {
		return false
	}
	last := c.fields[len(c.fields)-1]
	switch c.formOf(last) {
	case kubetypes.RawObject, kubetypes.RawValue, kubetypes.StringList:
		return true
	}
	switch scalar.TypeName(elementOf(last)) {
	case "google.protobuf.Struct", "google.protobuf.Value", "google.protobuf.ListValue", "google.protobuf.Any":
		return true
	default:
		return false
	}
}

func checkMetadataPath(rest string) error {
	if step := pathStep.FindStringSubmatch(rest); step != nil && step[1] != "" && !slices.Contains(metadataKeys, step[1]) {
		return fmt.Errorf("metadata has no field %q%s", step[1], suggest.Hint(step[1], metadataKeys))
	}
	return nil
}
