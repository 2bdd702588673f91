// Package openapi is the part of OpenAPI 3.0's schema object that Kubernetes uses.
//
// schema.go has the type and the ways to narrow it, literal.go prints values so
// that YAML keeps them, and size.go weighs a schema.
package openapi

import (
	"maps"
	"slices"
)

// The values of Schema.Type.
const (
	Object  = "object"
	Array   = "array"
	String  = "string"
	Integer = "integer"
	Number  = "number"
	Boolean = "boolean"
)

// Schema describes one JSON value.
type Schema struct {
	Description     Prose  `json:"description,omitempty" yaml:"description,omitempty"`
	Type            string `json:"type,omitempty" yaml:"type,omitempty"`
	Format          string `json:"format,omitempty" yaml:"format,omitempty"`
	Nullable        bool   `json:"nullable,omitempty" yaml:"nullable,omitempty"`
	IntOrString     bool   `json:"x-kubernetes-int-or-string,omitempty" yaml:"x-kubernetes-int-or-string,omitempty"`
	PreserveUnknown bool   `json:"x-kubernetes-preserve-unknown-fields,omitempty" yaml:"x-kubernetes-preserve-unknown-fields,omitempty"`

	EmbeddedResource bool    `json:"x-kubernetes-embedded-resource,omitempty" yaml:"x-kubernetes-embedded-resource,omitempty"`
	Default          Literal `json:"default,omitempty" yaml:"default,omitempty"`

	GroupVersionKinds []GroupVersionKind `json:"x-kubernetes-group-version-kind,omitempty" yaml:"x-kubernetes-group-version-kind,omitempty"`
	PatchMergeKey     string             `json:"x-kubernetes-patch-merge-key,omitempty" yaml:"x-kubernetes-patch-merge-key,omitempty"`
	PatchStrategy     string             `json:"x-kubernetes-patch-strategy,omitempty" yaml:"x-kubernetes-patch-strategy,omitempty"`
	ListType          string             `json:"x-kubernetes-list-type,omitempty" yaml:"x-kubernetes-list-type,omitempty"`
	ListMapKeys       []string           `json:"x-kubernetes-list-map-keys,omitempty" yaml:"x-kubernetes-list-map-keys,omitempty,flow"`
	MapType           string             `json:"x-kubernetes-map-type,omitempty" yaml:"x-kubernetes-map-type,omitempty"`
	Validations       []Validation       `json:"x-kubernetes-validations,omitempty" yaml:"x-kubernetes-validations,omitempty"`

	Enum             []Literal `json:"enum,omitempty" yaml:"enum,omitempty,flow"`
	Pattern          Prose     `json:"pattern,omitempty" yaml:"pattern,omitempty"`
	Minimum          Literal   `json:"minimum,omitempty" yaml:"minimum,omitempty"`
	ExclusiveMinimum bool      `json:"exclusiveMinimum,omitempty" yaml:"exclusiveMinimum,omitempty"`
	Maximum          Literal   `json:"maximum,omitempty" yaml:"maximum,omitempty"`
	ExclusiveMaximum bool      `json:"exclusiveMaximum,omitempty" yaml:"exclusiveMaximum,omitempty"`
	MultipleOf       Literal   `json:"multipleOf,omitempty" yaml:"multipleOf,omitempty"`
	MinLength        int64     `json:"minLength,omitempty" yaml:"minLength,omitempty"`
	MaxLength        *int64    `json:"maxLength,omitempty" yaml:"maxLength,omitempty"`
	MinItems         int64     `json:"minItems,omitempty" yaml:"minItems,omitempty"`
	MaxItems         *int64    `json:"maxItems,omitempty" yaml:"maxItems,omitempty"`
	UniqueItems      bool      `json:"uniqueItems,omitempty" yaml:"uniqueItems,omitempty"`
	MinProperties    int64     `json:"minProperties,omitempty" yaml:"minProperties,omitempty"`
	MaxProperties    *int64    `json:"maxProperties,omitempty" yaml:"maxProperties,omitempty"`
	Required         []string  `json:"required,omitempty" yaml:"required,omitempty,flow"`

	AllOf []*Schema `json:"allOf,omitempty" yaml:"allOf,omitempty"`
	AnyOf []*Schema `json:"anyOf,omitempty" yaml:"anyOf,omitempty"`
	OneOf []*Schema `json:"oneOf,omitempty" yaml:"oneOf,omitempty"`
	Not   *Schema   `json:"not,omitempty" yaml:"not,omitempty"`

	Items      *Schema            `json:"items,omitempty" yaml:"items,omitempty"`
	Additional *Additional        `json:"additionalProperties,omitempty" yaml:"additionalProperties,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty" yaml:"properties,omitempty"`
}

