package helm

import (
	"bytes"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/manifest"
)

// ownAPIs are those that a chart's crds/ define. `helm install` creates the
// definitions before it renders, so the templates of a first install see them.
type ownAPIs struct {
	chart *chart.Chart
	// byFile holds the APIs of the files that have been read. Definitions are large, and most are never asked about.
	byFile map[string][]string
}

// in returns the APIs of each file that could define some in a group. With no group it returns them all.
func (o ownAPIs) in(group string) []string {
	if o.chart == nil {
		return nil
	}
	var apis []string
	for _, crd := range o.chart.CRDObjects() {
		if !bytes.Contains(crd.File.Data, []byte(group)) {
			continue
		}
		if _, read := o.byFile[crd.Filename]; !read {
			o.byFile[crd.Filename] = definedAPIs(crd.File.Data)
		}
		apis = append(apis, o.byFile[crd.Filename]...)
	}
	return apis
}

func (o ownAPIs) has(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	// The group of a custom resource has a dot.
	return strings.Contains(group, ".") && slices.Contains(o.in(group), api)
}

// addedTo returns a list of APIs with the chart's own.
func (o ownAPIs) addedTo(apis []string) []string {
	own := slices.DeleteFunc(o.in(""), func(api string) bool { return slices.Contains(apis, api) })
	slices.Sort(own)
	return slices.Concat(apis, slices.Compact(own))
}

// definedAPIs returns GROUP/VERSION and GROUP/VERSION/KIND for each version that a file serves.
// A file that cannot be read defines nothing here, and is reported with the chart's output.
func definedAPIs(text []byte) []string {
	docs, _ := manifest.Parse(text)
	var apis []string
	for _, doc := range docs {
		var definition struct {
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct {
					Name   string
					Served bool
				}
			}
		}
		if doc.Kind != "CustomResourceDefinition" || yaml.Unmarshal(doc.Text, &definition) != nil {
			continue
		}
		spec := definition.Spec
		for _, version := range spec.Versions {
			if version.Served {
				apis = append(apis, spec.Group+"/"+version.Name, spec.Group+"/"+version.Name+"/"+spec.Names.Kind)
			}
		}
	}
	return apis
}
