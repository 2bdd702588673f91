package crdgen

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// CRD is a CustomResourceDefinition. Kubernetes' own type would link its
// machinery into the plugin, and has no place for patch hints.
type CRD struct {
	APIVersion string      `json:"apiVersion" yaml:"apiVersion"`
	Kind       string      `json:"kind" yaml:"kind"`
	Metadata   crdMetadata `json:"metadata" yaml:"metadata"`
	Spec       crdSpec     `json:"spec" yaml:"spec"`
}

type crdMetadata struct {
	Name        string                   `json:"name" yaml:"name"`
	Annotations map[string]openapi.Prose `json:"annotations" yaml:"annotations,omitempty"`
}

type crdSpec struct {
	Group    string        `json:"group" yaml:"group"`
	Scope    string        `json:"scope" yaml:"scope"`
	Names    crdNames      `json:"names" yaml:"names"`
	Versions [1]crdVersion `json:"versions" yaml:"versions"`
}

type crdNames struct {
	Kind       string   `json:"kind" yaml:"kind"`
	ListKind   string   `json:"listKind" yaml:"listKind"`
	Plural     string   `json:"plural" yaml:"plural"`
	Singular   string   `json:"singular" yaml:"singular"`
	ShortNames []string `json:"shortNames,omitempty" yaml:"shortNames,omitempty"`
	Categories []string `json:"categories,omitempty" yaml:"categories,omitempty"`
}

type crdVersion struct {
	Name             string            `json:"name" yaml:"name"`
	Served           bool              `json:"served" yaml:"served"`
	Storage          bool              `json:"storage" yaml:"storage"`
	Subresources     subresources      `json:"subresources" yaml:"subresources"`
	Columns          []column          `json:"additionalPrinterColumns,omitempty" yaml:"additionalPrinterColumns,omitempty"`
	SelectableFields []selectableField `json:"selectableFields,omitempty" yaml:"selectableFields,omitempty"`
	Schema           crdSchema         `json:"schema" yaml:"schema"`
}

type crdSchema struct {
	Root *openapi.Schema `json:"openAPIV3Schema" yaml:"openAPIV3Schema"`
}

const (
	namespaced    = "Namespaced"
	clusterScoped = "Cluster"
)

// Output is the CRDs of one proto file.
type Output struct {
	Source protoreflect.FileDescriptor
	CRDs   []CRD
}

// Build makes a CRD of each annotated message in the files. A file with none
// gets a warning and no Output. If the report has an error, there is no Output.
func Build(files []protoreflect.FileDescriptor, options Options, report *diag.Report) []Output {
	var outputs []Output
	claimed := claims{}
	for _, file := range files {
		output := Output{Source: file}
		for _, root := range annotation.Roots(file) {
			checkNames(root, report)
			claimed.add(root, report)
			crd, fits := buildCRD(root, options, report)
			if !fits {
				return nil // Going on would multiply the cost of the refusal.
			}
			output.CRDs = append(output.CRDs, crd)
		}
		if output.CRDs == nil {
			report.Warnf(diag.Position{File: file.Path()}, "no message has the option (protoc_gen_crd.k8s_crd), so this file gives no CRD")
			continue
		}
		outputs = append(outputs, output)
	}
	if report.Err() != nil {
		return nil
	}
	return outputs
}

func buildCRD(root annotation.Root, options Options, report *diag.Report) (crd CRD, fits bool) {
	b, schema := buildSchema(root, options, report)
	if schema == nil {
		return CRD{}, false
	}
	crd = emptyCRD(root)
	crd.Spec.Versions[0] = crdVersion{
		Name: root.Version(), Served: true, Storage: true,
		Subresources:     subresources{Scale: b.scale(root)},
		Columns:          b.columns(root),
		SelectableFields: b.selectableFields(root, schema),
		Schema:           crdSchema{schema},
	}
	if !options.Client {
		checkSize(root, crd, report)
	}
	return crd, true
}

func emptyCRD(root annotation.Root) CRD {
	option, scope := root.CRD, namespaced
	if option.GetScope() == crdpb.ScopeType_ST_CLUSTER {
		scope = clusterScoped
	}
	annotations := map[string]openapi.Prose{}
	for key, value := range option.GetAnnotations() {
		annotations[key] = openapi.Prose(value)
	}
	return CRD{
		APIVersion: "apiextensions.k8s.io/v1",
		Kind:       "CustomResourceDefinition",
		Metadata:   crdMetadata{Name: option.GetPlural() + "." + option.GetApiGroup(), Annotations: annotations},
		Spec: crdSpec{Group: option.GetApiGroup(), Scope: scope, Names: crdNames{
			Kind: option.GetKind(), ListKind: option.GetKind() + "List",
			Plural: option.GetPlural(), Singular: option.GetSingular(),
			ShortNames: option.GetShortNames(), Categories: option.GetCategories(),
		}},
	}
}
