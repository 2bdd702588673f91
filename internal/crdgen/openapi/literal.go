package openapi

import (
	"encoding/json"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Literal is the JSON text of a value. The empty Literal is no value.
type Literal string

// The literals that JSON spells as words.
const (
	Null  Literal = "null"
	True  Literal = "true"
	False Literal = "false"
)

// Text returns the literal of a string.
func Text(s string) Literal {
	text, _ := json.Marshal(s) // A string always encodes.
	return Literal(text)
}

// Float returns the literal of a finite number.
func Float(f float64) Literal {
	text, _ := json.Marshal(f) // A finite number always encodes.
	// YAML 1.1 reads an exponent with no point before it as a string.
	if mantissa, exponent, ok := strings.Cut(string(text), "e"); ok && !strings.Contains(mantissa, ".") {
		return Literal(mantissa + ".0e" + exponent)
	}
	return Literal(text)
}

// MarshalJSON implements json.Marshaler.
func (l Literal) MarshalJSON() ([]byte, error) { return []byte(l), nil }

// MarshalYAML implements yaml.Marshaler.
func (l Literal) MarshalYAML() (any, error) {
	if strings.HasPrefix(string(l), "{") || strings.HasPrefix(string(l), "[") {
		// JSON is YAML, and a node keeps its quotes.
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(l), &document); err != nil {
			return nil, err
		}
		return document.Content[0], nil
	}
	if !strings.HasPrefix(string(l), `"`) {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(l)}, nil
	}
	var text string
	err := json.Unmarshal([]byte(l), &text)
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}, err
}

// Prose is a user's text.
type Prose string

// MarshalYAML quotes text that the YAML library would print as a block which
// cannot be read back, such as one that starts with a tab.
func (p Prose) MarshalYAML() (any, error) {
	text := string(p)
	hasOuterSpace := strings.TrimSpace(text) != text
	hasUnicodeBreak := strings.ContainsAny(text, "\u0085\u2028\u2029")
	if hasOuterSpace || hasUnicodeBreak || text == "<<" {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}, nil
	}
	return string(p), nil
}

// Bool returns the literal of a boolean.
func Bool(b bool) Literal { return Literal(strconv.FormatBool(b)) }

// Additional is the schema of an object's other properties. With no Schema it forbids them.
type Additional struct{ Schema *Schema }

// MarshalJSON implements json.Marshaler.
func (a Additional) MarshalJSON() ([]byte, error) {
	if a.Schema == nil {
		return []byte(False), nil
	}
	return json.Marshal(a.Schema)
}

// MarshalYAML implements yaml.Marshaler.
func (a Additional) MarshalYAML() (any, error) {
	if a.Schema == nil {
		return false, nil
	}
	return a.Schema, nil
}
