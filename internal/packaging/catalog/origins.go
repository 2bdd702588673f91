package catalog

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/render"
)

// Fields says where in an install each of its App's valuesFrom was written, for render.Inputs.Fields.
func Fields(install *packaging.PackageInstall, app *kappctrl.App) map[render.ValuesIndex]string {
	fields := map[render.ValuesIndex]string{}
	for step := range app.Spec.Template {
		sources := app.Spec.Template[step].ValuesFrom()
		if sources == nil {
			continue
		}
		for entry, source := range *sources {
			source.Under, source.Without = "", nil
			at := slices.IndexFunc(install.Spec.Values, func(v kappctrl.Values) bool { return reflect.DeepEqual(v.Source(), source) })
			if at >= 0 {
				fields[render.ValuesIndex{Step: step, Entry: entry}] = fmt.Sprintf("spec.values[%d]", at)
			}
		}
	}
	return fields
}

// AnnotationNaming returns the install's annotation that names a Secret, or "".
func AnnotationNaming(install *packaging.PackageInstall, secret string) string {
	for _, key := range slices.Sorted(maps.Keys(install.Annotations)) {
		if strings.HasPrefix(key, annotationPrefix) && strings.Contains(key, "-secret-name") && install.Annotations[key] == secret {
			return key
		}
	}
	return ""
}