// GroupVersionKind ties a schema to the objects that it describes.
type GroupVersionKind struct {
	Group   string `json:"group" yaml:"group"`
	Version string `json:"version" yaml:"version"`
	Kind    string `json:"kind" yaml:"kind"`
}

// Validation is a CEL rule.
type Validation struct {
	Rule              string `json:"rule" yaml:"rule"`
	Message           string `json:"message,omitempty" yaml:"message,omitempty"`
	MessageExpression string `json:"messageExpression,omitempty" yaml:"messageExpression,omitempty"`
	Reason            string `json:"reason,omitempty" yaml:"reason,omitempty"`
	FieldPath         string `json:"fieldPath,omitempty" yaml:"fieldPath,omitempty"`
	OptionalOldSelf   bool   `json:"optionalOldSelf,omitempty" yaml:"optionalOldSelf,omitempty"`
}

// Set adds or replaces a property.
func (s *Schema) Set(name string, property *Schema) {
	if s.Properties == nil {
		s.Properties = map[string]*Schema{}
	}
	s.Properties[name] = property
}

// Require makes a property required.
func (s *Schema) Require(name string) {
	if !slices.Contains(s.Required, name) {
		s.Required = append(s.Required, name)
	}
}

// Element returns the schema of a list's items or a map's values, or nil.
func (s *Schema) Element() *Schema {
	if s.Additional != nil {
		return s.Additional.Schema
	}
	return s.Items
}

// HasType reports whether the value, or each element of it, has a type. The server's CEL sees no other.
func (s *Schema) HasType() bool {
	if element := s.Element(); element != nil {
		return element.HasType()
	}
	return s.Type != "" || s.IntOrString
}

// Copy returns a schema that can be edited and appended to. Children are shared.
func (s *Schema) Copy() *Schema {
	c := *s
	c.Properties = maps.Clone(c.Properties)
	c.Enum = slices.Clip(c.Enum)
	c.AllOf = slices.Clip(c.AllOf)
	c.Required = slices.Clip(c.Required)
	c.Validations = slices.Clip(c.Validations)
	return &c
}

// Match demands that a string matches pattern, besides any earlier one.
func (s *Schema) Match(pattern string) {
	if s.Pattern == "" {
		s.Pattern = Prose(pattern)
		return
	}
	s.AllOf = append(s.AllOf, &Schema{Pattern: Prose(pattern)})
}

// Forbid demands that the value does not fit other.
func (s *Schema) Forbid(other *Schema) {
	if s.Not == nil {
		s.Not = other
		return
	}
	s.AllOf = append(s.AllOf, &Schema{Not: other})
}

// Demand demands that the value fits other too, which has only a pattern, `not` and `anyOf`.
func (s *Schema) Demand(other *Schema) {
	if other.Pattern != "" {
		s.Match(string(other.Pattern))
	}
	if other.Not != nil {
		s.Forbid(other.Not)
	}
	if other.AnyOf != nil {
		s.Either(other.AnyOf...)
	}
}

// Smaller returns the tighter of two upper limits. The first may be nil, for none.
func Smaller(limit *int64, other int64) *int64 {
	if limit != nil && *limit < other {
		return limit
	}
	return &other
}

// Either demands that the value fits one of the choices, or more.
func (s *Schema) Either(choices ...*Schema) {
	switch {
	case len(choices) == 0:
		s.Forbid(&Schema{})
	case s.AnyOf == nil:
		s.AnyOf = choices
	default:
		s.AllOf = append(s.AllOf, &Schema{AnyOf: choices})
	}
}
