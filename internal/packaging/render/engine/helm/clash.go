package helm

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// phDefinition finds the public templates of the ph library, whose names are
// also those of prefapp-helm.
var phDefinition = regexp.MustCompile(`define\s+"(ph\.[a-z][^"]*)"`)

// phClashes warns of each library that defines one of ph's templates beside ph.
// Helm has one namespace for the templates of a chart and all its dependencies,
// so one definition then serves every chart, whichever library it asked for.
func phClashes(root *chart.Chart) []string {
	libraries := librariesOf(root)
	first := slices.IndexFunc(libraries, func(library *chart.Chart) bool { return library.Name() == "ph" })
	if first < 0 || len(libraries) == 1 {
		return nil
	}
	ph := libraries[first]
	ours := phDefinitions(ph)
	var warnings []string
	for _, other := range libraries {
		if sameTemplates(ph, other) {
			continue
		}
		shared := phDefinitions(other)
		maps.DeleteFunc(shared, func(name string, _ bool) bool { return !ours[name] })
		// This one is there to be redefined.
		delete(shared, "ph.strict")
		if len(shared) == 0 {
			continue
		}
		example := slices.Min(slices.Collect(maps.Keys(shared)))
		warnings = append(warnings, fmt.Sprintf("the libraries %s and %s both define templates such as %s, and Helm gives every chart the same one of the two; "+
			"move all the charts to one version of ph, or release them apart", ph.ChartFullPath(), other.ChartFullPath(), example))
	}
	return warnings
}

// librariesOf returns the dependencies, at any depth, that may be ph or clash with it.
func librariesOf(parent *chart.Chart) []*chart.Chart {
	var libraries []*chart.Chart
	for _, dependency := range parent.Dependencies() {
		// A chart can serve as a library without saying so in Chart.yaml.
		if dependency.Metadata.Type == "library" || dependency.Name() == "prefapp-helm" {
			libraries = append(libraries, dependency)
		}
		libraries = append(libraries, librariesOf(dependency)...)
	}
	return libraries
}

func phDefinitions(library *chart.Chart) map[string]bool {
	names := map[string]bool{}
	for _, file := range library.Templates {
		for _, match := range phDefinition.FindAllSubmatch(file.Data, -1) {
			names[string(match[1])] = true
		}
	}
	return names
}

// sameTemplates reports whether two charts are copies of one library.
func sameTemplates(a, b *chart.Chart) bool {
	texts := map[string][]byte{}
	for _, file := range a.Templates {
		texts[file.Name] = file.Data
	}
	for _, file := range b.Templates {
		if !bytes.Equal(texts[file.Name], file.Data) {
			return false
		}
	}
	return len(a.Templates) == len(b.Templates)
}
