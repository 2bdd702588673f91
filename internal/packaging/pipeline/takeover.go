package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/helmrelease"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// findTakeovers looks for a Helm release of the same name as each chart that has the
// lifecycle on. The render is then that release's upgrade, and its revisions count on from Helm's.
func (b *Build) findTakeovers(ctx context.Context) error {
	target := b.request.Target
	app := b.Inputs.App
	b.takeovers = nil
	for _, step := range app.Spec.Template {
		if !app.HelmLifecycle(step) {
			continue
		}
		found, err := target.findRelease(ctx, cmp.Or(step.HelmTemplate.Namespace, app.Namespace), cmp.Or(step.HelmTemplate.Name, app.Name))
		if err != nil {
			// Each of these may pass with no change to the App, so it must not be remembered as a template's fault.
			return &LookupError{err}
		}
		if found != nil {
			b.takeovers = append(b.takeovers, takeoverOf(found))
		}
	}
	return nil
}

// findRelease returns nil if Helm has no such release, and an error if it has one that cannot be taken over.
func (t *Target) findRelease(ctx context.Context, namespace, name string) (*helmrelease.Release, error) {
	// Flux keeps the records beside its HelmRelease, which is where the App that replaces it goes.
	for _, holder := range slices.Compact([]string{namespace, t.Resource.Namespace}) {
		found, err := helmrelease.Records{Namespace: holder, Name: name}.Find(ctx, t.Client)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		if found == nil || found.Namespace != namespace {
			continue
		}
		if err := found.CheckFlux(ctx, t.Client); err != nil {
			return nil, err
		}
		return found, t.checkPlacement(ctx, found)
	}
	return nil, nil
}

// checkPlacement refuses a takeover that would make a second copy of the release's objects elsewhere, and prune the first.
func (t *Target) checkPlacement(ctx context.Context, release *helmrelease.Release) error {
	for _, doc := range release.Objects {
		was := cmp.Or(doc.Namespace, release.Namespace)
		willBe, _ := t.Options.Namespace(doc.Namespace, cmp.Or(t.DefaultNamespace, t.Namespace))
		if was == willBe {
			continue
		}
		resource, err := t.Client.Resource(ctx, refOf(doc, was).GroupVersionKind())
		if kube.Transient(err) {
			return err
		}
		if resource.Namespaced {
			return fmt.Errorf("the Helm release %s/%s has %s %s in namespace %s, and the App would move it; set spec.defaultNamespace: %s, and neither intoNs nor mapNs",
				release.Namespace, release.Name, doc.Kind, doc.Name, was, release.Namespace)
		}
	}
	return nil
}

func takeoverOf(release *helmrelease.Release) revision.Takeover {
	takeover := revision.Takeover{
		Namespace:        release.Namespace,
		Name:             release.Records.Name,
		RecordsNamespace: release.Records.Namespace,
		Version:          release.Version,
	}
	for _, doc := range release.Objects {
		takeover.Objects = append(takeover.Objects, refOf(doc, cmp.Or(doc.Namespace, release.Namespace)))
	}
	return takeover
}

func refOf(doc manifest.Document, namespace string) kube.Ref {
	return kube.Ref{APIVersion: doc.APIVersion, Kind: doc.Kind, Namespace: namespace, Name: doc.Name}
}

// nextNumber returns the number of the revision that is being built. A chart may
// name a Job by it, so after a takeover it must be one that Helm has not used.
func (b *Build) nextNumber() int {
	number := b.request.Target.nextNumber()
	for _, takeover := range b.takeovers {
		number = max(number, takeover.Version+1)
	}
	return number
}

// isUpgrade reports whether the App, or a release that it takes over, is running.
func (b *Build) isUpgrade() bool {
	target := b.request.Target
	if len(b.takeovers) > 0 {
		return true
	}
	// Definitions go in before the first hook, so they do not show that an install is over.
	if run, hasHooks := target.Deployed.Inventory.Helm.Hooks[kappctrl.DefaultSlot]; hasHooks {
		return !run.Owes(hooks.PreInstall)
	}
	return target.running()
}
