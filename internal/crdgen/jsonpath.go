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
	"berth.dev/berth/internal/crdgen/leaf"
)

var (
	// pathStep is `.name`, `['name']`, or a subscript: `[0]`, `[*]`, `[?(@.a=="b")]`.
	pathStep     = regexp.MustCompile(`^(?:\.((?:[^.\[\\]|\\.)+)|\['([^']*)'\]|\[(?:[^\]"']|"[^"]*"|'[^']*')*\])`)
	filterField  = regexp.MustCompile(`@(\.\w+)+`)
	metadataKeys = strings.Fields(`name generateName namespace uid resourceVersion generation creationTimestamp deletionTimestamp
		deletionGracePeriodSeconds labels annotations ownerReferences finalizers managedFields selfLink`)
)

// cursor follows a JSONPath through descriptors and not through the schema, so
// that it sees below a cut and inside a schemaless CRD.
type cursor struct {
	*builder
	// message has the fields that the next step may name. It is nil at a leaf.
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
func (c *cursor) follow(path string) (string, error) {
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
		if rest = rest[len(step[0]):]; err == nil && len(c.fields) == 0 && step[1] == "metadata" {
			err = checkMetadataPath(rest)
		}
		if err != nil {
			return path, err
		}
		spelt.WriteString(text)
	}
	return spelt.String(), nil
}

func (c *cursor) step(text, name string) (string, error) {
	switch {
	case c.atCollection:
		return c.pick(text, name)
	case name == "*" || len(c.fields) == 0 && IsEnvelope(name) || c.atOpaqueValue():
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
		return "", errors.New(noSuchField(c.message, name, protoNames(c.message)))
	}
	if annotation.OfField(field).ClientOnly {
		return "", fmt.Errorf("%s is client-only, so the server never has it", name)
	}
	c.fields = append(c.fields, field)
	c.message, c.atCollection = messageOf(elementOf(field)), field.IsList() || field.IsMap()
	return strings.Replace(text, name, c.nameOf(field), 1), nil
}

// pick takes a step into a list or map, and follows the paths in its filter.
func (c *cursor) pick(text, name string) (string, error) {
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

func (c *cursor) atOpaqueValue() bool {
	if len(c.fields) == 0 {
		return false
	}
	switch leaf.TypeName(elementOf(c.fields[len(c.fields)-1])) {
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
