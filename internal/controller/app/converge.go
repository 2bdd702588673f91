package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/pipeline"
)

// converge moves the cluster toward the goal. With the goal applied and no drift it makes no request.
func (p *pass) converge() (outcome, error) {
	ctx, started := p.canceled, time.Now()
	defer p.Metrics.Observe("deploy", started)
	repair := p.target.Current(p.inventory, p.goal.digest) && !p.retry
	if repair {
		result, err := p.target.Check(ctx, p.inventory)
		if err != nil || len(result.Drifted()) == 0 {
			return p.judge(ctx, started, result, err)
		}
		if !p.repairs.Allow() {
			return p.postponeRepair(ctx, started, result)
		}
	}
	render, found := p.keptRender()
	if !found {
		if p.refresh(p.edited, true); p.fault != nil {
			return outcome{State: *p.fault}, p.edited.Err()
		}
		render = *p.render
	}
	desired := deploy.Desired{Revision: pipeline.Revision(render.digest, render.Result)}
	desired.Retry, p.retry = p.retry, false
	repair = p.inventory.Digest == desired.Digest && p.status.Is(kappctrl.Ready) || repair
	result, err := p.target.Sync(ctx, p.inventory, desired)
	p.warnings.deploy = result.Warnings
	if result.Wrote() && repair {
		p.Metrics.Repairs.Inc()
		p.Note(ctx, p.app, "DriftRepaired", changes(result))
	} else if result.Wrote() && p.status.ConsecutiveReconcileSuccesses > 0 {
		p.Note(ctx, p.app, "Applied", changes(result))
	}
	return p.judge(ctx, started, result, err)
}

func (p *pass) postponeRepair(ctx context.Context, started time.Time, result deploy.Result) (outcome, error) {
	if _, err := p.judge(ctx, started, result, nil); err != nil {
		return outcome{}, err
	}
	message := fmt.Sprintf("%s keeps being changed by something else, so its repair is put off; "+
		"if another controller sets one of its fields, leave that field out of the templates", result.Drifted()[0])
	return outcome{State: report.Reconciling(message), poll: repairInterval}, nil
}

// judge turns the result of a deploy into the App's state.
func (p *pass) judge(ctx context.Context, started time.Time, result deploy.Result, err error) (outcome, error) {
	p.keep(ctx, result.Inventory)
	if errors.Is(err, inventory.ErrStale) {
		p.inventory = nil
		return outcome{}, err
	}
	if ctx.Err() != nil {
		return outcome{}, ctx.Err()
	}
	p.status.Warnings = report.Warnings(p.warnings.fetch, p.warnings.render, p.target.Warnings, p.warnings.deploy)
	if err != nil {
		return p.deployFailed(started, err), nil
	}
	verdict := p.verdict(result)
	p.describe(started, result, verdict.State)
	return verdict, nil
}
