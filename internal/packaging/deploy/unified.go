package deploy

import (
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// content returns a copy of an object without status and without anyone's
// bookkeeping, some of which repeats a Secret's data. Nil gives an empty object.
func content(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object == nil {
		return &unstructured.Unstructured{}
	}
	object = object.DeepCopy()
	dropServerFields(object)
	delete(object.Object, "status")
	metadata, _ := object.Object["metadata"].(map[string]any)
	for field, keys := range map[string][]string{
		"labels":      {inventory.OwnerNameLabel, inventory.OwnerNamespaceLabel},
		"annotations": append(slices.Clip(kapp.Bookkeeping), corev1.LastAppliedConfigAnnotation),
	} {
		entries, _ := metadata[field].(map[string]any)
		for _, key := range keys {
			delete(entries, key)
		}
		if len(entries) == 0 {
			delete(metadata, field)
		}
	}
	return object
}

// differ reports whether two objects differ in more than status and bookkeeping.
func differ(a, b *unstructured.Unstructured) bool {
	return !reflect.DeepEqual(content(a).Object, content(b).Object)
}

// overlap returns the fields of live that rendered has too, for a diff that the server could not fill in defaults for.
func overlap(live, rendered *unstructured.Unstructured) *unstructured.Unstructured {
	fields, _ := overlapOf(live.Object, rendered.Object).(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

func overlapOf(live, rendered any) any {
	switch live := live.(type) {
	case map[string]any:
		if rendered, isMap := rendered.(map[string]any); isMap {
			common := map[string]any{}
			for key := range rendered {
				if value, found := live[key]; found {
					common[key] = overlapOf(value, rendered[key])
				}
			}
			return common
		}
	case []any:
		rendered, _ := rendered.([]any)
		common := slices.Clone(live)
		for i := range min(len(live), len(rendered)) {
			common[i] = overlapOf(live[i], rendered[i])
		}
		return common
	}
	return live
}

var secretData = []kapp.PathRule{{Path: kapp.NewPath("data"), ResourceMatchers: kapp.Kinds(kube.Secret.Group, kube.Secret.Kind)}}

// unified returns the hunks of a diff between two objects, either of which may be nil.
func (r *rollout) unified(before, after *unstructured.Unstructured) string {
	plainOld := content(before)
	plainNew := content(after)
	diff := udiff.Unified("old", "new", r.printMasked(plainOld, plainNew, "old"), r.printMasked(plainNew, plainOld, "new"))
	return strings.TrimPrefix(diff, "--- old\n+++ new\n")
}

// printMasked hides an object's secret values, and marks those that the other side has differently.
func (r *rollout) printMasked(object, other *unstructured.Unstructured, side string) string {
	if object.Object == nil {
		return ""
	}
	masked := object.DeepCopy()
	for _, path := range kapp.Fields(object, secretData, r.config.DiffMaskRules) {
		if value, found := path.Get(object.Object); found {
			counterpart, _ := path.Get(other.Object)
			path.Set(masked.Object, conceal(value, counterpart, side))
		}
	}
	// What came from JSON can be printed. A detour through JSON text would fail on control characters.
	text, _ := yaml.Marshal(masked.Object)
	return string(text)
}

// conceal hides a value but keeps its keys, so that a diff still shows which of them change.
func conceal(value, counterpart any, side string) any {
	if fields, isMap := value.(map[string]any); isMap {
		others, _ := counterpart.(map[string]any)
		masked := map[string]any{}
		for key, field := range fields {
			masked[key] = conceal(field, others[key], side)
		}
		return masked
	}
	if counterpart == nil || reflect.DeepEqual(value, counterpart) {
		return mask.Hidden
	}
	return mask.Hidden + " (" + side + ")"
}
