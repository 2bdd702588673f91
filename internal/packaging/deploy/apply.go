package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"berth.dev/berth/internal/packaging/deploy/inventory"
)

var errPlanUsed = errors.New("this plan is only a part of one, or has been applied already; make a new one")

// Apply carries out a plan as far as the order allows. While the Result is
// Progressing, make a new plan from its inventory and apply that.
//
// An error is the App's as a whole. What goes wrong with an object or a slot is in the Result.
func (a App) Apply(ctx context.Context, plan *Plan) (Result, error) {
	r := plan.rollout
	if r == nil || r.phase != rolloutPlanned {
		return Result{}, errPlanUsed
	}
	r.App = a
	ctx = r.collectWarnings(ctx)
	err := r.run(ctx)
	if r.phase == rolloutAborted {
		return Result{Inventory: r.stored}, err
	}
	saveErr := r.recordProgress(ctx)
	return r.result(), cmp.Or(ctx.Err(), err, saveErr)
}

// Sync makes a plan and applies it. Call it again while Current is false.
func (a App) Sync(ctx context.Context, inv *inventory.Inventory, desired Desired) (Result, error) {
	plan, err := a.Plan(ctx, inv, desired)
	if err != nil {
		return Result{Inventory: inv}, err
	}
	return a.Apply(ctx, plan)
}

// rolloutWork is what a rollout does in each phase. The event that it returns
// picks the next phase. It returns an error only with the event failed.
var rolloutWork = map[phase]func(*rollout, context.Context) (event, error){
	rolloutBeforeWrites:   (*rollout).beforeWrites,
	rolloutWriting:        (*rollout).writeAll,
	rolloutCheckingHealth: (*rollout).checkHealth,
	rolloutAfterHealth:    (*rollout).afterHealth,
}

// run takes the rollout through its phases until it reaches a final one.
func (r *rollout) run(ctx context.Context) error {
	outcome := started
	var failure error
	for {
		next, err := r.phase.after(outcome)
		if err != nil {
			return err
		}
		r.phase = next
		if r.phase.final() {
			return failure
		}
		outcome, failure = rolloutWork[r.phase](r, ctx)
	}
}

// beforeWrites saves the plan in the inventory: after a crash, the next run still knows what to prune.
func (r *rollout) beforeWrites(ctx context.Context) (event, error) {
	if err := r.recordPlan(ctx); err != nil {
		return failed, err
	}
	return succeeded, nil
}

// writeAll makes the changes, wave by wave, until the rest must wait. The default
// slot goes first, because the others may use its namespaces and configuration.
func (r *rollout) writeAll(ctx context.Context) (event, error) {
	err := r.writeBetweenHooks(ctx, func() {
		r.runWaves(ctx, func(key string) bool { return key == "" })
		r.runWaves(ctx, func(key string) bool { return key != "" })
	})
	switch {
	case err != nil || r.hooksState() == Failed:
		return failed, err
	case r.anySlotFailed() || len(r.inPhase(objectRefused)) > 0:
		return failed, nil
	case r.hooksState() == Progressing:
		return mustWait, nil
	case slices.ContainsFunc(r.objects, (*managedObject).unfinished):
		return mustWait, nil
	}
	return succeeded, nil
}

// runWaves works through the queues that selected picks by their slotKey.
func (r *rollout) runWaves(ctx context.Context, selected func(key string) bool) {
	for {
		var wave []*managedObject
		for key, queue := range r.queues {
			if selected(key) {
				wave = append(wave, r.nextWave(queue)...)
			}
		}
		if len(wave) == 0 {
			return
		}
		r.inParallel(r.deferOwnAccess(ctx, wave), func(obj *managedObject) {
			if err := r.makeChange(ctx, obj); err != nil {
				obj.fail(err)
			}
			r.judgeUnboundClaim(ctx, obj)
		})
	}
}

// makeChange gives an object its turn. Unless it returns an error, the object is no longer Due.
func (r *rollout) makeChange(ctx context.Context, obj *managedObject) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case obj.Departing():
		return r.remove(ctx, obj)
	case obj.Mode == inventory.Awaited:
		return r.checkExists(ctx, obj)
	}
	return r.write(ctx, obj)
}

// checkExists looks for an object that something else is to create.
func (r *rollout) checkExists(ctx context.Context, obj *managedObject) error {
	live, err := r.Client.Get(ctx, obj.Ref)
	if err != nil {
		return err
	}
	if live == nil {
		obj.wait("does not exist yet")
		return nil
	}
	r.recordHealth(obj, live)
	obj.fire(succeeded)
	return nil
}

// checkHealth needs no request: each object was judged when it was read or written.
func (r *rollout) checkHealth(context.Context) (event, error) {
	outcome := succeeded
	for _, obj := range r.objects {
		if obj.Mode == inventory.Retired || obj.phase == objectDeferred {
			continue
		}
		switch state, _ := r.state(obj); state {
		case Failed:
			return failed, nil
		case Progressing:
			outcome = mustWait
		}
	}
	return outcome, nil
}

// afterHealth ends a deletion by removing the App's records, and then its own access. An apply has nothing to do here.
func (r *rollout) afterHealth(ctx context.Context) (event, error) {
	if !r.deleting {
		return succeeded, nil
	}
	if err := r.removeRecords(ctx); err != nil {
		return failed, err
	}
	if err := r.removeOwnAccess(ctx); err != nil {
		return failed, err
	}
	return succeeded, nil
}
