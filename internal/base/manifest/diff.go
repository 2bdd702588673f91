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

func differences(path string, a, b any) (paths []string) {
	leftMap, leftIsMap := a.(map[string]any)
	rightMap, rightIsMap := b.(map[string]any)
	if (leftIsMap || a == nil) && (rightIsMap || b == nil) && len(leftMap)+len(rightMap) > 0 {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(leftMap)), maps.Keys(rightMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			paths = append(paths, differences(childPath(path, key), leftMap[key], rightMap[key])...)
		}
		return paths
	}
	leftList, _ := a.([]any)
	if rightList, _ := b.([]any); len(leftList) > 0 && len(leftList) == len(rightList) {
		for i := range leftList {
			paths = append(paths, differences(path+"["+strconv.Itoa(i)+"]", leftList[i], rightList[i])...)
		}
		return paths
	}
	if reflect.DeepEqual(a, b) {
		return nil
	}
	return []string{path}
}

func childPath(path, key string) string {
	if strings.ContainsAny(key, ". ") {
		return path + "[" + strconv.Quote(key) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

// IsObject reports whether the document has what Kubernetes needs to tell its type.
func (d Document) IsObject() bool { return d.APIVersion != "" && d.Kind != "" }
