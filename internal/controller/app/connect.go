package app

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/references"
)

// connect reaches the App's cluster, and decides whether a sync is due.
func (s *appSync) connect(ctx context.Context) (event, error) {
	due, err := s.isDue(ctx)
	if err != nil {
		return "", err
	}
	s.target, err = s.Environment.Connect(ctx, s.app)
	if err == nil {
		err = s.loadDeployed(ctx, due)
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		if due {
			s.cancelFetch()
			s.beginSync()
		}
		s.outcome = s.deployFailed(time.Now(), err)
		s.block(s.outcome)
		return faulted, nil
	}
	switch {
	case s.awaited != "":
		if due {
			s.schedule.Begin(s.inputs, s.period)
		}
		return stillBlocked, nil
	case due || s.fetch != nil:
		return syncDue, nil
	case s.blocker != nil:
		return stillBlocked, nil
	}
	return done, nil
}

func (s *appSync) isDue(ctx context.Context) (bool, error) {
	settings, err := s.Environment.Settings(ctx)
	if err != nil {
		return false, err
	}
	versions, err := s.Environment.Versions(ctx, s.app.Namespace, inputsOf(s.app))
	if err != nil {
		return false, err
	}
	s.expired = catalog.ExpiredSlots(s.app, time.Now())
	// Templates can read labels and annotations, which do not raise the generation.
	s.lastingInputs = inventory.Digest(fmt.Sprint(s.app.UID, s.app.Generation, s.app.Labels, s.app.Annotations, s.expired), versions)
	s.inputs = fmt.Sprint(s.lastingInputs, s.notices.Load())
	s.period = settings.AppPeriod(s.app.Spec.SyncPeriod)
	if s.canResume() {
		s.resume()
	}
	return s.schedule.Due(s.inputs), nil
}

// beginSync makes this reconcile count as a sync, and sets the time of the next.
func (s *appSync) beginSync() {
	s.schedule.Begin(s.inputs, s.period)
	s.synced = true
	s.counted = false
	s.blocker = nil
}

// loadDeployed reads the inventory and the revision, unless those in memory are known to be the stored ones.
func (s *appSync) loadDeployed(ctx context.Context, due bool) error {
	s.target.New = s.isNew
	if !s.target.Remote {
		s.target.Watch = s.drift.Observe
		s.target.Absent = s.Environment.Absent
	}
	identity, _ := cluster.Identity(s.app.Spec.Settings)
	readAs := fmt.Sprint(identity, s.target.Namespace)
	if readAs != s.deployedAs {
		s.deployed = nil
	}
	if s.deployedIsCurrent(ctx, due) {
		s.target.Deployed = s.deployed
		return nil
	}
	if err := s.target.Reload(ctx, s.deployed); err != nil {
		return err
	}
	s.deployed = s.target.Deployed
	s.deployedAs = readAs
	s.track(ctx, s.deployed.Inventory)
	return nil
}

func (s *appSync) deployedIsCurrent(ctx context.Context, due bool) bool {
	if s.deployed == nil {
		return false
	}
	// Nothing watches another cluster, or an inventory that is yet to be written, so those are read at each sync.
	if s.target.Remote {
		return !due
	}
	stored, err := s.storedInventoryVersion(ctx)
	if err != nil {
		return false
	}
	if !s.deployed.Inventory.Stored() {
		return stored == "" && !due
	}
	// An older version is only the watch catching up with our own write.
	order, err := resourceversion.CompareResourceVersion(stored, s.deployed.Inventory.ResourceVersion)
	return err == nil && order <= 0
}

func (s *appSync) storedInventoryVersion(ctx context.Context) (string, error) {
	name := types.NamespacedName{Namespace: s.app.Namespace, Name: inventory.Name(s.app.Name)}
	return s.Environment.Version(ctx, string(references.ConfigMap), name)
}

// track remembers an inventory, and watches its objects.
func (s *appSync) track(ctx context.Context, inv *inventory.Inventory) {
	s.deployed.Inventory = inv
	s.status.DriftRepair = kappctrl.RepairAtSync
	if s.target.Remote {
		s.drift.Forget(s.key)
	} else if s.drift.Track(ctx, s.key, inv, s.target.Client) {
		s.status.DriftRepair = kappctrl.RepairImmediately
	}
}
