// Package render runs an App's template steps. It is a pure function of its
// Inputs, and the command line and the controller both call it.
//
// A render has five phases:
//
//  1. The steps and slots are checked (package steps), and then the values (check.go, typecheck.go).
//  2. Each step gets its values (values.go, target_path.go, downward.go). It keeps its
//     last output if its own inputs are unchanged (reuse.go), and otherwise its engine runs (step.go).
//  3. Consecutive perSlot steps run once for each slot (slots.go), and their
//     results are joined (join.go). A slot may have files of its own (ownfiles.go).
//  4. The output is checked: every document has a kind (result.go), and no slot takes
//     another's requests (traffic.go) or selects its pods (selectors.go).
//  5. What the next render needs goes in a Memo (memo.go), which a revision stores (encoding.go).
//     It leaves out the facts that the App's own objects change (ownwrites.go).
//
// A render never calls the cluster. A step's questions go out in the Result, and
// the caller renders again with the answers (package facts). Random values that
// reach a Secret are drawn once (package generated, draws.go). Secret values are
// masked in every message (secrets.go).
package render

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/generated"
	"berth.dev/berth/internal/packaging/render/steps"
)

// run is the state of one render. Slots run in parallel, and mu guards what they share.
type run struct {
	Inputs

	steps steps.List
	slots []steps.Slot
	// failures holds the error of each failed slot, by slug.
	failures map[string]error
	// ownFiles has the files of the slots that have their own, by slug.
	ownFiles map[string]filetree.Tree
	traffic  traffic
	// earlier is Inputs.Memo, indexed.
	earlier memoIndex
	// regenerate is the part of Inputs.Regenerate that names the App's own Secrets.
	regenerate generated.Names
	// isPreview marks a run that only tells a helm step what later steps make of its output.
	isPreview bool

	mu     sync.Mutex
	masker mask.Masker
	// decrypted has the contents of the files that a step decrypted.
	decrypted [][]byte
	// pathDigests caches the digest of a folder, which every slot would compute again.
	pathDigests map[pathInTree]string
	// made has the output of each step so far, whether it ran or was reused.
	made []StepMemo
	// asked is what was read of the cluster outside those: by downwardAPI, and by steps that failed.
	asked    Assumptions
	open     []Question
	stepRuns int
}

// errOpenQuestions stops a render that cannot go on without the cluster's answers.
var errOpenQuestions = errors.New("there are open questions")

// Run renders in.App's steps in order. It reads nothing but in. Its errors hold no Secret value.
//
// No engine can be interrupted. When ctx ends, Run returns and leaves the
// engine running, so a caller that lives on must render in a worker process.
func Run(ctx context.Context, in Inputs) (Result, error) {
	r, err := newRun(in)
	if err != nil {
		return Result{}, err
	}
	f, err := r.runSteps(ctx)
	if len(r.open) > 0 && ctx.Err() == nil {
		return r.questions()
	}
	if err != nil {
		return Result{Memo: Memo{Assumptions: r.assumptions(r.made)}}, err
	}
	return r.result(f), nil
}

func newRun(in Inputs) (*run, error) {
	list := steps.List(in.App.Spec.Template)
	if err := list.Check(); err != nil {
		return nil, err
	}
	slots, err := steps.Slots(in.App)
	if err != nil {
		return nil, err
	}
	if in.Now.IsZero() {
		in.Now = time.Now()
	}
	return &run{
		Inputs:      in,
		steps:       list,
		slots:       slots,
		failures:    map[string]error{},
		earlier:     in.Memo.index(),
		regenerate:  in.Memo.ownSecretsAmong(in.Regenerate),
		masker:      in.Store.Masker(),
		pathDigests: map[pathInTree]string{},
	}, nil
}

func (r *run) runSteps(ctx context.Context) (flow, error) {
	if err := r.splitFiles(); err != nil {
		return flow{}, err
	}
	warnings, err := r.checkValues()
	if err != nil {
		return flow{}, err
	}
	f := flow{files: r.Files, findings: findings{warnings: warnings}}
	for from := 0; from < len(r.steps); {
		to := from + 1
		if r.steps[from].PerSlot {
			for to < len(r.steps) && r.steps[to].PerSlot {
				to++
			}
			f, err = r.perSlot(ctx, f, from, to)
		} else {
			f, err = r.step(ctx, f, from, steps.DefaultSlot())
		}
		if err != nil {
			return f, err
		}
		from = to
	}
	if err := r.checkOutput(f); err != nil {
		return f, err
	}
	return r.checkTraffic(f)
}

func (r *run) questions() (Result, error) {
	open := facts.Sorted(r.open)
	if len(open)+len(r.Answers) > MaxQuestions {
		return Result{}, fmt.Errorf("the templates look up more than the limit of %d objects; look up a list in place of its items", MaxQuestions)
	}
	return Result{Questions: open}, nil
}

func (r *run) newInquiry() *facts.Inquiry {
	return facts.NewInquiry(r.Cluster, r.Answers, r.HasCluster)
}
