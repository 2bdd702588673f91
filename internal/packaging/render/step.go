package render

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/steps"
)

// flow is what passes from step to step. Each slot has its own.
type flow struct {
	files     filetree.Tree
	stream    manifest.Stream
	hasStream bool
	// streamDigest is computed at most once, however many slots read the stream.
	streamDigest func() string
	// producer is the step that made the stream.
	producer int

	findings
}

func (f *flow) setStream(stream manifest.Stream, producer int) {
	f.stream = stream
	f.hasStream = true
	f.producer = producer
	f.streamDigest = sync.OnceValue(stream.Digest)
}

// findings are what steps report beside their objects.
type findings struct {
	warnings   []string
	unresolved []string
	releases   []HelmRelease
	trace      []StepTrace
}

func (f *findings) add(more findings) {
	f.warnings = append(f.warnings, more.warnings...)
	f.unresolved = append(f.unresolved, more.unresolved...)
	f.releases = append(f.releases, more.releases...)
	f.trace = append(f.trace, more.trace...)
}

// call is one step, about to run for one slot.
type call struct {
	index int
	slot  steps.Slot
	kind  engine.Kind
	setup engine.Setup
	input engine.Input
	// valuesReadStream says that a valuesFrom path was "-".
	valuesReadStream bool
}

func (r *run) newCall(f flow, index int, slot steps.Slot) *call {
	return &call{
		index: index,
		slot:  slot,
		kind:  steps.KindOf(r.stepOf(index, slot)),
		setup: engine.Setup{
			App:    r.App,
			Step:   r.stepOf(index, slot),
			Slot:   engine.Slot{Name: slot.Name, Slug: slot.Slug},
			Store:  r.Store,
			Images: r.Images,
		},
		input: engine.Input{
			Files:     f.files,
			Stream:    f.stream,
			HasStream: f.hasStream,
			Cluster:   r.newInquiry(),
			History:   r.historyOf(slot),
			Now:       r.Now,
			Explain:   r.Trace,
		},
	}
}

// step runs one step for one slot.
func (r *run) step(ctx context.Context, f flow, index int, slot steps.Slot) (flow, error) {
	c := r.newCall(f, index, slot)
	out, err := r.output(ctx, c, f)
	if err != nil {
		return f, fmt.Errorf("%s: %w", r.steps.Title(index), err)
	}
	next := f
	if c.kind.EditsFiles {
		next.files = out.Files
	} else {
		next.setStream(c.streamAfter(out.Stream), index)
		c.warnOfDroppedStream(out)
	}
	next.add(r.findingsOf(c, out, next))
	return next, nil
}

func (r *run) findingsOf(c *call, out engine.Output, after flow) findings {
	found := findings{unresolved: out.UnresolvedImages}
	for _, warning := range slices.Concat(c.setup.Warnings, out.Warnings, r.maskAll(out.Notes)) {
		found.warnings = append(found.warnings, r.steps.Title(c.index)+": "+warning)
	}
	if out.Release != nil {
		step := c.setup.Step
		lifecycle := r.App.HelmLifecycle(step)
		found.releases = []HelmRelease{{
			Release:   *out.Release,
			Step:      c.index,
			Slot:      c.slot.Slug,
			Lifecycle: lifecycle,
			SlotHooks: lifecycle && step.HelmTemplate.SlotHooks,
			Test:      lifecycle && step.HelmTemplate.Test,
		}}
	}
	if r.Trace {
		found.trace = []StepTrace{r.traceOf(c, out, after)}
	}
	return found
}

// runEngine runs a call's engine, and notes what it asked of the cluster.
func (r *run) runEngine(ctx context.Context, runner engine.Engine, c *call) (engine.Output, error) {
	out, err := runUntilDone(ctx, runner, c.input)
	if ctx.Err() != nil {
		// The engine may still be running, so nothing that it writes can be read.
		return engine.Output{}, context.Cause(ctx)
	}
	r.addSecrets(out)
	// An error may only mean that a lookup has found nothing yet.
	if open := c.input.Cluster.Open(); len(open) > 0 {
		return engine.Output{}, r.ask(open)
	}
	if err != nil {
		r.assume(c.input.Cluster.Assumptions())
		return engine.Output{}, r.masked(err)
	}
	return out, nil
}

// runUntilDone returns when the engine does, or with nothing when ctx ends.
func runUntilDone(ctx context.Context, runner engine.Engine, in engine.Input) (engine.Output, error) {
	type outcome struct {
		out engine.Output
		err error
	}
	if ctx.Err() != nil {
		return engine.Output{}, nil
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: fmt.Errorf("the engine failed on this input: %v", cause)}
			}
		}()
		out, err := runner.Run(ctx, in)
		done <- outcome{out, err}
	}()
	select {
	case result := <-done:
		return result.out, result.err
	case <-ctx.Done():
		return engine.Output{}, nil
	}
}

// streamAfter returns the stream after a step that made the given documents.
func (c *call) streamAfter(made manifest.Stream) manifest.Stream {
	if !steps.KeepsStream(c.setup.Step) {
		return made
	}
	before := c.input.Stream
	if c.valuesReadStream {
		before, _ = partition(before)
	}
	return slices.Concat(before, made)
}

func (c *call) warnOfDroppedStream(out engine.Output) {
	if steps.KeepsStream(c.setup.Step) || out.ReadStream || c.valuesReadStream {
		return
	}
	if objects, _ := partition(c.input.Stream); len(objects) > 0 {
		c.setup.Warn("drops the output of the steps before it (%d objects); to keep them, %s", len(objects), c.kind.KeepStreamHint)
	}
}

// partition parts a stream's Kubernetes objects from its other documents, which are values.
func partition(stream manifest.Stream) (objects, others manifest.Stream) {
	for _, doc := range stream {
		if doc.IsObject() {
			objects = append(objects, doc)
		} else {
			others = append(others, doc)
		}
	}
	return objects, others
}
