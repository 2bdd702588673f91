package marker

import (
	"encoding/json"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/crdgen/openapi"
)

// IsGoReference reports whether the value is `ref(Name)`, as in Kubernetes' own files.
func (m Marker) IsGoReference() bool {
	return m.Written == "+default" && strings.HasPrefix(m.Raw, "ref(")
}

// JSON returns the marker's value as a value of s. It takes JSON, bare words, and
// controller-gen's `{a,b}` and `a;b` for a list.
func (m Marker) JSON(s *openapi.Schema) (openapi.Literal, error) {
	if s.Type == openapi.String {
		return openapi.Text(m.Text), nil
	}
	source := m.Raw
	isBracketed := strings.HasPrefix(source, "{") || strings.HasPrefix(source, "[")
	if s.Type == openapi.Array && !isBracketed {
		source = "[" + strings.ReplaceAll(source, ";", ", ") + "]"
	}
	errSyntax := errors.New(`write it as JSON, such as 3, true, "30s", ["a"] or {"name": "a"}`)
	var document yaml.Node
	if yaml.Unmarshal([]byte(source), &document) != nil || len(document.Content) == 0 {
		return "", errSyntax
	}
	fitTo(s, document.Content[0])
	var value any
	if document.Decode(&value) != nil || value == nil {
		return "", errSyntax
	}
	text, err := json.Marshal(value)
	if err != nil {
		return "", errSyntax
	}
	return openapi.Literal(text), nil
}

// fitTo settles by the schema what the text leaves open: whether braces hold a
// list, and whether a bare word is a string. The schema may be nil.
func fitTo(s *openapi.Schema, node *yaml.Node) {
	if s == nil {
		return
	}
	if s.Type == openapi.Array && node.Kind == yaml.MappingNode {
		// YAML has read `{a, b}` as a map whose values are all null.
		var items []*yaml.Node
		for i := 0; i < len(node.Content); i += 2 {
			if node.Content[i+1].Tag != "!!null" {
				return
			}
			items = append(items, node.Content[i])
		}
		*node = yaml.Node{Kind: yaml.SequenceNode, Content: items}
	}
	switch node.Kind {
	case yaml.ScalarNode:
		if s.Type == openapi.String {
			node.Tag = "!!str"
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			fitTo(s.Items, item)
		}
	case yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			key.Tag = "!!str"
			fitTo(s.Element(), node.Content[i+1])
			fitTo(s.Properties[key.Value], node.Content[i+1])
		}
	}
}
