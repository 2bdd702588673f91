package helm

import (
	"bytes"
	"fmt"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"berth.dev/berth/internal/packaging/render/values"
)

// assign has Helm's parser for each of its flags that set a value.
var assign = map[values.Syntax]func(assignment string, into map[string]any) error{
	values.Typed:  strvals.ParseInto,
	values.String: strvals.ParseIntoString,
	values.JSON:   strvals.ParseJSON,
}

// AssignmentYAML returns KEY=VALUE, in the syntax of one of those flags, as a values file.
func AssignmentYAML(assignment string, syntax values.Syntax) ([]byte, error) {
	assigned := common.Values{}
	if err := assign[syntax](assignment, assigned); err != nil {
		return nil, err
	}
	text, err := assigned.YAML()
	return []byte(text), err
}

func mergeValues(files []values.File) (common.Values, error) {
	merged := common.Values{}
	for _, file := range files {
		var err error
		if file.Assignment != "" {
			err = assign[file.Syntax](file.Assignment, merged)
		} else {
			var next common.Values
			next, err = load(file)
			merged = loader.MergeMaps(merged, next)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return merged, nil
}

func load(file values.File) (common.Values, error) {
	if !file.Integers {
		return loader.LoadValues(bytes.NewReader(withMarkersAlone(file.Text)))
	}
	// Unlike Helm's reader, Kubernetes' own keeps a whole number as an integer.
	var loaded map[string]any
	err := kubeyaml.Unmarshal(file.Text, &loaded)
	return loaded, err
}

// withMarkersAlone ends the line after ---, since Helm refuses a document that starts beside it.
func withMarkersAlone(text []byte) []byte {
	return bytes.ReplaceAll(append([]byte("\n"), text...), []byte("\n--- "), []byte("\n---\n"))[1:]
}

// defaults returns the settings of values.yaml files, a subchart's before its parent's.
func defaults(c *chart.Chart, prefix values.Path) []values.Setting {
	var settings []values.Setting
	for _, dependency := range c.Dependencies() {
		settings = append(settings, defaults(dependency, prefix.Child(dependency.Name()))...)
	}
	for _, file := range c.Raw {
		if file.Name == "values.yaml" {
			// Helm has read this file already, so what cannot be listed is no fault.
			own, _ := values.File{Name: c.ChartFullPath() + "/values.yaml", Text: file.Data}.Settings(prefix)
			settings = append(settings, own...)
		}
	}
	return settings
}
