package manifest

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Differences returns the paths of the fields in which two documents differ,
// in order. It never returns a value, so its result is safe to show.
func Differences(a, b Document) []string {
	if bytes.Equal(a.Text, b.Text) {
		return nil
	}
	left, leftErr := a.Unstructured()
	right, rightErr := b.Unstructured()
	if leftErr != nil || rightErr != nil {
		return []string{"."}
	}
	return differences("", left.Object, right.Object)
}

// differences walks two parsed values side by side.
func differences(path string, left, right any) []string {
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
	return []string{path}
}

func mapDifferences(path string, left, right map[string]any) []string {
	keys := slices.Collect(maps.Keys(left))
	keys = slices.AppendSeq(keys, maps.Keys(right))
	slices.Sort(keys)
	var paths []string
	for _, key := range slices.Compact(keys) {
		paths = append(paths, differences(childPath(path, key), left[key], right[key])...)
	}
	return paths
}

// listDifferences takes two lists of one length.
func listDifferences(path string, left, right []any) []string {
	var paths []string
	for i := range left {
		itemPath := path + "[" + strconv.Itoa(i) + "]"
		paths = append(paths, differences(itemPath, left[i], right[i])...)
	}
	return paths
}

func childPath(path, key string) string {
	if strings.ContainsAny(key, ". ") {
		return path + "[" + strconv.Quote(key) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}
