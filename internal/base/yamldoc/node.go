package yamldoc

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Type is a node's type, by its name in JSON Schema.
type Type string

// The types of node.
const (
	Null    Type = "null"
	Boolean Type = "boolean"
	Integer Type = "integer"
	Number  Type = "number"
	String  Type = "string"
	Array   Type = "array"
	Object  Type = "object"
)

// Kubernetes, Helm and ytt all read YAML 1.1, which has these booleans.
var booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
	"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
}

// TypeOf returns the type that YAML 1.1 gives a node.
func TypeOf(node *yaml.Node) Type {
	node = Resolve(node)
	switch node.Kind {
	case yaml.MappingNode:
		return Object
	case yaml.SequenceNode:
		return Array
	}
	_, isBooleanWord := booleans[node.Value]
	isPlain := node.Style == 0
	if isBooleanWord && (isPlain || node.ShortTag() == "!!bool") {
		return Boolean
	}
	switch node.ShortTag() {
	case "!!null":
		return Null
	case "!!int":
		return Integer
	case "!!float":
		return Number
	}
	return String
}

// IsNull reports whether a node is null.
func IsNull(node *yaml.Node) bool { return TypeOf(node) == Null }

// Resolve returns the node that an alias stands for, and any other node itself.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Field is one entry of a map.
type Field struct {
	// Name is the key as JSON spells it: an unquoted `on` is "true".
	Name       string
	Key, Value *yaml.Node
}

// Fields returns a map's entries in order, with aliases resolved and `<<`
// merged. Of two with one name, the later value wins.
func Fields(node *yaml.Node) []Field {
	// Lookup returns nil for what is missing, and that has no fields.
	if node == nil {
		return nil
	}
	node = Resolve(node)
	if node.Kind != yaml.MappingNode {
		return nil
	}
	fields := make([]Field, 0, len(node.Content)/2)
	index := make(map[string]int, len(node.Content)/2)
	add := func(field Field, replace bool) {
		at, seen := index[field.Name]
		if !seen {
			index[field.Name] = len(fields)
			fields = append(fields, field)
		} else if replace {
			fields[at] = field
		}
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := Resolve(node.Content[i])
		value := Resolve(node.Content[i+1])
		if key.ShortTag() != "!!merge" {
			add(Field{Name: keyName(key), Key: key, Value: value}, true)
			continue
		}
		// A merged entry never replaces one that the map already has.
		for _, source := range mergeSources(value) {
			for _, field := range Fields(source) {
				add(field, false)
			}
		}
	}
	return fields
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

func keyName(key *yaml.Node) string {
	switch TypeOf(key) {
	case Boolean:
		return strconv.FormatBool(booleans[key.Value])
	case Null:
		return "null"
	default:
		return key.Value
	}
}

// Lookup returns the value at a path of keys, or nil.
func Lookup(node *yaml.Node, path ...string) *yaml.Node {
	for _, name := range path {
		var next *yaml.Node
		for _, field := range Fields(node) {
			if field.Name == name {
				next = field.Value
			}
		}
		if next == nil {
			return nil
		}
		node = next
	}
	return node
}

// Scalar returns the text of the scalar at a path of keys, or "".
func Scalar(node *yaml.Node, path ...string) string {
	found := Lookup(node, path...)
	if found == nil || IsNull(found) {
		return ""
	}
	return found.Value
}
