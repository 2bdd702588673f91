package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/pipeline"
)

// deployer stores a revision, carries out its plan, and waits for the result.
type deployer struct {
	streams Streams
	waiting waitFlags
	app     *placedApp
	// follower is set while a revision is being deployed.
	follower *follower
}

// run deploys the App's revision. If that fails and the App asks for it, it goes back.
func (d deployer) run(ctx context.Context, plan *deploy.Plan) error {
	app := d.app
	app.Options.NoWait = app.Options.NoWait || !d.waiting.wait
	if err := createMissingNamespace(ctx, app); err != nil {
		return err
	}
	slots, err := d.deploy(ctx, app.revision, plan)
	if err != nil {
		return d.rollBack(ctx, slots, err)
	}
	state := "ready"
	if app.Options.NoWait {
		state = "applied"
	}
	fmt.Fprintf(d.streams.Err, "%s is %s\n", app.title, state)
	printNotes(d.streams.Out, notesOf(app.revision))
	return nil
}

// deploy returns how each slot ended. plan may be nil.
func (d deployer) deploy(ctx context.Context, next *revision.Revision, plan *deploy.Plan) ([]deploy.SlotStatus, error) {
	app := d.app
	var shown []string
	if plan != nil {
		shown = plan.Warnings
	}
	d.follower = newFollower(d.streams, app, slices.Concat(shown, app.target.HistoryWarnings()))
	if err := app.target.Commit(ctx, next); err != nil {
		return nil, err
	}
	d.follower.show(deploy.Result{Warnings: app.target.HistoryWarnings()})
	timeout := func(result deploy.Result) time.Duration {
		return cmp.Or(d.waiting.timeout, app.Options.Timeout(result.Applying()))
	}
	result, err := d.follower.follow(ctx, timeout, func() (deploy.Result, error) {
		// The first round carries out the plan that was shown.
		shownPlan := plan
		plan = nil
		return d.advance(ctx, next, shownPlan)
	})
	if !errors.Is(err, errTimedOut) {
		return result.Slots, err
	}
	slots := slices.Clone(result.Slots)
	for i := range slots {
		if slots[i].State == deploy.Progressing {
			slots[i].State = deploy.Failed
			slots[i].Message = fmt.Sprintf("timed out after %s waiting for %s", timeout(result), slots[i].Message)
		}
	}
	return slots, errors.Join(err, app.target.Conclude(ctx, slots))
}

// advance takes the revision as far as it can go now.
func (d deployer) advance(ctx context.Context, next *revision.Revision, plan *deploy.Plan) (result deploy.Result, err error) {
	app := d.app
	if plan != nil {
		result, err = app.Apply(ctx, plan)
	} else {
		result, err = app.Sync(ctx, app.inventory, app.target.Desired(next))
	}
	// A controller that has found the new revision works on it too.
	const mostCollisions = 5
	for collisions := 0; pipeline.IsStale(err) && collisions < mostCollisions; collisions++ {
		if app.target.Load(ctx) != nil || app.target.Head == nil || app.target.Head.Digest != next.Digest {
			return result, err
		}
		result, err = app.Sync(ctx, app.target.Deployed.Inventory, app.target.Desired(next))
	}
	if err == nil && app.target.ShiftTraffic(result.Slots) {
		d.follower.show(result)
		result, err = app.Sync(ctx, result.Inventory, app.target.Desired(next))
	}
	if err != nil {
		return result, err
	}
	return result, app.target.Conclude(ctx, result.Slots)
}

// rollBack returns the deploy's failure, with what was done about it.
func (d deployer) rollBack(ctx context.Context, slots []deploy.SlotStatus, failure error) error {
	if ctx.Err() != nil {
		return failure
	}
	rollback, err := d.app.target.RollBackFailures(ctx, slots)
	if err != nil {
		return fmt.Errorf("%w\n  it cannot be rolled back: %w", failure, err)
	}
	if rollback == nil {
		return failure
	}
	fmt.Fprintf(d.streams.Err, "%s: %s\n", d.app.title, rollback.Record.Cause)
	if _, err := d.deploy(ctx, rollback, nil); err != nil {
		return fmt.Errorf("%w\n  the rollback failed too: %w", failure, err)
	}
	return fmt.Errorf("%w\n  it was rolled back, as revision %d", failure, rollback.Record.Number)
}
