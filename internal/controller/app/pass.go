package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// pass is one reconcile of one App.
type pass struct {
	*Reconciler
	*memory
	interrupts
	key types.NamespacedName
	app *kappctrl.App
	// status is the one being built; app.Status is the one last saved.
	status kappctrl.AppStatus

	period time.Duration
	// due is true if this pass begins a sync.
	due    bool
	target prepare.Target
	// render is set once this pass has had need of one.
	render *rendered
}

// outcome is where a pass leaves its App.
type outcome struct {
	report.State
	// poll, if positive, is when to look again.
	poll time.Duration
	// slotFailed asks for a retry although the App as a whole has not failed.
	slotFailed bool
}

func (p *pass) run(ctx context.Context) (reconcile.Result, error) {
	if err := p.acknowledge(ctx); err != nil {
		return reconcile.Result{}, err
	}
	if wait := p.schedule.Postponed(); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	if err := p.beginIfDue(ctx); err != nil {
		return reconcile.Result{}, err
	}
	result, err := p.sync()
	if err != nil {
		// Nothing was learnt, so nothing is reported.
		p.schedule.Expire()
		if ctx.Err() == nil && (p.edited.Err() != nil || errors.Is(err, inventory.ErrStale)) {
			return reconcile.Result{RequeueAfter: 10 * time.Millisecond}, nil
		}
		return reconcile.Result{}, err
	}
	p.conclude(result)
	if err := p.report(ctx, result.State); err != nil {
		p.schedule.Expire()
		return reconcile.Result{}, err
	}
	return p.schedule.Result(result.poll), nil
}

// acknowledge says at once that a new spec is being worked on, since a fetch may take minutes.
func (p *pass) acknowledge(ctx context.Context) error {
	edited := p.status.ObservedGeneration != p.app.Generation
	if edited || p.spec == [len(p.spec)]byte{} {
		spec := specDigest(p.app.Spec)
		if kicked := spec == p.spec; kicked {
			p.schedule.WaitForKctrl()
			p.retry, p.failed = true, failedRender{}
		}
		p.spec = spec
	}
	if !edited {
		return nil
	}
	return p.report(ctx, report.Reconciling(""))
}

func (p *pass) beginIfDue(ctx context.Context) error {
	settings, err := p.Preparer.Settings(ctx)
	if err != nil {
		return err
	}
	versions, err := p.Preparer.Versions(ctx, p.app.Namespace, inputsOf(p.app))
	if err != nil {
		return err
	}
	// Templates can read labels and annotations, which do not raise the generation.
	inputs := inventory.Digest(fmt.Sprint(p.app.Generation, p.app.Labels, p.app.Annotations), versions)
	p.period = settings.AppPeriod(p.app.Spec.SyncPeriod)
	if p.due = p.schedule.Due(inputs); p.due {
		p.schedule.Begin(inputs, p.period)
		p.concluded = false
	}
	return nil
}

// sync returns an error only when it was interrupted, or should simply be run again.
func (p *pass) sync() (outcome, error) {
	var err error
	if p.target, err = p.Preparer.Target(p.edited, p.app); err == nil {
		err = p.loadInventory(p.edited)
	}
	if err != nil {
		result := p.deployFailed(time.Now(), err)
		p.fault = &result.State
		return result, p.edited.Err()
	}
	if p.due {
		p.refresh(p.edited, false)
	}
	if err := p.edited.Err(); err != nil {
		return outcome{}, err
	}
	if p.fault == nil {
		return p.converge()
	}
	// While a source is down, what was applied from it is still looked after.
	if _, kept := p.keptRender(); kept && p.goal.generation == p.app.Generation && p.target.Current(p.inventory, p.goal.digest) {
		_, err = p.converge()
	}
	return outcome{State: *p.fault}, err
}

// conclude counts a sync's end once, and again only if its verdict changes.
func (p *pass) conclude(result outcome) {
	if result.Condition == kappctrl.Reconciling || p.concluded && p.status.Is(result.Condition) {
		return
	}
	p.concluded = true
	report.Conclude(&p.status.SyncStatus, result.State)
	if result.IsFailure() || result.slotFailed {
		p.schedule.Fail()
	} else {
		p.schedule.Succeed()
	}
}

func (p *pass) report(ctx context.Context, state report.State) error {
	report.Set(&p.status.Status, p.app.Generation, state)
	if len(p.app.Spec.Slots) > 0 && p.app.DeletionTimestamp == nil {
		report.SetSlots(&p.status.Status, p.app.Status.Status, p.status.Slots)
	}
	return p.save(ctx)
}

func (p *pass) save(ctx context.Context) error {
	if err := report.Save(ctx, p.Writer, p.app, p.app.Status, p.status); err != nil {
		return err
	}
	p.Announce(ctx, p.app, p.app.Status.Status, p.status.Status)
	p.app.Status = *p.status.DeepCopy()
	return nil
}
