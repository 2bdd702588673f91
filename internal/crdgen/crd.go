package crdgen

import "berth.dev/berth/internal/crdgen/openapi"

// CRD is a CustomResourceDefinition. Kubernetes' own type has no place for
// patch hints, and would round a bound to a float.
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
	Group      string      `json:"group" yaml:"group"`
	Scope      string      `json:"scope" yaml:"scope"`
	Names      crdNames    `json:"names" yaml:"names"`
	Conversion *conversion `json:"conversion,omitempty" yaml:"conversion,omitempty"`
	// Versions has the most stable first.
	Versions []crdVersion `json:"versions" yaml:"versions"`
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
	Name               string            `json:"name" yaml:"name"`
	Served             bool              `json:"served" yaml:"served"`
	Storage            bool              `json:"storage" yaml:"storage"`
	Deprecated         bool              `json:"deprecated,omitempty" yaml:"deprecated,omitempty"`
	DeprecationWarning openapi.Prose     `json:"deprecationWarning,omitempty" yaml:"deprecationWarning,omitempty"`
	Subresources       subresources      `json:"subresources" yaml:"subresources"`
	Columns            []column          `json:"additionalPrinterColumns,omitempty" yaml:"additionalPrinterColumns,omitempty"`
	SelectableFields   []selectableField `json:"selectableFields,omitempty" yaml:"selectableFields,omitempty"`
	Schema             crdSchema         `json:"schema" yaml:"schema"`
}

type crdSchema struct {
	Root *openapi.Schema `json:"openAPIV3Schema" yaml:"openAPIV3Schema"`
}

const (
	namespaced    = "Namespaced"
	clusterScoped = "Cluster"
)
