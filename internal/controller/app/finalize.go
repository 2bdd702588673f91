package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// How long an App may keep its namespace from going: when deleting fails, and when it is merely slow.
const (
	graceForFailure  = 5 * time.Second
	graceForProgress = 2 * time.Minute
)

// finalize deletes the App's objects, even while it is paused, and then lets it go.
func (p *pass) finalize(ctx context.Context) (reconcile.Result, error) {
	if !controllerutil.ContainsFinalizer(p.app, finalizer) || p.app.Spec.NoopDelete {
		return reconcile.Result{}, p.RemoveFinalizer(ctx, p.app, finalizer)
	}
	terminating, err := p.namespaceTerminating(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	p.due = p.status.ObservedGeneration != p.app.Generation
	state, gone := p.deleteObjects(ctx, terminating != nil)
	if err := ctx.Err(); err != nil {
		return reconcile.Result{}, err
	}
	waited := time.Since(p.app.DeletionTimestamp.Time)
	if terminating != nil && !gone && (waited > graceForProgress || state.IsFailure() && waited > graceForFailure) {
		p.abandon(ctx, terminating, state.Message)
		gone = true
	}
	if gone {
		return reconcile.Result{}, p.RemoveFinalizer(ctx, p.app, finalizer)
	}
	if timeout := p.target.Options.Delete.WaitTimeout; !state.IsFailure() && timeout > 0 && waited > timeout {
		state = report.DeleteFailed(fmt.Errorf("timed out after %s waiting for %s", timeout, state.Message))
	}
	return reconcile.Result{RequeueAfter: pollAfter(waited, time.Second)}, p.report(ctx, state)
}

func (p *pass) deleteObjects(ctx context.Context, terminating bool) (_ report.State, gone bool) {
	started := time.Now()
	err := p.connectForDeletion(ctx, terminating)
	if err != nil && p.neverDeployed(ctx) {
		return report.State{}, true
	}
	var result deploy.Result
	if err == nil {
		lost := terminating && !p.inventory.Stored() && len(p.inventory.Entries) == 0 && p.reachesOutside()
		if lost {
			return report.DeleteFailed(errors.New("its inventory went with the namespace")), false
		}
		result, err = p.target.Delete(ctx, p.inventory)
		p.keep(ctx, result.Inventory)
	}
	if errors.Is(err, inventory.ErrStale) {
		p.inventory = nil
		return report.Deleting(""), false
	}
	if err == nil && result.State() == deploy.Ready {
		return report.State{}, true
	}
	const wayOut = "\nTo delete the App and leave its objects, set spec.noopDelete."
	if err != nil {
		p.deployFailed(started, err)
		return report.DeleteFailed(errors.New(err.Error() + wayOut)), false
	}
	state := report.Deleting(result.Summary())
	if result.State() == deploy.Failed {
		state = report.DeleteFailed(errors.New(result.Summary() + wayOut))
	}
	p.describe(started, result, state)
	return state, false
}

func (p *pass) connectForDeletion(ctx context.Context, terminating bool) (err error) {
	if p.target, err = p.Preparer.TargetForDeletion(ctx, p.app); err != nil {
		return err
	}
	if terminating && p.inventory != nil {
		// The stored one is going with the namespace.
		p.target.Mask = p.masker(ctx)
		return nil
	}
	return p.loadInventory(ctx)
}

// neverDeployed lets an App go whose identity never worked, and so cannot be used to look for objects.
func (p *pass) neverDeployed(ctx context.Context) bool {
	if p.status.Deploy != nil && p.status.Deploy.Kapp != nil || p.inventory != nil && len(p.inventory.Entries) > 0 {
		return false
	}
	// Berth's record, and kapp's.
	for _, record := range []string{inventory.Name(p.app.Name), p.app.Name + ".app"} {
		if version, err := p.storedVersion(ctx, record); err != nil || version != "" {
			return false
		}
	}
	return true
}

// reachesOutside reports whether the status knows of objects that will not go with the namespace.
func (p *pass) reachesOutside() bool {
	if p.status.Deploy == nil || p.status.Deploy.Kapp == nil {
		return false
	}
	return slices.ContainsFunc(p.status.Deploy.Kapp.AssociatedResources.Namespaces, func(namespace string) bool { return namespace != p.app.Namespace })
}

// abandon reports what stays behind. The event is the namespace's, which is
// kept in the namespace "default": nothing new may be stored in one that is going.
func (p *pass) abandon(ctx context.Context, namespace *metav1.PartialObjectMetadata, why string) {
	identity, _ := prepare.Identity(p.app.Spec.Settings)
	var left []string
	if p.inventory != nil {
		for _, entry := range p.inventory.Entries {
			ours := entry.Mode != inventory.Awaited && entry.Mode != inventory.Ignored
			if ours && (entry.Namespace != p.app.Namespace || identity.Kind != prepare.ServiceAccount) {
				left = append(left, entry.String())
			}
		}
	}
	if len(left) == 0 && (p.inventory == nil || len(p.inventory.Entries) == 0) && p.status.Deploy != nil && p.status.Deploy.Kapp != nil {
		if p.reachesOutside() || identity.Kind != prepare.ServiceAccount {
			left = []string{"any objects labelled " + p.status.Deploy.Kapp.AssociatedResources.Label}
		}
	}
	if len(left) > 0 {
		cause, _, _ := strings.Cut(why, "\n")
		p.Metrics.Abandoned.Inc()
		p.Warn(ctx, namespace, "ObjectsLeftBehind", fmt.Sprintf("App %s went with its namespace and could not remove %s (%s)", p.key, strings.Join(left, ", "), cause))
	}
}

// namespaceTerminating returns the App's namespace if it is being deleted.
func (p *pass) namespaceTerminating(ctx context.Context) (*metav1.PartialObjectMetadata, error) {
	namespace := prepare.Metadata("Namespace")
	err := p.Client.Get(ctx, types.NamespacedName{Name: p.app.Namespace}, namespace)
	if apierrors.IsNotFound(err) || err == nil && namespace.DeletionTimestamp == nil {
		// Not found means that the watch has yet to see a new one.
		return nil, nil
	}
	return namespace, err
}
