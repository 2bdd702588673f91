package merge

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// origin is where an extra came from, which decides whether it stays.
type origin int

const (
	// withdrawn has left the render, or stands in the place of something rendered. It goes.
	withdrawn origin = iota
	// inherited is a predecessor's. It goes, unless the server holds it immutable.
	inherited
	// defaulted is nobody's, so the server or a webhook filled it in. It goes, for them to
	// fill in anew, unless it is immutable or only a create would fill it in.
	defaulted
	// unclear lies in a map that is claimed as a whole. That map is atomic, or was applied
	// empty and has gained defaults. It goes, unless only a create would fill it in.
	unclear
	// foreign is another manager's. It stays, unless the server refuses the render beside it.
	foreign
	// pinned stays in any case.
	pinned
)

func (p *Plan) originOf(parent, n node) origin {
	if _, found := p.pinnedValue(n.path); found {
		return pinned
	}
	if special, found := p.specialOrigin(n); found {
		return special
	}
	inMetadata := under(n.path, "metadata")
	switch {
	case heldByOthers(n.claims):
		return p.foreignOrigin(parent, n)
	case n.claims.has(applier):
		return withdrawn
	case n.claims.has(predecessor):
		return inherited
	case inMetadata && n.claims.has(rewriter):
		return withdrawn
	case inMetadata:
		// Metadata has no defaults that go stale, and admission adds finalizers to it.
		return pinned
	}
	if _, hasParts := parent.claims.somePart(); !hasParts && len(parent.claims) > 0 {
		return unclear
	}
	if p.othersUseAnotherVersion() {
		return foreign
	}
	return defaulted
}

// heldByOthers reports whether another manager wants a field. One that shares it
// with berth's apply through a plain update only happened to write the value first.
func heldByOthers(c claims) bool {
	return slices.ContainsFunc(c.by(other), func(one claim) bool {
		return !c.has(applier) || one.applies() || one.Subresource != ""
	})
}

func (p *Plan) foreignOrigin(parent, n node) origin {
	scaled := slices.ContainsFunc(n.claims, func(one claim) bool { return one.Subresource != "" })
	switch {
	case scaled || under(n.path, "metadata"):
		return pinned
	case n.isItem() && p.displacesRenderedItem(parent, n):
		return withdrawn
	}
	return foreign
}

// othersUseAnotherVersion reports whether a field that seems to be nobody's may be another manager's under another name.
func (p *Plan) othersUseAnotherVersion() bool {
	// The server also stops recording managers while an entry names a version that a definition has lost.
	custom := kube.RefOf(p.Body).Custom()
	return slices.ContainsFunc(p.managers, func(m *manager) bool {
		mayHideFields := m.Subresource != "status" && (custom || m.role == other)
		return mayHideFields && m.APIVersion != p.Body.GetAPIVersion()
	})
}

// bookkeeping are the prefixes of the annotations that predecessors keep for themselves.
var bookkeeping = []string{corev1.LastAppliedConfigAnnotation, "meta.helm.sh/", "kustomize.toolkit.fluxcd.io/", "argocd.argoproj.io/tracking-id"}

// specialOrigin knows the few built-in fields that managedFields and dry runs tell too little about.
func (p *Plan) specialOrigin(n node) (_ origin, found bool) {
	ref := kube.RefOf(p.Body)
	if ref.Custom() || n.claims.has(applier) {
		return 0, false
	}
	name := fieldNames(n.path)
	annotation, isAnnotation := strings.CutPrefix(name, "metadata.annotations.")
	switch {
	case ref.Kind == "Deployment" && isAnnotation:
		// Any change to a Deployment's annotations raises its generation.
		return pinned, slices.ContainsFunc(bookkeeping, func(prefix string) bool { return strings.HasPrefix(annotation, prefix) })
	case strings.HasSuffix(name, "spec.serviceAccount"):
		// This old spelling mirrors serviceAccountName, whoever seems to own it.
		return defaulted, true
	case name == "spec.replicas" && len(n.claims) == 0:
		// The server records no manager when an autoscaler changes a number that nobody owned.
		return pinned, true
	case ref.Kind == "Service" && name == "spec.ports.nodePort" && !n.claims.has(other):
		// The server would give it back only to a port that keeps its name.
		return foreign, true
	case ref.Kind == "Secret" && name == "type":
		// It is immutable, and to know that saves each update of a Secret a dry run.
		return pinned, true
	}
	return 0, false
}
