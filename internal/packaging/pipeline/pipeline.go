// Package pipeline leads from an install to a stored revision. The command line
// and the controller both call it, so a diff shows what the cluster will get.
//
// Its stages, in order:
//
//	Resolve   install.go   picks a version for an install, and makes its App
//	Connect   target.go    reaches the App's cluster, as the App's identity
//	Load      deployed.go  reads the inventory and the current revision there
//	Fetch     fetch.go     reads the App's Secrets and ConfigMaps, and gets its files
//	Prepare   build.go     gathers a render's inputs, and tells whether the current revision answers them
//	Render    render.go    runs the steps, and answers what they ask of registries and the cluster
//	          revision.go  turns the result into the next revision
//	          helm.go      adds what hooks need, and takeover.go the releases that pass from Helm to the App
//	Commit    commit.go    stores that revision, and later how its deploy went
//	RollBack  rollback.go  makes a revision out of earlier ones
//
// Package deploy then plans and applies the revision. Callers differ only in the
// fields of Pipeline: where references are read, who renders, and what is cached.
package pipeline

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

// Pipeline is safe for concurrent use.
type Pipeline struct {
	Reader Reader
	// Settings returns the current ones. The controller's can change while it runs.
	Settings func(context.Context) (Settings, error)
	// Renderer is render.Run, in this process or in another.
	Renderer func(context.Context, render.Inputs) (render.Result, error)
	// GlobalNamespace returns the one whose Packages every namespace can install.
	GlobalNamespace func(context.Context) string

	// Cluster is the one that holds the resources. It is nil for a render with no cluster.
	Cluster *cluster.Connection
	// Impersonate makes each App act as its service account, and not as Cluster's own user.
	Impersonate bool
	// Facts, where set, replace what a cluster says of itself.
	Facts render.Cluster
	// TolerateSlotFailures lets a render succeed although a slot other than the default one fails.
	TolerateSlotFailures bool
	// Cache, if set, saves reading revisions again.
	Cache *Cache

	remotes cluster.Remotes
}

// Settings are what an operator may configure.
type Settings struct {
	Fetcher *fetch.Fetcher
	// DeployOptions are rawOptions that each App's own override.
	DeployOptions []string
}

// Reader is where resources are read: the user's files, a cluster, or the controller's cache of one.
// Each method returns nil, and no error, for what is not there.
type Reader interface {
	// Data returns a Secret or a ConfigMap.
	Data(ctx context.Context, namespace string, key references.Key) (references.Data, error)
	// Packages returns the Packages of a name in some namespaces. If there are
	// none it returns all the others, so that an error can suggest a name.
	Packages(ctx context.Context, namespaces []string, refName string) ([]datapackaging.Package, error)
	// NamespaceAnnotations returns those of a Namespace.
	NamespaceAnnotations(ctx context.Context, namespace string) (map[string]string, error)
	// App and Install return a resource as the cluster has it.
	App(ctx context.Context, name types.NamespacedName) (*kappctrl.App, error)
	Install(ctx context.Context, name types.NamespacedName) (*packaging.PackageInstall, error)
}

// Run fetches and renders an App, unless its current revision answers the same inputs.
func (p *Pipeline) Run(ctx context.Context, request Request) (*Build, error) {
	fetched, err := p.Fetch(ctx, request.App.Namespace, request.App.Spec, request.StandIns)
	if err != nil {
		return nil, err
	}
	return p.Build(ctx, request, fetched)
}

// Build is Run for a caller that has fetched already. With an error it may still return a build, for its warnings.
func (p *Pipeline) Build(ctx context.Context, request Request, fetched *Fetched) (*Build, error) {
	if err := request.Target.CheckSources(fetched); err != nil {
		return nil, err
	}
	fetched.ResolveKnownTags(ctx, request.Target.current())
	build, err := p.Prepare(request, fetched)
	if err != nil {
		return nil, err
	}
	upToDate, err := build.UpToDate(ctx)
	if err != nil {
		return build, err
	}
	if !upToDate {
		return build, build.Render(ctx)
	}
	build.Revision, err = request.Target.Revision(ctx)
	if err == nil {
		build.Warnings = build.Revision.Warnings
	}
	return build, err
}
