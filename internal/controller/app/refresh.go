package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/worker"
)

// rendered is a render, with the digest of its inputs.
type rendered struct {
	digest string
	render.Result
}

// keptRender returns the render of the goal, if it is at hand.
func (p *pass) keptRender() (rendered, bool) {
	if p.render != nil {
		return *p.render, true
	}
	kept, found := p.renders.Get(p.key)
	return kept, found && kept.digest == p.goal.digest
}

// refresh fetches, and sets either the goal or the fault. It renders only if
// the goal is new, or needed is true and the render is no longer at hand.
func (p *pass) refresh(ctx context.Context, needed bool) {
	p.fault = nil
	started := time.Now()
	fetched, err := p.fetch(ctx)
	p.status.Fetch = report.Stage(started, fetched.Summary(), err)
	if err != nil {
		p.fault = new(report.Failed(report.FetchFailed, err))
		return
	}
	p.warnings.fetch = fetched.Warnings
	started = time.Now()
	err = p.setGoal(ctx, fetched, needed)
	p.status.Template = report.Stage(started, "", err)
	if err != nil {
		p.fault = new(report.Failed(report.TemplateFailed, err))
	}
}

func (p *pass) fetch(ctx context.Context) (prepare.Fetched, error) {
	_, placeholders := pullsecret.Assign(p.app.Name, p.app.Spec.Fetch)
	if err := pullsecret.Create(ctx, p.Client, p.app, placeholders); err != nil {
		return prepare.Fetched{}, err
	}
	return p.Preparer.Fetch(ctx, p.app, p.app.Spec)
}

func (p *pass) setGoal(ctx context.Context, fetched prepare.Fetched, needed bool) error {
	// A worker has no use for the status, which can be large.
	in, err := p.target.Inputs(&kappctrl.App{ObjectMeta: p.app.ObjectMeta, Spec: p.app.Spec}, fetched)
	if err != nil {
		return err
	}
	next := goal{generation: p.app.Generation, unresolved: in.Digest()}
	if next.digest = next.unresolved; next.unresolved == p.goal.unresolved && len(p.goal.tags) > 0 {
		// The same tags may point elsewhere by now.
		if in.Images, err = fetched.ResolveImages(ctx, p.goal.tags); err != nil {
			return errors.New(p.target.Mask(err.Error()))
		}
		next.digest = in.Digest()
	}
	kept, _ := p.renders.Get(p.key)
	if kept.digest != next.digest && (needed || !p.canSkipRender(next.digest)) {
		in.Memo = kept.Memo
		if kept, err = p.renderAnew(ctx, &in, fetched, next.digest); err != nil {
			return err
		}
		next.digest = kept.digest
	}
	if kept.digest == next.digest {
		p.render, p.warnings.render = &kept, kept.Warnings
	}
	next.tags = slices.Sorted(maps.Keys(in.Images))
	p.goal = next
	return nil
}

// canSkipRender is false with sops, since only a render knows the decrypted values that messages must hide.
func (p *pass) canSkipRender(digest string) bool {
	decrypts := slices.ContainsFunc(p.app.Spec.Template, func(step kappctrl.Step) bool { return step.Sops != nil })
	return p.target.Current(p.inventory, digest) && !decrypts
}

func (p *pass) renderAnew(ctx context.Context, in *render.Inputs, fetched prepare.Fetched, digest string) (rendered, error) {
	if p.failed.digest == digest && time.Now().Before(p.failed.until) {
		return rendered{}, p.failed.err
	}
	result, err := p.Preparer.RenderResolved(ctx, in, fetched)
	if err != nil {
		if ctx.Err() == nil && recurs(err) {
			p.failed = failedRender{digest, err, time.Now().Add(p.period)}
		}
		return rendered{}, err
	}
	if len(in.Images) > 0 {
		digest = in.Digest()
	}
	fresh := rendered{digest, result}
	p.renders.Put(p.key, fresh, prepare.Size(result))
	p.failed = failedRender{}
	return fresh, nil
}

// recurs reports whether the same inputs would fail in the same way.
func recurs(err error) bool {
	if failure, stopped := errors.AsType[*worker.Failure](err); stopped {
		return failure.Reason == worker.TimedOut || failure.Reason == worker.OutOfMemory
	}
	_, network := errors.AsType[prepare.ImageError](err)
	return !network
}
