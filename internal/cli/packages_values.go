package cli

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// shownValue is one leaf of a package's values schema.
type shownValue struct {
	// Key is a dotted path, with [] for the items of a list and * for any key of a map.
	Key         string          `json:"key"`
	Type        string          `json:"type,omitempty"`
	Required    bool            `json:"required,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Description string          `json:"description,omitempty"`
}

// describedValue is the part of a schema that is shown. A field of an
// unexpected type is passed over, since published schemas are loose.
type describedValue struct {
	Type                 string
	Description          string
	Default              json.RawMessage
	Required             []string
	Properties           map[string]describedValue
	Items                *describedValue
	AdditionalProperties *describedValue
}

func valuesOf(schema kappctrl.ValuesSchema) []shownValue {
	var root describedValue
	if schema.OpenAPIv3 != nil {
		_ = json.Unmarshal(schema.OpenAPIv3.Raw, &root)
	}
	return root.appendChildren([]shownValue{}, "")
}

func (v describedValue) appendChildren(values []shownValue, key string) []shownValue {
	for _, name := range slices.Sorted(maps.Keys(v.Properties)) {
		child := v.Properties[name]
		childKey := strings.TrimPrefix(key+"."+name, ".")
		if len(child.Properties) == 0 {
			values = append(values, shownValue{
				Key:         childKey,
				Type:        child.Type,
				Required:    slices.Contains(v.Required, name),
				Default:     child.Default,
				Description: child.Description,
			})
		}
		values = child.appendChildren(values, childKey)
	}
	if v.Items != nil {
		values = v.Items.appendChildren(values, key+"[]")
	}
	if v.AdditionalProperties != nil {
		values = v.AdditionalProperties.appendChildren(values, key+".*")
	}
	return values
}

func (v shownValue) shortDefault() string {
	const width = 30
	if text := []rune(string(v.Default)); len(text) > width {
		return string(text[:width-3]) + "..."
	}
	if len(v.Default) == 0 && v.Required {
		return "(required)"
	}
	return string(v.Default)
}
