package kustomize

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/engine"
)

func (d *disk) check(name string, data []byte) error {
	k, err := parseKustomization(name, data)
	if err != nil {
		return err
	}
	if len(k.HelmCharts) > 0 {
		return engine.Errorf(`%s: helmCharts is not supported; put a helmTemplate step first, and list "-" in resources`, name)
	}
	if len(k.OpenAPI) > 0 && !d.setsSchema {
		// Otherwise the schema is added to whatever an earlier build had loaded.
		openapi.ResetOpenAPI()
		d.setsSchema = true
	}
	for _, resource := range k.Resources {
		d.resources[path.Join(path.Dir(name), resource)] = true
	}
	if err := refuseRemote(name, pathsIn(k)); err != nil {
		return err
	}
	return d.checkPlugins(name, slices.Concat(k.Generators, k.Transformers, k.Validators), map[string]bool{})
}

func parseKustomization(name string, data []byte) (k types.Kustomization, err error) {
	if _, err := yamldoc.Parse(data); err != nil {
		return k, engine.Errorf("%w", yamldoc.In(name, err))
	}
	if err := k.Unmarshal(data); err != nil {
		return k, yamldoc.In(name, err)
	}
	k.FixKustomization()
	return k, nil
}

// remotePath matches whatever kustomize would download or clone.
var remotePath = regexp.MustCompile(`(?is)^(git::|https?:|[a-z]+://|github\.com[/:]|[a-z][a-z0-9-]*@.*[/:])`)

func refuseRemote(kustomization string, paths []string) error {
	for _, name := range paths {
		if remotePath.MatchString(name) {
			return engine.Errorf("%s: %q is remote, and a step cannot reach the network; add it to spec.fetch, and name it by its path",
				kustomization, withoutLogin.ReplaceAllString(name, "$1"))
		}
	}
	return nil
}

var withoutLogin = regexp.MustCompile(`(://)[^/]*@`)

// pathsIn returns everything that a kustomization makes kustomize load, other than plugins.
func pathsIn(k types.Kustomization) []string {
	paths := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // kustomize still follows it
		paths = append(paths, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // kustomize still follows it
		paths = append(paths, string(patch))
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		paths = append(paths, pathsInSources(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		paths = append(paths, pathsInSources(generator.KvPairSources)...)
	}
	return paths
}

func pathsInSources(sources types.KvPairSources) []string {
	paths := slices.Concat(sources.EnvSources, sources.FileSources, []string{sources.EnvSource})
	for _, source := range sources.FileSources {
		_, name, _ := strings.Cut(source, "=")
		paths = append(paths, name)
	}
	return paths
}

// checkPlugins checks the settings of built-in plugins, which hold paths too.
// An entry is such settings, a file of them, or a folder that lists more entries.
func (d *disk) checkPlugins(kustomization string, entries []string, visited map[string]bool) error {
	if err := refuseRemote(kustomization, entries); err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join("/", path.Dir(kustomization), entry)
		if path.IsAbs(entry) {
			name = entry
		}
		file, _ := d.in.Files.Read(inTree(name))
		if d.isStream(name) {
			file = d.in.Stream.YAML()
		}
		for _, settings := range [][]byte{[]byte(entry), file, asResource(file)} {
			if err := checkPluginSettings(kustomization, settings); err != nil {
				return err
			}
		}
		if err := d.checkPluginFolder(inTree(name), visited); err != nil {
			return err
		}
	}
	return nil
}

// checkPluginFolder allows a folder only to list settings. One that patched
// them could put in an address that no file shows.
func (d *disk) checkPluginFolder(dir string, visited map[string]bool) error {
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		name := path.Join(dir, base)
		data, ok := d.in.Files.Read(name)
		if !ok || visited[name] {
			continue
		}
		visited[name] = true
		k, err := parseKustomization(name, data)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(k, types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources}) {
			return engine.Errorf("%s: a kustomization of generators, transformers or validators may have only resources", name)
		}
		if err := d.checkPlugins(name, k.Resources, visited); err != nil {
			return err
		}
	}
	return nil
}

// pluginPaths has the fields in which any built-in plugin takes a path.
type pluginPaths struct {
	types.KvPairSources
	Path           string   `json:"path"`
	Paths          []string `json:"paths"`
	TargetFilePath string   `json:"targetFilePath"`
	Replacements   []struct {
		Path string `json:"path"`
	} `json:"replacements"`
}

// checkPluginSettings reads as kustomize does, so that both see the same. What it cannot read, it cannot act on.
func checkPluginSettings(kustomization string, text []byte) error {
	plugins, _ := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
	for _, plugin := range plugins {
		var fields pluginPaths
		settings, err := plugin.AsYAML()
		if err != nil || yaml.Unmarshal(settings, &fields) != nil {
			return engine.Errorf("%s: the settings of %s %s are malformed", kustomization, plugin.GetKind(), plugin.GetName())
		}
		paths := slices.Concat(fields.Paths, pathsInSources(fields.KvPairSources), []string{fields.Path, fields.TargetFilePath})
		for _, replacement := range fields.Replacements {
			paths = append(paths, replacement.Path)
		}
		if err := refuseRemote(kustomization, paths); err != nil {
			return err
		}
	}
	return nil
}
