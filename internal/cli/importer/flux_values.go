package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// The folders of an App that needs more files than its chart's.
const (
	chartFolder = "chart"
	extraFolder = "extra"
)

// carryValues gives the step its values in Flux's order: files, references, and then spec.values.
func (f *fluxImport) carryValues() error {
	extra := &kappctrl.Inline{Paths: map[string]string{}}
	references := f.valuesReferences(extra)
	if err := f.carryPostRenderers(extra); err != nil {
		return err
	}
	step := f.helmStep()
	if len(extra.Paths)+len(extra.PathsFrom) > 0 {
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
	if len(f.spec.Values) == 0 || string(f.spec.Values) == "null" {
		return nil
	}
	return f.addValues(f.spec.Values)
}

// valuesReferences carries over spec.valuesFrom. It adds to extra the ConfigMaps of which one key is wanted.
func (f *fluxImport) valuesReferences(extra *kappctrl.Inline) []kappctrl.ValuesSource {
	var sources []kappctrl.ValuesSource
	for i, ref := range f.spec.ValuesFrom {
		key := cmp.Or(ref.ValuesKey, valuesKey)
		switch {
		case ref.TargetPath != "":
			f.omit("spec.valuesFrom[%d].targetPath (the value %s is left out; put it in a values file in the %s %s)", i, ref.TargetPath, ref.Kind, ref.Name)
			continue
		case ref.Kind == "Secret":
			sources = append(sources, kappctrl.ValuesSource{SecretRef: &kappctrl.KeyRef{Name: ref.Name, Key: key}})
		case ref.Kind != "ConfigMap":
			f.omit("spec.valuesFrom[%d] (its kind is neither Secret nor ConfigMap)", i)
			continue
		case key == valuesKey:
			sources = append(sources, kappctrl.ValuesSource{ConfigMapRef: &kappctrl.Ref{Name: ref.Name}})
		default:
			folder := fmt.Sprintf("values-%d", i)
			extra.PathsFrom = append(extra.PathsFrom, kappctrl.InlineSource{ConfigMapRef: &kappctrl.DirectoryRef{Name: ref.Name, DirectoryPath: folder}})
			sources = append(sources, kappctrl.ValuesSource{Path: path.Join(extraFolder, folder, key)})
		}
		if ref.Optional {
			f.omit("spec.valuesFrom[%d].optional (the %s %s must exist)", i, ref.Kind, ref.Name)
		}
	}
	return sources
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
