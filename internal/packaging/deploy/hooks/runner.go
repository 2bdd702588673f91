package hooks

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/cause"
	"berth.dev/berth/internal/packaging/deploy/health"
)

// Runner takes one Run forward.
type Runner struct {
	Client *kube.Client
	// Hooks are the slot's, as Step.Hook counts them.
	Hooks []*Hook
	Run   *Run

	// Save stores the Run. It must fail if someone else has stored it meanwhile,
	// which is what keeps two controllers from both starting a hook.
	Save func(context.Context) error
	// Claim says whether a hook may take the place of a live object of its name.
	// It returns false for one that is to stay as it is, and an error for one that is someone else's.
	Claim func(ctx context.Context, live *unstructured.Unstructured) (bool, error)
	// Hide masks the secrets in what other programs say.
	Hide func(string) string
	// Warn takes what does not fail a hook.
	Warn func(string)
	// Created, if set, is told of each hook that is created, and Logs of what each Job or Pod printed.
	Created func(*Step)
	Logs    func(step *Step, logs string)
}

// Advance runs the hooks of a stage until one must be waited for, or fails. What
// goes wrong with a hook is in its Step. An error means that the Run could not be stored.
func (r *Runner) Advance(ctx context.Context, stage Stage) error {
	var steps []*Step
	for i := range r.Run.Steps {
		step := &r.Run.Steps[i]
		if step.Stage() != stage {
			continue
		}
		steps = append(steps, step)
		if err := r.advance(ctx, step); err != nil {
			return err
		}
		if step.Phase == Failed {
			return r.cleanUp(ctx, []*Step{step})
		}
		if step.Phase != Succeeded {
			return nil
		}
	}
	return r.cleanUp(ctx, steps)
}

func (r *Runner) advance(ctx context.Context, step *Step) error {
	if step.Phase == Succeeded || step.Phase == Failed {
		return nil
	}
	if step.Phase == Running {
		r.observe(ctx, step)
		return ctx.Err()
	}
	if step.Phase == Pending {
		step.Phase = Starting
		step.Token = rand.Text()
		if err := r.Save(ctx); err != nil {
			step.Phase = Pending
			return err
		}
	}
	r.start(ctx, step)
	return ctx.Err()
}

var errNotRendered = errors.New("the render no longer has it")

// hookOf returns a step's hook. An App that stores no revisions is rendered again after a restart, and may then differ.
func (r *Runner) hookOf(step *Step) (*Hook, error) {
	if step.Hook >= len(r.Hooks) || r.Hooks[step.Hook].Object.GetKind() != step.Kind {
		return nil, errNotRendered
	}
	hook := r.Hooks[step.Hook]
	return hook, hook.Err
}

// observe looks at a hook that is running.
func (r *Runner) observe(ctx context.Context, step *Step) {
	live, err := r.Client.Get(ctx, step.Ref)
	removed := err == nil && (live == nil || live.GetUID() != step.UID)
	if removed {
		live, err = r.Client.LastState(ctx, step.Ref, step.ResourceVersion)
	}
	if err != nil && (!removed || kube.Transient(err)) {
		step.Message = r.Hide(err.Error())
		return
	}
	if live != nil && live.GetUID() == step.UID {
		r.judge(ctx, step, live)
	}
	if removed && step.Phase == Running {
		step.Phase = Failed
		step.Message = "it was removed before it was seen to succeed"
	}
}

// judge sets the phase of a step from its live object.
func (r *Runner) judge(ctx context.Context, step *Step, live *unstructured.Unstructured) {
	step.Message = ""
	verdict := verdictOn(live)
	switch verdict.State {
	case health.Progressing:
		step.Phase = Running
		return
	case health.Ready:
		step.Phase = Succeeded
	case health.Failed:
		step.Phase = Failed
		step.Message = r.explainFailure(ctx, step, live, verdict)
	}
	if r.Logs != nil {
		r.Logs(step, r.logs(ctx, live, testLogLines))
	}
}

// verdictOn waits for a Job or a Pod to end. It also waits for a definition to be served, since the next hook may use it.
func verdictOn(live *unstructured.Unstructured) health.Verdict {
	kind := kube.RefOf(live).GroupKind()
	if kind == kube.CRD {
		return health.Of(live, nil)
	}
	if kind != jobKind && kind != podKind {
		return health.Verdict{State: health.Ready}
	}
	// One that has ended has done its work, even if it is being deleted.
	ended := live.DeepCopy()
	ended.SetDeletionTimestamp(nil)
	verdict := health.Of(ended, nil)
	if !verdict.Finished {
		return health.Verdict{State: health.Progressing}
	}
	return verdict
}

// explainFailure returns the deepest cause that can be found, and the hook's last log lines.
func (r *Runner) explainFailure(ctx context.Context, step *Step, live *unstructured.Unstructured, verdict health.Verdict) string {
	message := r.Hide(verdict.Message)
	if found := cause.Find(ctx, r.Client, step.Ref, r.Hide); found.Found() {
		message = fmt.Sprintf("%s (%s)", found, message)
	}
	if logs := r.logs(ctx, live, errorLogLines); logs != "" {
		message += "\nits last log lines:\n" + quoteLogs(logs)
	}
	return message
}
