// Package render runs an App's template steps. It is a pure function of its
// Inputs, and the command line and the controller both call it.
//
// A render has four phases:
//
//  1. The steps and slots are checked (package steps), and then the values (check.go).
//  2. Each step gets its values (values.go), and its engine runs (step.go, engines.go).
//  3. Consecutive perSlot steps run once for each slot (slots.go), and their
//     results are joined (join.go).
//  4. The output is checked: every document has a kind, and no slot's selector
//     matches another's pods (selectors.go).
package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/steps"
)

// run is the state of one render. Slots run in parallel, and mu guards what they share.
type run struct {
	Inputs

	steps steps.List
	slots []steps.Slot
	// failures holds the error of each failed slot, by slug.
	failures map[string]error

	mu        sync.Mutex
	masker    mask.Masker
	decrypted [][]byte
	memo      Memo
	stepRuns  int
}

// Run renders in.App's steps in order. It reads nothing but in. Its errors hold no Secret value.
//
// No engine can be interrupted. When ctx ends, Run returns and leaves the
// engine running, so a caller that lives on must render in a worker process.
func Run(ctx context.Context, in Inputs) (Result, error) {
	r, err := newRun(in)
	if err != nil {
		return Result{}, err
	}
	f := flow{files: in.Files}
	if f.warnings, err = r.checkValues(); err != nil {
		return Result{}, err
	}
	for from := 0; from < len(r.steps) && err == nil; {
		to := from + 1
		if !r.steps[from].PerSlot {
			f, err = r.step(ctx, f, from, steps.DefaultSlot())
		} else {
			for to < len(r.steps) && r.steps[to].PerSlot {
				to++
			}
			f, err = r.perSlot(ctx, f, from, to)
		}
		from = to
	}
	if err == nil {
		err = r.checkOutput(f)
	}
	if err != nil {
		return Result{}, err
	}
	return r.result(f), nil
}

func newRun(in Inputs) (r *run, err error) {
	r = &run{Inputs: in, steps: in.App.Spec.Template, failures: map[string]error{}, masker: in.Store.Masker()}
	if err := r.steps.Check(); err != nil {
		return nil, err
	}
	if r.steps.HasPerSlot() {
		r.memo = Memo{}
	}
	r.slots, err = steps.Slots(in.App)
	return r, err
}

func (r *run) checkOutput(f flow) error {
	if !f.hasStream {
		return errors.New("no step makes any output; add one after sops, such as `ytt: {}`")
	}
	at := slices.IndexFunc(f.stream, func(doc manifest.Document) bool { return doc.Kind == "" })
	if at < 0 {
		return nil
	}
	return fmt.Errorf("%s: document %d of the output has no kind, so it is no Kubernetes object%s\n  "+
		"if it is values given to ytt as a file, start it with #@data/values and ---",
		r.steps.Title(f.producer), at+1, describe(f.stream[at]))
}

// describe helps to find a document without showing its values.
func describe(doc manifest.Document) string {
	const mostKeys = 8
	var clues string
	if source, ok := strings.CutPrefix(string(doc.Text), "# Source: "); ok {
		source, _, _ = strings.Cut(source, "\n")
		clues = "; it comes from " + source
	}
	var keys []string
	if roots, _ := yamldoc.Parse(doc.Text); len(roots) > 0 {
		for _, field := range yamldoc.Fields(roots[0]) {
			keys = append(keys, field.Name)
		}
	}
	if len(keys) > 0 {
		clues += "; its keys are " + strings.Join(keys[:min(len(keys), mostKeys)], ", ")
	}
	return clues
}

func (r *run) result(f flow) Result {
	slices.Sort(f.unresolved)
	result := Result{
		Objects: f.stream, UnresolvedImages: slices.Compact(f.unresolved),
		Masker: r.masker, Memo: r.memo, StepRuns: r.stepRuns,
	}
	if len(r.slots) > 1 {
		result.Slots = r.slotResults()
		f.warnings = append(f.warnings, r.selectorWarnings(f.stream)...)
	}
	result.Warnings = distinct(f.warnings)
	if r.Trace {
		result.Trace = &Trace{Steps: f.trace}
	}
	return result
}

func listSome(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		defer func() { seen[text] = true }()
		return seen[text]
	})
}
