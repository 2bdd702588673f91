package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/render"
)

// ImageError is a failure to resolve a tag. Unlike a template's error, it may pass.
type ImageError struct{ error }

func (e *ImageError) Error() string { return "kbld: " + e.error.Error() }

// Render runs the App's steps, and makes the next revision of their result.
func (b *Build) Render(ctx context.Context) error {
	b.Warnings = slices.Clone(b.Fetched.Warnings)
	previous, err := b.recall(ctx)
	if err != nil {
		return err
	}
	if err := b.renderAnswering(ctx); err != nil {
		return err
	}
	if err := b.resolveTags(ctx); err != nil {
		return err
	}
	b.Warnings = append(b.Warnings, b.Result.Warnings...)
	return b.makeRevision(previous)
}

// recall tells the render what came before it, and returns the current revision if there is one.
func (b *Build) recall(ctx context.Context) (*revision.Revision, error) {
	target := b.request.Target
	if target == nil {
		return nil, nil
	}
	if err := b.findTakeovers(ctx); err != nil {
		return nil, err
	}
	b.Inputs.Release = render.Release{Revision: b.nextNumber(), IsUpgrade: b.isUpgrade()}
	previous, err := target.Revision(ctx)
	if errors.Is(err, ErrNoRevision) {
		b.Inputs.Running = target.running() || len(b.takeovers) > 0
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	b.Inputs.Memo, err = render.DecodeMemo(previous.Memo, previous.Objects)
	if err != nil {
		return nil, fmt.Errorf("revision %d: %w", previous.Record.Number, err)
	}
	if b.request.Trace {
		b.Inputs.Memo = b.Inputs.Memo.GeneratedOnly()
	}
	return previous, nil
}

// renderAnswering renders until the templates have no more questions for the cluster.
func (b *Build) renderAnswering(ctx context.Context) error {
	for range render.MaxRounds {
		result, err := b.pipeline.Renderer(ctx, b.Inputs)
		if err != nil {
			return err
		}
		if len(result.Questions) == 0 {
			b.Result = result
			return nil
		}
		if err := b.answer(ctx, result.Questions); err != nil {
			return err
		}
	}
	return render.ErrTooManyRounds
}

// resolveTags looks up the tags that no lock covers, and renders again with their digests.
func (b *Build) resolveTags(ctx context.Context) error {
	tags := b.Result.UnresolvedImages
	if len(tags) == 0 {
		return nil
	}
	images, err := b.Fetched.resolveTags(ctx, tags)
	unresolved := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return images[tag] != "" })
	// A template may have made a reference from a Secret.
	masker := b.Result.Masker
	kept := masker.Text(strings.Join(unresolved, ", "))
	switch {
	case errors.Is(err, fetch.ErrOffline):
		b.Warnings = append(b.Warnings, "kbld: berth is offline, so these images keep their tags: "+kept)
	// On the way to a cluster a passing fault would swap digests for tags, and so restart the pods.
	case web.Unreachable(err) && b.request.Target == nil:
		warning := fmt.Sprintf("kbld: their registry cannot be reached, so these images keep their tags: %s\n  %v", kept, masker.Error(err))
		b.Warnings = append(b.Warnings, warning)
	case err != nil:
		return &ImageError{masker.Error(err)}
	}
	if len(images) == 0 {
		return nil
	}
	b.Inputs.Images = images
	// The steps before kbld need not run again, and what was just generated must not be generated twice.
	b.Inputs.Memo = b.Result.Memo
	regenerated := b.Inputs.Regenerate
	b.Inputs.Regenerate = nil
	err = b.renderAnswering(ctx)
	b.Inputs.Regenerate = regenerated
	return err
}

// ChangesOfNewVersion returns what this berth would render differently from
// another that made the current revision. It is empty unless that revision is up to date.
func (b *Build) ChangesOfNewVersion(ctx context.Context) ([]deploy.Change, error) {
	if b.Revision.Record.Berth == buildinfo.String() {
		return nil, nil
	}
	result, err := b.RenderAfresh(ctx)
	if err != nil {
		return nil, err
	}
	return deploy.Compare(b.Revision, &revision.Revision{Objects: result.Objects, Slots: b.Revision.Slots})
}

// RenderAfresh runs every step again, with only the generated values that a cluster would keep.
func (b *Build) RenderAfresh(ctx context.Context) (render.Result, error) {
	again := *b
	again.Inputs.Trace = false
	again.Inputs.Regenerate = nil
	again.Inputs.Memo = render.Memo{}
	if b.request.Target != nil {
		memo, err := render.DecodeMemo(b.Revision.Memo, b.Revision.Objects)
		if err != nil {
			return render.Result{}, err
		}
		again.Inputs.Memo = memo.GeneratedOnly()
		again.Inputs.Images = b.Revision.Basis.Images
		again.Inputs.Release = render.Release{Revision: b.Revision.Record.Number, IsUpgrade: b.Revision.Record.Operation != revision.Install}
	}
	err := again.renderAnswering(ctx)
	return again.Result, err
}

// RenderWithOwnValues runs every step again, with the values that this build generated.
// What then differs is random in a way that no cluster would keep.
func (b *Build) RenderWithOwnValues(ctx context.Context) (render.Result, error) {
	again := *b
	again.Inputs.Trace = false
	again.Inputs.Regenerate = nil
	again.Inputs.Memo = b.Result.Memo.GeneratedOnly()
	err := again.renderAnswering(ctx)
	return again.Result, err
}
