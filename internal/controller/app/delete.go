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

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/pipeline"
)

// How long an App may keep its namespace from going: when deleting fails, and when it is merely slow.
const (
	graceForFailure  = 5 * time.Second
	graceForProgress = 2 * time.Minute
)

// delete removes the App's objects, even while it is paused.
func (s *appSync) delete(ctx context.Context) (event, error) {
	if s.objectsGone || !controllerutil.ContainsFinalizer(s.app, finalizer) || s.app.Spec.NoopDelete {
		return done, nil
	}
	namespace, err := s.terminatingNamespace(ctx)
	if err != nil {
		return "", err
	}
	// Nothing may hold up the deletion of a namespace.
	if namespace == nil {
		dependents, err := s.dependents(ctx)
		if dependents != "" || err != nil {
			s.outcome = report.Deleting(dependents)
			s.deletionBegan = time.Time{}
			return mustWait, err
		}
	}
	if s.deletionBegan.IsZero() {
		s.deletionBegan = s.app.DeletionTimestamp.Time
		// The time that dependents took does not count against this App.
		if strings.HasPrefix(s.status.Condition(kappctrl.Deleting).Message, heldByDependents) {
			s.deletionBegan = time.Now()
		}
	}
	s.synced = s.status.ObservedGeneration != s.app.Generation
	gone := s.deleteObjects(ctx, namespace != nil)
	if gone || ctx.Err() != nil {
		return done, ctx.Err()
	}
	waited := time.Since(s.deletionBegan)
	outOfGrace := waited > graceForProgress || s.outcome.IsFailure() && waited > graceForFailure
	if namespace != nil && outOfGrace {
		s.abandon(ctx, namespace, s.outcome.Message)
		return done, nil
	}
	if !s.outcome.IsFailure() {
		timeout := s.target.Options.Delete.WaitTimeout
		if timeout > 0 && waited > timeout {
			s.outcome = report.DeleteFailed(fmt.Errorf("timed out after %s waiting for %s", timeout, s.outcome.Message))
		}
	}
	s.poll = pollAfter(waited, time.Second)
	return mustWait, nil
}

// deleteObjects reports whether they have all gone, and otherwise sets the outcome.
func (s *appSync) deleteObjects(ctx context.Context, namespaceTerminates bool) (gone bool) {
	const wayOut = "\nTo delete the App and leave its objects, set spec.noopDelete."
	started := time.Now()
	fail := func(err error) {
		s.deployFailed(started, err)
		s.outcome = report.DeleteFailed(errors.New(err.Error() + wayOut))
	}
	if err := s.connectForDeletion(ctx, namespaceTerminates); err != nil {
		fail(err)
		return s.neverDeployed(ctx)
	}
	if namespaceTerminates && !s.deployed.Installed() && s.reachesOutside() {
		s.outcome = report.DeleteFailed(errors.New("its inventory went with the namespace"))
		return false
	}
	// A namespace that is going takes the revisions with it, and lets no hook be created. An edit counts as a kick.
	s.target.SkipDeleteHooks = s.target.SkipDeleteHooks || namespaceTerminates
	s.target.RetryDeleteHooks = s.synced
	result, err := s.target.Delete(ctx, s.deployed.Inventory)
	s.track(ctx, result.Inventory)
	s.warnOfOrphans(ctx, result)
	switch {
	case pipeline.IsStale(err):
		s.deployed = nil
		s.outcome = report.Deleting("")
		return false
	case err != nil:
		fail(err)
		return false
	case result.State() == deploy.Ready:
		return true
	case result.State() == deploy.Failed:
		s.outcome = report.DeleteFailed(errors.New(result.Summary() + wayOut))
	default:
		s.outcome = report.Deleting(result.Summary())
	}
	s.describe(started, result, s.outcome)
	return false
}

// warnOfOrphans says in an event why objects stay, since the status goes with the App.
func (s *appSync) warnOfOrphans(ctx context.Context, result deploy.Result) {
	orphaned := slices.ContainsFunc(result.Objects, func(object deploy.Status) bool { return object.Action == deploy.Orphan })
	if orphaned && len(result.Warnings) > 0 {
		s.Warn(ctx, s.app, "ObjectsLeftBehind", strings.Join(result.Warnings, "\n"))
	}
}

// connectForDeletion does without the service account, which may have gone
// before the App. The bindings that remain decide what can still be removed.
func (s *appSync) connectForDeletion(ctx context.Context, namespaceTerminates bool) error {
	target, err := s.Environment.Pipeline.Connect(ctx, s.app)
	if err != nil {
		return err
	}
	s.target = target
	if namespaceTerminates && s.deployed != nil {
		// The stored inventory is going with the namespace.
		target.Deployed = s.deployed
		return nil
	}
	return s.loadDeployed(ctx, s.synced)
}

// neverDeployed lets an App go whose identity never worked, and so cannot be used to look for objects.
func (s *appSync) neverDeployed(ctx context.Context) bool {
	statusHasObjects := s.status.Deploy != nil && s.status.Deploy.Kapp != nil
	if statusHasObjects || len(s.knownEntries()) > 0 {
		return false
	}
	unconnected := deploy.App{Namespace: s.app.Namespace, Name: s.app.Name, Absent: s.Environment.Absent}
	return unconnected.KnownToHaveNoRecord(ctx)
}

func (m *memory) knownEntries() []inventory.Entry {
	if m.deployed == nil {
		return nil
	}
	return m.deployed.Inventory.Entries
}

// reachesOutside reports whether the status knows of objects that will not go with the namespace.
func (s *appSync) reachesOutside() bool {
	if s.status.Deploy == nil || s.status.Deploy.Kapp == nil {
		return false
	}
	return slices.ContainsFunc(s.status.Deploy.Kapp.AssociatedResources.Namespaces, func(namespace string) bool { return namespace != s.app.Namespace })
}

// abandon reports what stays behind. The event is the namespace's, which is
// kept in the namespace "default": nothing new may be stored in one that is going.
func (s *appSync) abandon(ctx context.Context, namespace *metav1.PartialObjectMetadata, why string) {
	identity, _ := cluster.Identity(s.app.Spec.Settings)
	remote := identity.Kind != cluster.ServiceAccount
	var left []string
	for _, entry := range s.knownEntries() {
		ours := entry.Mode != inventory.Awaited && entry.Mode != inventory.Ignored
		if ours && (entry.Namespace != s.app.Namespace || remote) {
			left = append(left, entry.String())
		}
	}
	onlyStatusKnows := len(s.knownEntries()) == 0 && s.status.Deploy != nil && s.status.Deploy.Kapp != nil
	if onlyStatusKnows && (s.reachesOutside() || remote) {
		left = []string{"any objects labelled " + s.status.Deploy.Kapp.AssociatedResources.Label}
	}
	if len(left) > 0 {
		cause, _, _ := strings.Cut(why, "\n")
		s.Metrics.Abandoned.Inc()
		s.Warn(ctx, namespace, "ObjectsLeftBehind", fmt.Sprintf("App %s went with its namespace and could not remove %s (%s)", s.key, strings.Join(left, ", "), cause))
	}
}

// terminatingNamespace returns the App's namespace if it is being deleted.
func (s *appSync) terminatingNamespace(ctx context.Context) (*metav1.PartialObjectMetadata, error) {
	namespace := environment.Metadata("Namespace")
	err := s.Client.Get(ctx, types.NamespacedName{Name: s.app.Namespace}, namespace)
	if apierrors.IsNotFound(err) || err == nil && namespace.DeletionTimestamp == nil {
		// Not found means that the watch has yet to see a new one.
		return nil, nil
	}
	return namespace, err
}
