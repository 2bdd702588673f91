package render

import (
	"context"
	"slices"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/render/engine"
)

// output returns what a step makes: its last output if that still stands, and else its engine's.
func (r *run) output(ctx context.Context, c *call, f flow) (engine.Output, error) {
	if err := r.gatherValues(c); err != nil {
		return engine.Output{}, err
	}
	runner, err := c.kind.New(&c.setup)
	if err != nil {
		return engine.Output{}, err
	}
	if c.kind.EditsFiles {
		return r.runEngine(ctx, runner, c)
	}
	made := StepMemo{Slot: c.slot.Slug}
	if !r.PrintOnly {
		made.Key = r.keyOf(runner.Reads(c.input), c, f)
	}
	earlier, stands, err := r.earlierRun(made.Key)
	if err != nil {
		return engine.Output{}, err
	}
	if stands {
		r.addSecrets(earlier.Output)
		r.remember(earlier, false)
		return withDefaults(ctx, runner, c, earlier.Output), nil
	}
	c.input.Generated = r.drawsFor(ctx, c, f)
	if made.Output, err = r.runEngine(ctx, runner, c); err != nil {
		return engine.Output{}, err
	}
	made.Assumptions = c.input.Cluster.Assumptions()
	for _, value := range made.Output.Generated {
		made.Assumptions.EndBy(value.Due)
	}
	r.remember(made, true)
	return made.Output, nil
}

// earlierRun returns the memo's run with the same inputs, and whether what it read of the cluster still holds.
func (r *run) earlierRun(key string) (earlier StepMemo, stands bool, err error) {
	earlier, found := r.earlier.byKey[key]
	if !found || r.regenerates(earlier.Output) {
		return earlier, false, nil
	}
	inquiry := r.newInquiry()
	for _, question := range earlier.Assumptions.Questions() {
		inquiry.Read(question)
	}
	if open := inquiry.Open(); len(open) > 0 {
		return earlier, false, r.ask(open)
	}
	return earlier, earlier.Assumptions.Hold(r.Cluster, r.Answers, r.Now), nil
}

// withDefaults adds the package's default values to a reused output, which explain shows and a memo does not keep.
func withDefaults(ctx context.Context, runner engine.Engine, c *call, reused engine.Output) engine.Output {
	if c.input.Explain && c.setup.Step.ValuesFrom() != nil {
		// With no history, a chart does not miss what its lookups would find.
		in := c.input
		in.History = engine.History{}
		out, _ := runUntilDone(ctx, runner, in)
		reused.Defaults = out.Defaults
	}
	return reused
}

// keyOf identifies a step's own inputs. The step's index is not among them, so
// a step that is added before it changes nothing.
func (r *run) keyOf(reads engine.Reads, c *call, f flow) string {
	d := newDigest()
	d.add(c.kind.Name, c.slot.Slug, reads.Settings, reads.Paths)
	for _, name := range reads.Paths {
		switch {
		case name != engine.StreamPath:
			d.add(r.pathDigest(f.files, name))
		case f.hasStream:
			d.add(f.streamDigest())
		}
	}
	return d.String()
}

// pathInTree names a file or folder of the tree with a given digest.
type pathInTree struct{ tree, path string }

func (r *run) pathDigest(files filetree.Tree, name string) string {
	key := pathInTree{files.Digest(), name}
	if name == "." {
		return key.tree
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pathDigests[key] == "" {
		// The engine reports a path that is not there.
		selected, _ := files.Sub(name)
		r.pathDigests[key] = selected.Digest()
	}
	return r.pathDigests[key]
}

func (r *run) remember(made StepMemo, ran bool) {
	made.Output.Defaults = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	r.made = append(r.made, made)
	if ran {
		r.stepRuns++
	}
}

// ask leaves questions open, and returns the error that stops the step.
func (r *run) ask(questions []Question) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = append(r.open, questions...)
	return errOpenQuestions
}

// assume notes facts that were read outside a successful step.
func (r *run) assume(read Assumptions) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked.Add(read)
}

// assumptions returns all that the given runs, and the render around them, read of the cluster.
func (r *run) assumptions(runs []StepMemo) Assumptions {
	all := r.asked
	all.Lookups = slices.Clone(all.Lookups)
	for _, made := range runs {
		all.Add(made.Assumptions)
	}
	// Slots run in parallel, and the same facts should give the same memo.
	all.Sort()
	return all
}
