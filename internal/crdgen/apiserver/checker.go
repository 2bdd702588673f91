// Package apiserver runs the API server's own checks on a schema, so that a CRD
// never holds a CEL rule or a default that the server would refuse it for.
//
// Admit (admit.go) picks the variant of each rule that fits the server's budget.
// It uses estimate.go for the cost of one rule, nesting.go for how often the rule
// runs, and advice.go for the bound that would make it fit. CheckDefault is here.
package apiserver

import (
	"context"
	"encoding/json"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"

	"berth.dev/berth/internal/crdgen/openapi"
)

// Checker keeps its answers, since a message is used in many places of a CRD.
// The zero value is ready.
type Checker struct {
	// The keys are schemas as JSON.
	estimates map[string]estimate
	defaults  map[string]error
}

// CheckDefault reports why the server would refuse the default of s.
func (c *Checker) CheckDefault(s *openapi.Schema) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if _, ok := c.defaults[string(text)]; !ok {
		if c.defaults == nil {
			c.defaults = map[string]error{}
		}
		c.defaults[string(text)] = checkDefault(text)
	}
	return c.defaults[string(text)]
}

func checkDefault(schema []byte) error {
	structural, err := structuralOf(schema)
	if err != nil {
		return err
	}
	faults, err := defaulting.ValidateDefaults(context.Background(), nil, structural, false, true)
	if err != nil {
		return err
	}
	for _, fault := range faults {
		// A fault in the default of a field further in is that field's to report.
		if strings.HasPrefix(fault.Field, "default") {
			return fault
		}
	}
	return nil
}

// structuralOf reads a schema's JSON as the server does.
func structuralOf(schema []byte) (*structuralschema.Structural, error) {
	var external apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(schema, &external); err != nil {
		return nil, err
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil); err != nil {
		return nil, err
	}
	return structuralschema.NewStructural(&internal)
}
