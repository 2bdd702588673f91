package crdgen

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// Output is what one proto file gives.
type Output struct {
	Source protoreflect.FileDescriptor
	// CRDs are those whose storage version is in the file. There are none if
	// the file holds only other versions.
	CRDs []CRD
}

// Build makes a CRD of each kind that the files declare. A file that declares
// none gets a warning and no Output. If the report has an error, there is no Output.
func Build(files []protoreflect.FileDescriptor, options Options, report *diag.Report) []Output {
	var outputs []Output
	var roots []annotation.Root
	claimed := claims{}
	for _, file := range files {
		declared := annotation.Roots(file)
		if declared == nil {
			report.Warnf(diag.Position{File: file.Path()}, "no message has the option (protoc_gen_crd.k8s_crd), so this file gives no CRD")
			continue
		}
		for _, root := range declared {
			checkNames(root, report)
			claimed.add(root, report)
		}
		roots = append(roots, declared...)
		outputs = append(outputs, Output{Source: file})
	}
	for _, versions := range groupByKind(roots) {
		versions.check(report)
		crd, fits := buildCRD(versions, options, report)
		if !fits {
			return nil // Going on would multiply the cost of the refusal.
		}
		home := versions.storage().Message.ParentFile().Path()
		i := slices.IndexFunc(outputs, func(output Output) bool { return output.Source.Path() == home })
		outputs[i].CRDs = append(outputs[i].CRDs, crd)
	}
	if report.Err() != nil {
		return nil
	}
	return outputs
}

func buildCRD(versions versions, options Options, report *diag.Report) (crd CRD, fits bool) {
	storage := versions.storage()
	crd = emptyCRD(storage)
	for _, root := range versions {
		version, fits := buildVersion(root, options, report)
		if !fits {
			return CRD{}, false
		}
		version.Storage = root == storage
		crd.Spec.Versions = append(crd.Spec.Versions, version)
		crd.addNames(root, report)
	}
	crd.Spec.Conversion = versions.conversion(report)
	// A client schema never reaches a server.
	if !options.Client {
		checkSize(storage, crd, report)
		warnOfMissingConversion(versions, crd, report)
	}
	return crd, true
}

func buildVersion(root annotation.Root, options Options, report *diag.Report) (version crdVersion, fits bool) {
	b, schema := buildSchema(root, options, report)
	if schema == nil {
		return crdVersion{}, false
	}
	return crdVersion{
		Name:               root.Version(),
		Served:             IsServed(root),
		Deprecated:         root.CRD.GetDeprecated(),
		DeprecationWarning: openapi.Prose(root.CRD.GetDeprecationWarning()),
		Subresources:       subresources{Scale: b.scale(root)},
		Columns:            b.columns(root),
		SelectableFields:   b.selectableFields(root, schema),
		Schema:             crdSchema{Root: schema},
	}, true
}

// emptyCRD has the names on which all versions agree, and no version yet.
func emptyCRD(root annotation.Root) CRD {
	option := root.CRD
	scope := namespaced
	if option.GetScope() == crdpb.ScopeType_ST_CLUSTER {
		scope = clusterScoped
	}
	return CRD{
		APIVersion: "apiextensions.k8s.io/v1",
		Kind:       "CustomResourceDefinition",
		Metadata: crdMetadata{
			Name:        option.GetPlural() + "." + option.GetApiGroup(),
			Annotations: map[string]openapi.Prose{},
		},
		Spec: crdSpec{
			Group: option.GetApiGroup(),
			Scope: scope,
			Names: crdNames{
				Kind:     option.GetKind(),
				ListKind: option.GetKind() + "List",
				Plural:   option.GetPlural(),
				Singular: option.GetSingular(),
			},
		},
	}
}
