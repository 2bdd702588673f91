package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// The folders of an App that needs more files than its chart's.
const (
	chartFolder = "chart"
	extraFolder = "extra"
)

// carryValues gives the step its values in Flux's order: files, references, spec.values, and then each targetPath.
func (f *fluxImport) carryValues() error {
	extra := &kappctrl.Inline{Paths: map[string]string{}}
	references, single := f.valuesReferences()
	if err := f.carryPostRenderers(extra); err != nil {
		return err
	}
	step := f.helmStep()
	if len(extra.Paths) > 0 {
		f.App.Spec.Fetch[0].Path = chartFolder
		f.App.Spec.Fetch = append(f.App.Spec.Fetch, kappctrl.Fetch{Path: extraFolder, Inline: extra})
		step.Path = path.Join(chartFolder, step.Path)
	}
	for _, file := range f.valuesFiles {
		step.ValuesFrom = append(step.ValuesFrom, kappctrl.ValuesSource{Path: path.Join(f.App.Spec.Fetch[0].Path, file)})
	}
	hasDefaults := slices.ContainsFunc(f.valuesFiles, func(file string) bool { return path.Base(file) == valuesKey })
	if len(f.valuesFiles) > 0 && !hasDefaults {
		f.omit("spec.chart.spec.valuesFiles (the files go on top of the chart's values.yaml, and do not replace it)")
	}
	step.ValuesFrom = append(step.ValuesFrom, references...)
	if len(f.spec.Values) > 0 && string(f.spec.Values) != "null" {
		if err := f.addValues(f.spec.Values); err != nil {
			return err
		}
	}
	step.ValuesFrom = append(step.ValuesFrom, single...)
	return nil
}

// valuesReferences carries over spec.valuesFrom: the entries that are files of values, and those with a targetPath.
func (f *fluxImport) valuesReferences() (files, single []kappctrl.ValuesSource) {
	for i, ref := range f.spec.ValuesFrom {
		source := kappctrl.ValuesSource{TargetPath: ref.TargetPath, Optional: ref.Optional}
		switch key := cmp.Or(ref.ValuesKey, valuesKey); ref.Kind {
		case "Secret":
			source.SecretRef = &kappctrl.KeyRef{Name: ref.Name, Key: key}
		case "ConfigMap":
			source.ConfigMapRef = &kappctrl.Ref{Name: ref.Name, Key: key}
		default:
			f.omit("spec.valuesFrom[%d] (its kind is neither Secret nor ConfigMap)", i)
			continue
		}
		switch {
		case ref.TargetPath == "":
			files = append(files, source)
		case strings.Contains(ref.TargetPath, "["):
			f.omit("spec.valuesFrom[%d].targetPath (%s is in a list, so it is left out; put the list in a values file)", i, ref.TargetPath)
		default:
			f.omit("spec.valuesFrom[%d].targetPath as --set reads it (%s gets the key's very text, as a string)", i, ref.TargetPath)
			single = append(single, source)
		}
	}
	return files, single
}

// carryPostRenderers adds a kustomize step for each, and its kustomization to extra.
func (f *fluxImport) carryPostRenderers(extra *kappctrl.Inline) error {
	for i, renderer := range f.spec.PostRenderers {
		renderer.Kustomize.Resources = []string{"-"}
		text, err := yaml.Marshal(renderer.Kustomize)
		if err != nil {
			return fmt.Errorf("%s: spec.postRenderers[%d]: %w", f.From, i, err)
		}
		folder := fmt.Sprintf("post-renderer-%d", i)
		extra.Paths[path.Join(folder, "kustomization.yaml")] = string(text)
		f.App.Spec.Template = append(f.App.Spec.Template, kappctrl.Step{Kustomize: &kappctrl.Kustomize{Path: path.Join(extraFolder, folder)}})
	}
	return nil
}
