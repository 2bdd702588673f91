package helm

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"berth.dev/berth/internal/packaging/render/engine"
)

const schemaURL = "file:///values.schema.json"

// checkSchemas holds values to the values.schema.json of a chart and of its subcharts.
func checkSchemas(c *chart.Chart, values common.Values, out *engine.Output) error {
	var errs []error
	if c.Schema != nil {
		if err := checkSchema(c, values, out); err != nil {
			errs = append(errs, err)
		}
	}
	for _, dependency := range c.Dependencies() {
		if own, ok := values[dependency.Name()].(map[string]any); ok {
			errs = append(errs, checkSchemas(dependency, own, out))
		}
	}
	return errors.Join(errs...)
}

func checkSchema(c *chart.Chart, values common.Values, out *engine.Output) error {
	name := c.ChartFullPath() + "/values.schema.json"
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(c.Schema))
	if err != nil {
		return fmt.Errorf("%s is not valid JSON: %w", name, err)
	}
	schema, err := compile(parsed)
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		out.Warnings = append(out.Warnings, fmt.Sprintf("%s refers to %s, which a render does not fetch, so those values go unchecked; copy the definition into the file", name, outside.URL))
		dropOutsideReferences(parsed)
		schema, err = compile(parsed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if err := schema.Validate(values.AsMap()); err != nil {
		_, faults, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("the values do not meet %s:\n%s", name, faults)
	}
	return nil
}

func compile(parsed any) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // knows no scheme, so it loads nothing
	if err := compiler.AddResource(schemaURL, parsed); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

func dropOutsideReferences(parsed any) {
	switch node := parsed.(type) {
	case map[string]any:
		for key, value := range node {
			target, isText := value.(string)
			isReference := key == "$ref" || key == "$dynamicRef" || key == "$schema" && !strings.Contains(target, "//json-schema.org/")
			if isText && isReference && !strings.HasPrefix(target, "#") {
				delete(node, key)
			}
			dropOutsideReferences(value)
		}
	case []any:
		for _, item := range node {
			dropOutsideReferences(item)
		}
	}
}
