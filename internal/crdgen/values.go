package crdgen

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// packageSpec is the part of a Package's spec that describes its values.
type packageSpec struct {
	ValuesSchema struct {
		OpenAPIv3 *openapi.Schema `yaml:"openAPIv3"`
	} `yaml:"valuesSchema"`
}

// ValuesSchema prints a Package's valuesSchema for the named message of the
// files. Templates read values as they are written and not through protobuf, so
// each has one JSON type, and an unknown key is an error.
func ValuesSchema(files []protoreflect.FileDescriptor, name string, options Options, report *diag.Report) ([]byte, error) {
	message, err := findMessage(files, name)
	if err != nil {
		return nil, err
	}
	b := newBuilder(options, report)
	b.dialect = scalar.Plain
	var spec packageSpec
	spec.ValuesSchema.OpenAPIv3 = b.message(message, fieldPath{})
	spec.ValuesSchema.OpenAPIv3.Description = b.describe(message)
	if err := report.Err(); err != nil {
		return nil, err
	}
	fitSlots(spec.ValuesSchema.OpenAPIv3, message)
	return encodeYAML(spec)
}

// findMessage takes a full name, or the end of one where that is unambiguous.
func findMessage(files []protoreflect.FileDescriptor, name string) (protoreflect.MessageDescriptor, error) {
	var match protoreflect.MessageDescriptor
	var matches, known, paths []string
	for _, file := range files {
		paths = append(paths, file.Path())
		for _, message := range annotation.Messages(file.Messages()) {
			full := string(message.FullName())
			if full == strings.TrimPrefix(name, ".") {
				return message, nil
			}
			if strings.HasSuffix(full, "."+name) {
				match = message
				matches = append(matches, full)
			}
			known = append(known, full, string(message.Name()))
		}
	}
	switch len(matches) {
	case 1:
		return match, nil
	case 0:
		return nil, fmt.Errorf("%s: no message is named %q%s", strings.Join(paths, ", "), name, suggest.Hint(name, known))
	default:
		return nil, fmt.Errorf("%s: the name %q is ambiguous; write one of %s", strings.Join(paths, ", "), name, strings.Join(matches, ", "))
	}
}
