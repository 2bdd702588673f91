package merge

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// The paths here are those of managedFields, which pick a list's item by its key.
// So they tell how each list merges, and no schema has to be fetched.

func field(name string) fieldpath.PathElement { return fieldpath.PathElement{FieldName: &name} }

func child(path fieldpath.Path, element fieldpath.PathElement) fieldpath.Path {
	return append(slices.Clip(path), element)
}

// fieldNames spells a path without its list items, as in spec.ports.nodePort.
func fieldNames(path fieldpath.Path) string {
	var names []string
	for _, element := range path {
		if element.FieldName != nil {
			names = append(names, *element.FieldName)
		}
	}
	return strings.Join(names, ".")
}

// under reports whether a path starts with a top-level field.
func under(path fieldpath.Path, name string) bool {
	return len(path) > 0 && path[0].FieldName != nil && *path[0].FieldName == name
}

// lookup returns the value at a path.
func lookup(node any, path fieldpath.Path) (_ any, found bool) {
	for _, element := range path {
		if element.FieldName != nil {
			fields, _ := node.(map[string]any)
			node, found = fields[*element.FieldName]
			if !found {
				return nil, false
			}
			continue
		}
		items, _ := node.([]any)
		at := indexOf(items, element)
		if at < 0 {
			return nil, false
		}
		node = items[at]
	}
	return node, true
}

// listAt returns the list at a path, or nil.
func listAt(node any, path fieldpath.Path) []any {
	found, _ := lookup(node, path)
	items, _ := found.([]any)
	return items
}

// indexOf finds an item in a list, or returns -1. A rendered item may leave a part of its key to a default.
func indexOf(items []any, element fieldpath.PathElement) int {
	if element.Value != nil {
		return slices.IndexFunc(items, func(item any) bool { return equals(*element.Value, item) })
	}
	if element.Key == nil {
		return -1
	}
	partial := -1
	for i, item := range items {
		matches, whole := matchKey(item, *element.Key)
		if matches && whole {
			return i
		}
		if matches && partial < 0 {
			partial = i
		}
	}
	return partial
}

// matchKey reports whether an item agrees with a key, and whether it has all of the key's fields.
func matchKey(item any, key value.FieldList) (matches, whole bool) {
	fields, isMap := item.(map[string]any)
	whole = true
	for _, part := range key {
		actual := fields[part.Name]
		if actual == nil && part.Name == "protocol" {
			// One port is often listed for both TCP and UDP, so this default must be known.
			actual = "TCP"
		}
		if actual == nil {
			whole = false
		} else if !equals(part.Value, actual) {
			return false, false
		}
	}
	return isMap, whole
}

func equals(a value.Value, b any) bool { return value.Equals(a, value.NewValueInterface(b)) }

// elementFor returns the path element of an item, in a list whose other items have elements like sibling.
func elementFor(item any, sibling fieldpath.PathElement) fieldpath.PathElement {
	if sibling.Key == nil {
		return fieldpath.PathElement{Value: new(value.NewValueInterface(item))}
	}
	fields, _ := item.(map[string]any)
	key := value.FieldList{}
	for _, part := range *sibling.Key {
		if actual, found := fields[part.Name]; found {
			key = append(key, value.Field{Name: part.Name, Value: value.NewValueInterface(actual)})
		}
	}
	return fieldpath.PathElement{Key: &key}
}

// keyByName returns an element that picks an item by its name, if each item has one.
func keyByName(items []any) (_ fieldpath.PathElement, named bool) {
	unnamed := slices.ContainsFunc(items, func(item any) bool {
		fields, _ := item.(map[string]any)
		return fields["name"] == nil
	})
	return fieldpath.PathElement{Key: fieldpath.KeyByFields("name", "")}, !unnamed
}

// isKeyField reports whether a field is part of what identifies the item at path.
func isKeyField(path fieldpath.Path, name string) bool {
	if len(path) == 0 || path[len(path)-1].Key == nil {
		return false
	}
	return slices.ContainsFunc(*path[len(path)-1].Key, func(part value.Field) bool { return part.Name == name })
}

// graft copies the field at a path from live into target, and returns target.
func graft(target, live any, path fieldpath.Path) any {
	if len(path) == 0 {
		return runtime.DeepCopyJSONValue(live)
	}
	liveChild, _ := lookup(live, path[:1])
	if name := path[0].FieldName; name != nil {
		fields, isMap := target.(map[string]any)
		if !isMap {
			fields = map[string]any{}
		}
		fields[*name] = graft(fields[*name], liveChild, path[1:])
		return fields
	}
	items, _ := target.([]any)
	if at := indexOf(items, path[0]); at >= 0 {
		items[at] = graft(items[at], liveChild, path[1:])
		return items
	}
	liveItems, _ := live.([]any)
	return slices.Insert(items, placeFor(items, liveItems, path[0]), runtime.DeepCopyJSONValue(liveChild))
}

// placeFor keeps an item behind the one that it follows now. A new order of containers or variables would restart pods.
func placeFor(items, liveItems []any, element fieldpath.PathElement) int {
	for _, earlier := range slices.Backward(liveItems[:indexOf(liveItems, element)]) {
		if at := indexOf(items, elementFor(earlier, element)); at >= 0 {
			return at + 1
		}
	}
	return 0
}

// includes reports whether a live value has all that a rendered one says. It may have more, such as defaults.
func includes(live, rendered any) bool {
	switch rendered := rendered.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, want := range rendered {
			if !includes(fields[name], want) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, rendered, includes)
	}
	if live == nil {
		// The server leaves out most zero values.
		return reflect.ValueOf(rendered).IsZero()
	}
	return equals(value.NewValueInterface(rendered), live)
}
