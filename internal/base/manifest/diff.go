package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Differences returns the paths of the fields in which two documents differ,
// in order. It never returns a value, so its result is safe to show.
func Differences(a, b Document) []string {
	var paths []string
	for _, difference := range Compare(a, b) {
		paths = append(paths, difference.Path)
	}
	return paths
}

// Difference is one field in which two documents differ.
type Difference struct {
	Path string
	// Before and After are the values as text, and empty where there is none. They may be secret.
	Before, After string
}

// Compare is Differences with the values.
func Compare(a, b Document) []Difference {
	if bytes.Equal(a.Text, b.Text) {
		return nil
	}
	left, leftErr := a.Unstructured()
	right, rightErr := b.Unstructured()
	if leftErr != nil || rightErr != nil {
		return []Difference{{Path: "."}}
	}
	return differences("", left.Object, right.Object)
}

// differences walks two parsed values side by side.
func differences(path string, left, right any) []Difference {
	leftMap, leftIsMap := left.(map[string]any)
	rightMap, rightIsMap := right.(map[string]any)
	// A map that one side lacks is reported by its fields.
	bothAreMaps := (leftIsMap || left == nil) && (rightIsMap || right == nil)
	if bothAreMaps && len(leftMap)+len(rightMap) > 0 {
		return mapDifferences(path, leftMap, rightMap)
	}
	leftList, _ := left.([]any)
	rightList, _ := right.([]any)
	if len(leftList) > 0 && len(leftList) == len(rightList) {
		return listDifferences(path, leftList, rightList)
	}
	if reflect.DeepEqual(left, right) {
		return nil
	}
	return []Difference{{Path: path, Before: textOf(left), After: textOf(right)}}
}

func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func mapDifferences(path string, left, right map[string]any) []Difference {
	keys := slices.Collect(maps.Keys(left))
	keys = slices.AppendSeq(keys, maps.Keys(right))
	slices.Sort(keys)
	var found []Difference
	for _, key := range slices.Compact(keys) {
		found = append(found, differences(childPath(path, key), left[key], right[key])...)
	}
	return found
}

// listDifferences takes two lists of one length.
func listDifferences(path string, left, right []any) []Difference {
	var found []Difference
	for i := range left {
		itemPath := path + "[" + strconv.Itoa(i) + "]"
		found = append(found, differences(itemPath, left[i], right[i])...)
	}
	return found
}

func childPath(path, key string) string {
	if strings.ContainsAny(key, ". ") {
		return path + "[" + strconv.Quote(key) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}
