package merge

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// role is what a field manager is to berth.
type role int

const (
	// other is a controller or a person.
	other role = iota
	// applier is berth's own apply.
	applier
	// rewriter is berth's own patch. It has whatever the patch changed, defaults included.
	rewriter
	// predecessor is a tool that deployed the object before berth did.
	predecessor
)

// manager is an entry of managedFields.
type manager struct {
	metav1.ManagedFieldsEntry
	role   role
	fields *fieldpath.Set
}

// deployTools are the managers that write whole manifests: kubectl apply, Helm 3 and 4, Flux, kapp and Argo CD.
var deployTools = []string{
	"kubectl-client-side-apply", "kubectl-last-applied", "helm", "helm-controller", "kustomize-controller",
	"kapp", "argocd-controller", "argocd-application-controller",
}

// handTools are the managers that people edit with, besides kubectl's. Web consoles go by their browser's name.
var handTools = []string{"oc", "k9s", "curl", "node-fetch", "Mozilla", "dashboard", "headlamp", "before-first-apply"}

// readManagers gives each entry of the live object's managedFields its role.
func readManagers(live, body *unstructured.Unstructured) ([]*manager, error) {
	var managers []*manager
	for _, entry := range live.GetManagedFields() {
		m := &manager{ManagedFieldsEntry: entry, fields: &fieldpath.Set{}}
		if entry.FieldsV1 != nil {
			if err := m.fields.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
				return nil, fmt.Errorf("reading the managedFields of %s: %w", entry.Manager, err)
			}
		}
		if entry.Manager == kube.FieldManager && entry.Subresource == "" {
			m.role = rewriter
			if m.applies() {
				m.role = applier
			}
		}
		managers = append(managers, m)
	}
	for _, m := range findPredecessors(managers, body) {
		m.role = predecessor
	}
	return managers, nil
}

// findPredecessors picks the deploy tools that deployed this object. One that only
// added to it, as a Job does that fills a chart's Secret, is just another manager.
func findPredecessors(managers []*manager, body *unstructured.Unstructured) []*manager {
	tools := slices.DeleteFunc(slices.Clone(managers), func(m *manager) bool { return !m.deploys(body) })
	if at := slices.IndexFunc(managers, func(m *manager) bool { return m.role == applier }); at >= 0 {
		// An earlier berth adopted the object, and left the tool its share in the same fields.
		applied := managers[at].fields.Leaves()
		return slices.DeleteFunc(tools, func(m *manager) bool { return m.fields.Leaves().Intersection(applied).Empty() })
	}
	authors := slices.DeleteFunc(slices.Clone(tools), func(m *manager) bool { return !m.setsValueOf(body) })
	if len(authors) > 0 {
		return authors
	}
	return tools
}

func (m *manager) applies() bool { return m.Operation == metav1.ManagedFieldsOperationApply }

// deploys reports whether the manager is a tool that deploys objects such as this one.
func (m *manager) deploys(object *unstructured.Unstructured) bool {
	if m.Subresource != "" {
		return false
	}
	kind := kube.RefOf(object).GroupKind()
	holdsData := kind == kube.Secret || kind == kube.ConfigMap
	rendersData := object.Object["data"] != nil || object.Object["binaryData"] != nil
	if m.byHand() && (kind == kube.Namespace || holdsData && !rendersData) {
		// A package renders these only to be sure that they exist, and people prepare them beforehand.
		return false
	}
	switch m.Manager {
	case "kubectl":
		// This is kubectl apply --server-side. Before 1.19, every edit had the name too.
		return m.applies()
	case "kubectl-create", "kubectl-replace":
		// People create these from literals, and then no manifest has their data.
		return !holdsData
	}
	return slices.Contains(deployTools, m.Manager)
}

// byHand reports whether a person is behind the manager, as far as its name tells.
func (m *manager) byHand() bool {
	return strings.HasPrefix(m.Manager, "kubectl") || slices.Contains(handTools, m.Manager)
}

// setsValueOf reports whether the manager has a string, a number or a boolean that the object has too.
func (m *manager) setsValueOf(object *unstructured.Unstructured) (sets bool) {
	m.fields.Iterate(func(path fieldpath.Path) {
		found, _ := lookup(object.Object, path)
		switch found.(type) {
		case string, int64, float64, bool:
			sets = true
		}
	})
	return sets
}

func (p *Plan) hasManager(r role) bool {
	return slices.ContainsFunc(p.managers, func(m *manager) bool { return m.role == r })
}

// claim is what one manager has of a field.
type claim struct {
	*manager
	// whole is true if the manager has the field itself, and within is what it has inside it.
	whole  bool
	within *fieldpath.Set
}

// claims are those of all managers on one field.
type claims []claim

// at returns the claims on a part of the field.
func (c claims) at(element fieldpath.PathElement) claims {
	var next claims
	for _, outer := range c {
		inner := claim{manager: outer.manager, whole: outer.within.Members.Has(element), within: outer.within.WithPrefix(element)}
		if inner.whole || !inner.within.Empty() {
			next = append(next, inner)
		}
	}
	return next
}

// by returns the claims of the managers in a role.
func (c claims) by(r role) claims {
	return slices.DeleteFunc(slices.Clone(c), func(one claim) bool { return one.role != r })
}

func (c claims) has(r role) bool {
	return slices.ContainsFunc(c, func(one claim) bool { return one.role == r })
}

// onItem returns the claims that decide whether a list's item stays: those of the managers that added it.
func (c claims) onItem() claims {
	added := slices.DeleteFunc(slices.Clone(c), func(one claim) bool { return !one.whole })
	if len(added) == 0 {
		return c
	}
	return added
}

// somePart returns the element of any claimed part of the field. An atomic or an empty field has none.
func (c claims) somePart() (_ fieldpath.PathElement, found bool) {
	for _, one := range c {
		// These iterators cannot be stopped early.
		elements := slices.AppendSeq(slices.Collect(one.within.Members.All()), one.within.Children.All())
		if len(elements) > 0 {
			return elements[0], true
		}
	}
	return fieldpath.PathElement{}, false
}
