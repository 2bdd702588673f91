package render

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/facts"
)

// ignoreOwnWrites takes the App's own objects and APIs out of what its steps asked about.
// Applying this render changes those, and that must not cause the next.
func (r *run) ignoreOwnWrites(objects manifest.Stream) {
	asks := func(made StepMemo) bool { return len(made.Assumptions.Lookups) > 0 || made.Assumptions.NeedsAPIs() }
	if !slices.ContainsFunc(r.made, asks) {
		return
	}
	// The last render's objects count too, since this apply prunes them.
	written := slices.Clone(objects)
	for _, made := range r.Memo.Steps {
		written = append(written, made.Output.Stream...)
	}
	written, _ = written.Flatten()
	var own []facts.Owned
	for _, doc := range written {
		own = append(own, facts.Owned{Group: doc.ID().Group, Kind: doc.Kind, Namespace: r.landing(doc.Namespace), Name: doc.Name})
	}
	// A chart that makes a CRD only while it is missing would otherwise add and prune it for ever.
	isOwnAPI := func(api string) bool {
		return slices.ContainsFunc(written, func(doc manifest.Document) bool { return defines(doc, api) })
	}
	for i, made := range r.made {
		assumed := made.Assumptions.Ignoring(own, r.Answers)
		assumed.Served = slices.DeleteFunc(slices.Clone(assumed.Served), isOwnAPI)
		assumed.NotServed = slices.DeleteFunc(slices.Clone(assumed.NotServed), isOwnAPI)
		r.made[i].Assumptions = assumed
	}
}

// defines reports whether a document is the CRD of an API, given as GROUP/VERSION
// or GROUP/VERSION/KIND. It searches the text, since a CRD is slow to parse.
func defines(doc manifest.Document, api string) bool {
	parts := strings.Split(api, "/")
	_, group, _ := strings.Cut(doc.Name, ".")
	if doc.Kind != "CustomResourceDefinition" || group != parts[0] {
		return false
	}
	return !slices.ContainsFunc(parts[1:], func(part string) bool { return !bytes.Contains(doc.Text, []byte(part)) })
}

// landing returns the namespace in which an object with the given one is applied, if its kind has any.
func (r *run) landing(namespace string) string {
	spec := r.App.Spec
	fallback := spec.DefaultNamespace
	if spec.Cluster != nil {
		fallback = cmp.Or(fallback, spec.Cluster.Namespace, r.ClusterNamespace)
	}
	namespace = cmp.Or(namespace, fallback, r.App.Namespace)
	if len(spec.Deploy) == 0 || spec.Deploy[0].Kapp == nil {
		return namespace
	}
	kapp := spec.Deploy[0].Kapp
	namespace = cmp.Or(kapp.IntoNs, namespace)
	for _, pair := range kapp.MapNs {
		if from, to, _ := strings.Cut(pair, "="); from == namespace {
			return to
		}
	}
	return namespace
}
