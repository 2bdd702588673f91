package order

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Rank is a stage of the built-in order.
type Rank int

// The stages, in order. All that is applied comes before all that is deleted.
const (
	applyDefinitions Rank = iota
	applyConfiguration
	applyBindings
	applyRest

	// Custom resources and their definitions go while their operator still runs, to
	// lift their finalizers. A nested App goes while its service account still exists.
	deleteCustom
	deleteDefinitions
	deleteRest
	deleteConfiguration
	deleteNamespaces
)

// early lists the kinds that workloads need, with the groups that kapp puts them in.
var early = map[string]struct {
	rank   Rank
	groups []string
}{
	"Namespace": {applyDefinitions, []string{"namespaces"}},
	"CustomResourceDefinition.apiextensions.k8s.io": {applyDefinitions, []string{"crds"}},

	"ServiceAccount":                        {applyConfiguration, []string{"pod-related", "serviceaccount"}},
	"ConfigMap":                             {applyConfiguration, []string{"pod-related"}},
	"Secret":                                {applyConfiguration, []string{"pod-related"}},
	"LimitRange":                            {applyConfiguration, []string{"pod-related"}},
	"ResourceQuota":                         {applyConfiguration, []string{"pod-related"}},
	"NetworkPolicy.networking.k8s.io":       {applyConfiguration, []string{"pod-related"}},
	"PriorityClass.scheduling.k8s.io":       {applyConfiguration, []string{"pod-related"}},
	"RuntimeClass.node.k8s.io":              {applyConfiguration, []string{"pod-related"}},
	"StorageClass.storage.k8s.io":           {applyConfiguration, []string{"storage-class"}},
	"Role.rbac.authorization.k8s.io":        {applyConfiguration, []string{"rbac", "rbac-roles"}},
	"ClusterRole.rbac.authorization.k8s.io": {applyConfiguration, []string{"rbac", "rbac-roles"}},

	"RoleBinding.rbac.authorization.k8s.io":        {applyBindings, []string{"rbac", "rbac-role-bindings"}},
	"ClusterRoleBinding.rbac.authorization.k8s.io": {applyBindings, []string{"rbac", "rbac-role-bindings"}},
	"PersistentVolume":                             {applyBindings, []string{"storage"}},
	"PersistentVolumeClaim":                        {applyBindings, []string{"storage"}},

	"App.kappctrl.k14s.io":                {applyRest, []string{"kapp-controller-app"}},
	"PackageInstall.packaging.carvel.dev": {applyRest, []string{"kapp-controller-packageinstall"}},
}

// rank returns the stage that a change has by its kind alone.
func (c Change) rank() Rank {
	kind := c.Ref.GroupKind()
	stage, isEarly := early[kind.String()]
	switch {
	case !c.Delete && isEarly && !c.Awaited:
		return stage.rank
	case !c.Delete:
		return applyRest
	case c.Ref.Custom():
		return deleteCustom
	case kind == kube.CRD:
		return deleteDefinitions
	case kind == kube.Namespace:
		return deleteNamespaces
	case isEarly:
		return deleteConfiguration
	}
	return deleteRest
}

// late is true of what would turn the rest of its rank away until its own server is up.
func (c Change) late() bool {
	return !c.Delete && c.Ref.GroupKind().Group == "admissionregistration.k8s.io"
}

// builtinGroups returns the groups that a package's rules may name without defining them.
func (c Change) builtinGroups() (groups []string) {
	const prefix = "change-groups.kapp.k14s.io/"
	for _, name := range early[c.Ref.GroupKind().String()].groups {
		groups = append(groups, prefix+name)
	}
	if c.Ref.GroupKind() == kube.Namespace {
		groups = append(groups, prefix+"namespaces-"+c.Ref.Name)
	}
	if c.Defines != "" {
		kind := schema.ParseGroupKind(c.Defines)
		groups = append(groups, prefix+"crds-"+kind.Group+"-"+kind.Kind)
	}
	return groups
}
