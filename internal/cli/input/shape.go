package input

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/base/yamldoc"
)

// ownSyntax says what the types that parse themselves expect.
var ownSyntax = map[reflect.Type]string{
	reflect.TypeFor[metav1.Duration]():      "a duration such as 30s or 10m",
	reflect.TypeFor[metav1.Time]():          "a time such as 2026-01-31T12:00:00Z",
	reflect.TypeFor[metav1.FieldsV1]():      "a map",
	reflect.TypeFor[runtime.RawExtension](): "a map",
	reflect.TypeFor[kappctrl.StepRef]():     "a step's name or index",
}

// checkShape holds a node to a Go type. JSON decoders can refuse an unknown
// field too, but know no line, and quote the value, which may be a Secret's.
func checkShape(node *yaml.Node, want reflect.Type, path string) error {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	have := yamldoc.TypeOf(node)
	if have == yamldoc.Null {
		return nil
	}
	if expected, ok := ownSyntax[want]; ok {
		data, err := yamldoc.JSON(node)
		if err == nil && (json.Unmarshal(data, reflect.New(want).Interface()) != nil || expected == "a map" && have != yamldoc.Object) {
			return faultAt(node, "%s: expected %s", path, expected)
		}
		return err
	}
	switch expected := typeFor(want); {
	case expected == yamldoc.String && have != yamldoc.String && node.Kind == yaml.ScalarNode:
		return faultAt(node, "%s: expected string, got %s; put the value in quotes", path, have)
	case expected != have:
		return faultAt(node, "%s: expected %s, got %s", path, expected, have)
	case want == reflect.TypeFor[[]byte]():
		if _, err := base64.StdEncoding.DecodeString(yamldoc.Resolve(node).Value); err != nil {
			return faultAt(node, "%s: not base64; encode it, or write the text under stringData", path)
		}
		return nil
	}
	return checkChildren(yamldoc.Resolve(node), want, path)
}

func typeFor(t reflect.Type) yamldoc.Type {
	switch kind := t.Kind(); {
	case kind == reflect.String || t == reflect.TypeFor[[]byte]():
		return yamldoc.String
	case kind == reflect.Struct || kind == reflect.Map:
		return yamldoc.Object
	case kind == reflect.Slice:
		return yamldoc.Array
	case kind == reflect.Bool:
		return yamldoc.Boolean
	}
	return yamldoc.Integer
}

func checkChildren(node *yaml.Node, want reflect.Type, path string) error {
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			if err := checkShape(item, want.Elem(), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	}
	for _, field := range yamldoc.Fields(node) {
		var inner reflect.Type
		if want.Kind() == reflect.Map {
			inner = want.Elem()
		} else if inner = fieldsOf(want)[field.Name]; inner == nil {
			known := slices.Collect(maps.Keys(fieldsOf(want)))
			return faultAt(field.Key, "unknown field %q in %s%s", field.Key.Value, cmp.Or(path, "the object"), suggest.Hint(field.Key.Value, known))
		}
		if err := checkShape(field.Value, inner, strings.TrimPrefix(path+"."+field.Name, ".")); err != nil {
			return err
		}
	}
	return nil
}

var fieldCache sync.Map

// fieldsOf returns a struct's fields by their JSON names.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// checkDuplicateKeys refuses a key that stands twice, since the first would be lost.
func checkDuplicateKeys(node *yaml.Node) error {
	lines := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Value != "<<" {
			if first, seen := lines[child.Value]; seen {
				return faultAt(child, "key %q is already set on line %d; merge the two, or put --- between two objects", child.Value, first)
			}
			lines[child.Value] = child.Line
		}
		// Schemas in public packages do repeat keys, and the API server takes them.
		if i%2 == 1 && node.Content[i-1].Value == "openAPIv3" {
			continue
		}
		if err := checkDuplicateKeys(child); err != nil {
			return err
		}
	}
	return nil
}
