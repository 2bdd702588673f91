package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/dependency"
)

// checkDependencies finds what the App must wait for. It reads only the cache, and a watch wakes it again.
func (s *appSync) checkDependencies(ctx context.Context) (event, error) {
	wasWaiting := s.awaited != ""
	s.awaited = s.unmetDependencies(ctx)
	if s.awaited == "" {
		if wasWaiting {
			s.schedule.Expire()
		}
		return s.awaitArrivals(ctx)
	}
	s.cancelFetch()
	// An App that has objects goes on to have them repaired.
	if !s.neverDeployed(ctx) {
		return done, nil
	}
	s.outcome = report.WaitingFor(s.awaited)
	return dependencyAwaited, nil
}

// unmetDependencies says which of the App's dependencies are not ready, or returns "".
func (s *appSync) unmetDependencies(ctx context.Context) string {
	lookup := s.lookup(ctx)
	if err := dependency.Cycle(s.app, lookup); err != nil {
		return err.Error()
	}
	var faults []string
	for _, on := range s.app.Spec.DependsOn {
		name := dependency.Target(s.app, on)
		if fault := s.faultOf(ctx, name, on); fault != "" {
			faults = append(faults, name.String()+" "+fault)
		}
	}
	if len(faults) == 0 {
		return ""
	}
	return "waiting for spec.dependsOn: " + strings.Join(faults, "; ")
}

func (s *appSync) faultOf(ctx context.Context, name types.NamespacedName, on kappctrl.Dependency) string {
	app := s.lookup(ctx)(name)
	// An install that has been edited may not have passed that on to its App yet.
	var install packaging.PackageInstall
	hasInstall := s.Client.Get(ctx, name, &install, client.UnsafeDisableDeepCopy) == nil
	switch {
	case app == nil && !hasInstall:
		return "does not exist"
	case app == nil, hasInstall && !dependency.IsReady(install.Status.Status, install.Generation):
		return "is not ready"
	case app.DeletionTimestamp != nil:
		return "is being deleted"
	case !dependency.IsReady(app.Status.Status, app.Generation):
		return "is not ready"
	}
	return dependency.VersionFault(on, app.Annotations[catalog.VersionAnnotation])
}

// lookup returns the cache's own copies of Apps.
func (s *appSync) lookup(ctx context.Context) dependency.Lookup {
	return func(name types.NamespacedName) *kappctrl.App {
		var app kappctrl.App
		if s.Client.Get(ctx, name, &app, client.UnsafeDisableDeepCopy) != nil {
			return nil
		}
		return &app
	}
}

// awaitArrivals gives a new App's Secrets and service account a moment to be
// created. One `kubectl apply` may bring them after the App, and that is no failure.
func (s *appSync) awaitArrivals(ctx context.Context) (event, error) {
	grace := schedule.GraceLeft(s.app)
	if !s.isNew || grace <= 0 {
		return done, nil
	}
	keys := catalog.References(s.app.Spec)
	if identity, err := cluster.Identity(s.app.Spec.Settings); err == nil {
		keys = append(keys, identity)
	}
	for _, key := range keys {
		version, err := s.Environment.Version(ctx, string(key.Kind), types.NamespacedName{Namespace: s.app.Namespace, Name: key.Name})
		if version == "" || err != nil {
			s.poll = grace + time.Millisecond
			return mustWait, err
		}
	}
	return done, nil
}

const heldByDependents = "waiting for the Apps that depend on it to go: "

// dependents says which Apps hold up this one's deletion, or returns "".
func (s *appSync) dependents(ctx context.Context) (string, error) {
	var list kappctrl.AppList
	if err := s.Client.List(ctx, &list, client.MatchingFields{dependsOnIndex: s.key.String()}, client.UnsafeDisableDeepCopy); err != nil {
		return "", err
	}
	var names []string
	for i := range list.Items {
		dependent := &list.Items[i]
		name := dependency.Name(dependent)
		// The members of a cycle would wait for each other for ever.
		if dependency.MayHold(dependent, s.app) && dependency.Path(s.app, name, s.lookup(ctx)) == nil {
			names = append(names, name.String())
		}
	}
	if len(names) == 0 {
		return "", nil
	}
	slices.Sort(names)
	return heldByDependents + strings.Join(names, ", "), nil
}
