package schema

import "slices"

// advisoryMark is set on an object that toJSONSchema closed of its own accord.
const advisoryMark = "x-berth-advisory"

// toJSONSchema rewrites what OpenAPI and Kubernetes add to JSON Schema draft 4.
// describesAll is false inside allOf and its kin, where a schema lists only some keys.
func toJSONSchema(parsed any, describesAll bool) {
	node, ok := parsed.(map[string]any)
	if !ok {
		return
	}
	if node["x-kubernetes-int-or-string"] == true && node["type"] == nil {
		node["type"] = []any{"integer", "string"}
	}
	if name, ok := node["type"].(string); ok && node["nullable"] == true {
		node["type"] = []any{name, "null"}
	}
	// Formats such as int32 and byte are hints, and no JSON Schema format is needed for values.
	delete(node, "format")
	dropRequiredWithDefaults(node)

	properties, _ := node["properties"].(map[string]any)
	speaksOfOtherKeys := hasAny(node, "additionalProperties", "x-kubernetes-preserve-unknown-fields", "allOf", "anyOf", "oneOf")
	// An unlisted key is most likely misspelt, so it gets a warning even though the schema allows it.
	if describesAll && len(properties) > 0 && !speaksOfOtherKeys {
		node["additionalProperties"] = false
		node[advisoryMark] = true
	}
	for _, key := range []string{"properties", "definitions"} {
		named, _ := node[key].(map[string]any)
		for _, child := range named {
			toJSONSchema(child, describesAll)
		}
	}
	toJSONSchema(node["items"], describesAll)
	toJSONSchema(node["additionalProperties"], describesAll)
	toJSONSchema(node["not"], false)
	for _, key := range []string{"allOf", "anyOf", "oneOf"} {
		branches, _ := node[key].([]any)
		for _, branch := range branches {
			toJSONSchema(branch, false)
		}
	}
}

func hasAny(node map[string]any, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return node[key] != nil })
}

// dropRequiredWithDefaults spares users a key that the package fills in.
func dropRequiredWithDefaults(node map[string]any) {
	required, isList := node["required"].([]any)
	properties, _ := node["properties"].(map[string]any)
	required = slices.DeleteFunc(required, func(name any) bool {
		key, _ := name.(string)
		property, _ := properties[key].(map[string]any)
		return property["default"] != nil
	})
	node["required"] = required
	if !isList || len(required) == 0 {
		delete(node, "required")
	}
}
