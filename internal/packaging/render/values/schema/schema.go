// Package schema checks values against a package's valuesSchema. A finding
// says where a value came from and what was expected, and never holds the value.
package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"berth.dev/berth/internal/packaging/render/values"
)

const location = "file:///valuesSchema"

// Schema is a compiled OpenAPI v3 schema object.
type Schema struct {
	compiled *jsonschema.Schema
	root     any
}

// Compile reads a schema, given as JSON. It fetches no $ref.
func Compile(openAPI []byte) (*Schema, error) {
	root, err := jsonschema.UnmarshalJSON(bytes.NewReader(openAPI))
	if err != nil {
		return nil, err
	}
	toJSONSchema(root, true)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, root); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return nil, fmt.Errorf("%s is not valid in a schema", values.Path(firstLeaf(cause).InstanceLocation))
		}
	}
	return &Schema{compiled, root}, err
}

func firstLeaf(fault *jsonschema.ValidationError) *jsonschema.ValidationError {
	for len(fault.Causes) > 0 {
		fault = fault.Causes[0]
	}
	return fault
}

// Finding is one way in which values do not fit.
type Finding struct {
	Message string
	// Advisory marks a key that the schema does not list, but does not forbid either.
	Advisory bool
}

// Check merges settings, later winning, and returns what does not fit, by path.
func (s *Schema) Check(settings []values.Setting) []Finding {
	resolved := values.Resolve(settings)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(instanceOf(resolved)))
	if !ok {
		return nil
	}
	var findings []Finding
	for _, fault := range s.faults(invalid) {
		message := cmp.Or(fault.path.String(), "the values") + ": " + fault.expected + origin(resolved, fault.path)
		findings = append(findings, Finding{message, fault.advisory})
	}
	slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Message, b.Message) })
	return slices.Compact(findings)
}

// instanceOf leaves out nulls, by which Helm and protobuf both mean "not set".
func instanceOf(resolved []values.Resolved) map[string]any {
	root := map[string]any{}
	for _, setting := range resolved {
		node := root
		last := len(setting.Path) - 1
		for _, key := range setting.Path[:last] {
			if node[key] == nil {
				node[key] = map[string]any{}
			}
			node = node[key].(map[string]any)
		}
		node[setting.Path[last]], _ = jsonschema.UnmarshalJSON(bytes.NewReader(setting.Value))
	}
	dropNulls(root)
	return root
}

func dropNulls(parsed any) {
	switch node := parsed.(type) {
	case map[string]any:
		for key, value := range node {
			dropNulls(value)
			if value == nil {
				delete(node, key)
			}
		}
	case []any:
		for _, item := range node {
			dropNulls(item)
		}
	}
}

// origin names the file that set the value at path, a list around it, or a key below it.
func origin(resolved []values.Resolved, path values.Path) string {
	for _, setting := range resolved {
		shared := min(len(path), len(setting.Path))
		if shared > 0 && slices.Equal(path[:shared], setting.Path[:shared]) {
			return " (from " + setting.Position() + ")"
		}
	}
	return ""
}
