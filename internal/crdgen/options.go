package crdgen

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"
)

// Options choose the kind of schema. The zero value gives a permissive CRD.
type Options struct {
	// Strict is nil for the default: true in a client schema, else false.
	Strict            *bool
	Client            bool
	Schemaless        bool
	GenerateMergeKeys bool
	JSONNames         bool
	// Markers reads kubebuilder's markers from comments.
	Markers bool
	// ProtojsonKubernetesTypes treats Kubernetes' own types as ordinary messages.
	ProtojsonKubernetesTypes bool
	// RecursionDepth is how many times a type is spelt out again inside itself.
	RecursionDepth uint

	// These trim a schema. A limit of 0 is none.
	NoDescriptions       bool
	MaxDescriptionLength uint
	MaxDescriptionDepth  uint
	MaxDepth             uint
}

// Bind defines the options as flags, which are also the plugin's parameters.
func (o *Options) Bind(flags *pflag.FlagSet) {
	flags.BoolFunc("strict-schema", "do not keep unknown fields (the default with --client-schema)", func(text string) error {
		strict, err := strconv.ParseBool(text)
		o.Strict = &strict
		return err
	})
	flags.BoolVar(&o.Client, "client-schema", false, "write a schema for kustomize, with patch hints and client-only fields")
	flags.BoolVar(&o.Schemaless, "schemaless", false, "make spec and status opaque")
	flags.BoolVar(&o.GenerateMergeKeys, "generate-merge-keys", false, "give a fake key to each merged list of messages that has none")
	flags.BoolVar(&o.JSONNames, "json-names", false, "name fields in lowerCamelCase, or by their json_name")
	flags.BoolVar(&o.Markers, "markers", false, "read +kubebuilder markers from comments, and keep markers out of descriptions")
	flags.BoolVar(&o.ProtojsonKubernetesTypes, "protojson-kubernetes-types", false, "give Kubernetes' own types the form that protojson prints, not that of a manifest")
	flags.UintVar(&o.RecursionDepth, "recursion-depth", 0, "spell out a type inside itself `N` more times")
	flags.BoolVar(&o.NoDescriptions, "no-descriptions", false, "leave out all descriptions")
	flags.UintVar(&o.MaxDescriptionLength, "max-description-length", 0, "cut descriptions to `N` characters")
	flags.UintVar(&o.MaxDescriptionDepth, "max-description-depth", 0, "describe only fields whose path has up to `N` steps")
	flags.UintVar(&o.MaxDepth, "max-depth", 0, "make a message opaque when its path has more than `N` steps")
}

// Check rejects options that contradict each other.
func (o Options) Check() error {
	switch {
	case o.Schemaless && o.Client:
		return errors.New("schemaless excludes client-schema: run once for each")
	case o.Schemaless && o.strict():
		return errors.New("schemaless excludes strict-schema: choose one")
	case o.GenerateMergeKeys && !o.Client:
		return errors.New("generate-merge-keys changes only the client schema: add client-schema=true")
	default:
		return nil
	}
}

// Suffix returns what replaces ".proto" in the name of an output file.
func (o Options) Suffix() string {
	switch {
	case o.Client:
		return ".kustomize.yaml"
	case o.Schemaless:
		return ".schemaless.yaml"
	case o.strict():
		return ".strict.yaml"
	default:
		return ".crd.yaml"
	}
}

func (o Options) strict() bool {
	if o.Strict == nil {
		return o.Client
	}
	return *o.Strict
}
