package app

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/pipeline"
)

// appSync is one reconcile of one App.
type appSync struct {
	*Reconciler
	*memory
	interrupts
	key types.NamespacedName
	app *kappctrl.App
	// status is the one being built, and app.Status the one last saved.
	status kappctrl.AppStatus

	// inputs identifies the App and the versions of what it reads, and period is the time between its syncs.
	inputs string
	period time.Duration
	// lastingInputs is the part of inputs that another controller would find the same.
	lastingInputs string
	// expired names the slots whose ttl has run out.
	expired []string
	// synced is true if this reconcile holds a sync, and is not only a look at the objects.
	synced bool

	// These pass from the work of one state to the next.
	target   *pipeline.Target
	fetched  *pipeline.Fetched
	plan     *deploy.Plan
	rollback *revision.Revision

	// outcome is what to report at the end, and poll, if positive, when to look again.
	outcome report.State
	poll    time.Duration
	// slotFailed asks for a retry although the App as a whole has not failed.
	slotFailed bool
	// firstStatus is set while a new App's first status may be still unwritten.
	firstStatus *delayedStatus
}

// retryAtOnce is for a reconcile that has learnt only that it was out of date.
var retryAtOnce = reconcile.Result{RequeueAfter: 10 * time.Millisecond}

func (s *appSync) run(ctx context.Context) (reconcile.Result, error) {
	last, err := walk(func(current state) (event, error) { return s.work(ctx, current) })
	s.settleFirstStatus(last == postponed || err != nil)
	if err == nil {
		return s.finish(ctx, last)
	}
	s.schedule.Expire()
	if pipeline.IsStale(err) {
		s.deployed = nil
		s.isNew = false
	}
	if ctx.Err() == nil && (s.edited.Err() != nil || pipeline.IsStale(err)) {
		return retryAtOnce, nil
	}
	return reconcile.Result{}, err
}

// work does what a state is for.
func (s *appSync) work(ctx context.Context, current state) (event, error) {
	switch current {
	case observed:
		return s.observe(ctx)
	case checkingDependencies:
		return s.checkDependencies(ctx)
	case connecting:
		return s.connect(s.edited)
	case fetching:
		return s.fetchSources(s.edited)
	case rendering:
		return s.render(s.edited)
	case deploying:
		return s.deploy(s.canceled)
	case repairing:
		return s.repair(s.canceled)
	case rollingBack:
		return s.rollBack(s.canceled)
	default:
		return s.delete(ctx)
	}
}

// finish reports the state at which the reconcile stopped, and says when to come again.
func (s *appSync) finish(ctx context.Context, last state) (reconcile.Result, error) {
	s.status.SyncedInputs = ""
	if last == ready && !s.slotFailed {
		s.status.SyncedInputs = s.lastingInputs
	}
	switch last {
	case postponed:
		// Whatever is awaited will wake the App.
		return reconcile.Result{RequeueAfter: s.poll}, nil
	case paused:
		s.schedule.Expire()
		if s.app.Spec.Canceled && s.status.Is(kappctrl.Reconciling) {
			s.describeCancellation()
		}
		report.SetPaused(&s.status.Status, s.app.Generation, report.Hold(s.app))
		return reconcile.Result{}, s.save(ctx)
	case terminating:
		if err := s.report(ctx, s.outcome); err != nil {
			return reconcile.Result{}, err
		}
		return reconcile.Result{RequeueAfter: s.poll}, nil
	case deleted:
		s.objectsGone = true
		if wait := s.schedule.Postponed(); wait > 0 {
			return reconcile.Result{RequeueAfter: wait}, nil
		}
		return reconcile.Result{}, s.RemoveFinalizer(ctx, s.app, finalizer)
	}
	if last != progressing && last != waiting {
		s.count(last)
	}
	if err := s.report(ctx, s.outcome); err != nil {
		s.schedule.Expire()
		return reconcile.Result{}, err
	}
	// An App that has not even connected has nothing to do until a watch wakes it.
	if s.target == nil && last == waiting {
		return reconcile.Result{}, nil
	}
	if left := s.untilExpiry(); left > 0 && last != waiting && (s.poll == 0 || left < s.poll) {
		s.poll = left
	}
	return s.schedule.Result(s.poll), nil
}

// observe decides whether there is anything to do for the App at all.
func (s *appSync) observe(ctx context.Context) (event, error) {
	if s.app.DeletionTimestamp != nil {
		s.cancelFetch()
		if !s.deletionSeen {
			// `kctrl app delete` reads the App after it has asked for its deletion, and fails if it has gone.
			s.deletionSeen = true
			s.schedule.WaitForKctrl()
		}
		return deletionRequested, nil
	}
	// Its objects are going, and its inventory with them. The copy in memory must last until its own turn.
	namespace, err := s.terminatingNamespace(ctx)
	if namespace != nil || err != nil {
		return mustWait, err
	}
	if err := s.AddFinalizer(ctx, s.app, finalizer); err != nil {
		return "", err
	}
	if s.app.Spec.Paused || s.app.Spec.Canceled || report.Hold(s.app) != nil {
		s.cancelFetch()
		return pauseRequested, nil
	}
	if err := s.acknowledge(ctx); err != nil {
		return "", err
	}
	s.poll = s.schedule.Postponed()
	if s.poll > 0 {
		return mustWait, nil
	}
	return done, nil
}

// count counts the end of a sync once, and again only if its verdict changes.
func (s *appSync) count(last state) {
	if s.counted && s.status.Is(s.outcome.Condition) {
		return
	}
	s.counted = true
	report.Conclude(&s.status.SyncStatus, s.outcome)
	// After a rollback, to try again sooner would change nothing.
	if last == failed || s.slotFailed {
		s.schedule.Fail()
	} else {
		s.schedule.Succeed()
	}
}

func (s *appSync) report(ctx context.Context, outcome report.State) error {
	report.Set(&s.status.Status, s.app.Generation, outcome)
	if len(s.app.Spec.Slots) > 0 && s.app.DeletionTimestamp == nil {
		report.SetSlots(&s.status.Status, s.app.Status.Status, s.status.Slots)
	}
	return s.save(ctx)
}

func (s *appSync) save(ctx context.Context) error {
	if s.isIdle() {
		s.unsavedSuccesses = s.status.ConsecutiveReconcileSuccesses - s.app.Status.ConsecutiveReconcileSuccesses
		return nil
	}
	if err := report.Save(ctx, s.Writer, s.app, s.app.Status, s.status); err != nil {
		return err
	}
	s.Announce(ctx, s.app, s.app.Status.Status, s.status.Status)
	s.app.Status = *s.status.DeepCopy()
	s.unsavedSuccesses = 0
	return nil
}
