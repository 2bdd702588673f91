package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

	warnings   []string
	unresolved []string
	trace      []StepTrace
}

func (f *flow) setStream(stream manifest.Stream, producer int) {
	f.stream, f.hasStream, f.producer = stream, true, producer
	f.streamDigest = sync.OnceValue(stream.Digest)
}

// call is one step, about to run for one slot.
type call struct {
	index int
	slot  steps.Slot
	input engine.Input
	// valuesReadStream says that a valuesFrom path was "-".
	valuesReadStream bool
	// overlays names the inline files, for the trace.
	overlays []string
	warnings []string
}

func (c *call) warn(warning string) { c.warnings = append(c.warnings, warning) }

// step runs one step for one slot.
func (r *run) step(ctx context.Context, f flow, index int, slot steps.Slot) (flow, error) {
	c := &call{index: index, slot: slot, input: engine.Input{Files: f.files, Stream: f.stream, HasStream: f.hasStream, Explain: r.Trace}}
	next := f
	var out engine.Output
	var err error
	if r.steps[index].Sops != nil {
		next.files, err = r.decrypt(c)
	} else if out, err = r.output(ctx, c, f); err == nil {
		next.setStream(r.passOn(c, out), index)
	}
	if err != nil {
		return f, fmt.Errorf("%s: %w", r.steps.Title(index), err)
	}
	for _, warning := range slices.Concat(c.warnings, out.Warnings, r.maskAll(out.Notes)) {
		next.warnings = append(next.warnings, r.steps.Title(index)+": "+warning)
	}
	next.unresolved = append(next.unresolved, out.UnresolvedImages...)
	if r.Trace {
		next.trace = append(next.trace, r.traceOf(c, out, next))
	}
	return next, nil
}

// output runs the step's engine, unless the memo knows what it would make.
func (r *run) output(ctx context.Context, c *call, f flow) (out engine.Output, err error) {
	if err := r.gatherValues(c); err != nil {
		return out, err
	}
	runner, err := r.engineFor(c)
	if err != nil {
		return out, err
	}
	var key string
	if r.memo != nil {
		key = memoKey(runner, c, f)
	}
	out, remembered := r.Memo[key]
	if !remembered {
		if out, err = runUntilDone(ctx, runner, c.input); err != nil {
			return out, r.masked(err)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !remembered {
		r.stepRuns++
	}
	if r.memo != nil {
		r.memo[key] = out
	}
	return out, nil
}

func runUntilDone(ctx context.Context, runner engine.Engine, in engine.Input) (engine.Output, error) {
	type outcome struct {
		out engine.Output
		err error
	}
	done := make(chan outcome, 1)
	if ctx.Err() == nil {
		go func() {
			defer func() {
				if cause := recover(); cause != nil {
					done <- outcome{err: fmt.Errorf("the engine failed on this input: %v", cause)}
				}
			}()
			out, err := runner.Run(ctx, in)
			done <- outcome{out, err}
		}()
	}
	select {
	case result := <-done:
		return result.out, result.err
	case <-ctx.Done():
		return engine.Output{}, engine.Errorf("%w", context.Cause(ctx))
	}
}

// passOn returns the stream after a step, and warns if the step lost the one before.
func (r *run) passOn(c *call, out engine.Output) manifest.Stream {
	step, before := r.steps[c.index], c.input.Stream
	if steps.KeepsStream(step) {
		if c.valuesReadStream {
			before, _ = partition(before)
		}
		return slices.Concat(before, out.Stream)
	}
	if objects, _ := partition(before); len(objects) > 0 && !out.ReadStream && !c.valuesReadStream {
		remedy := `add "-" to its paths`
		switch steps.EngineOf(step) {
		case steps.Helm:
			remedy = "set keepStream: true"
		case steps.Cue:
			remedy = "move it before the other steps"
		case steps.Kustomize:
			remedy = `list "-" among the kustomization's resources`
		}
		c.warn(fmt.Sprintf("drops the output of the steps before it (%d objects); to keep them, %s", len(objects), remedy))
	}
	return out.Stream
}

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

func (r *run) masked(err error) error {
	if _, own := errors.AsType[engine.OwnError](err); own {
		return err
	}
	return errors.New(strings.ReplaceAll(r.maskAll([]string{strings.TrimSpace(err.Error())})[0], "\n", "\n  "))
}

func (r *run) maskAll(messages []string) []string {
	if len(messages) == 0 {
		return nil
	}
	r.mu.Lock()
	hide := r.masker.Func()
	r.mu.Unlock()
	masked := make([]string, len(messages))
	for i, message := range messages {
		masked[i] = hide(message)
	}
	return masked
}
