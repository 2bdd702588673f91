package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/render"
)

// Request is one App to build.
type Request struct {
	App *kappctrl.App
	// Target must have been loaded. It is nil for a render with no cluster.
	Target *Target
	// StandIns replace fetches by index.
	StandIns map[int]filetree.Tree
	// Fields and Flags say where values were written, for messages.
	Fields map[render.ValuesIndex]string
	Flags  map[string]render.Flag
	// Regenerate names the Secrets that are to get new generated values.
	Regenerate []string
	// Generated has the generated values to keep where there is no Target, whose revision would have them.
	Generated render.Memo
	// Objects, if set, stands in for the cluster when there is no Target, and an objectRef asks for an object.
	Objects func(render.Question) render.Answer
	// RetryRejected deploys the inputs even if a rollback has rejected them.
	RetryRejected bool
	// Trace records how each step ran. Every step then runs, even if its output could be reused.
	Trace bool
}

// Build is the work of making one revision.
type Build struct {
	Fetched *Fetched
	Inputs  render.Inputs
	// InputsDigest identifies the files, the steps and the values.
	InputsDigest string

	// Render sets the rest. Revision is not stored until it is committed.
	Result   render.Result
	Revision *revision.Revision
	Warnings []string

	pipeline *Pipeline
	request  Request
	// clusterChange says which of the current revision's assumptions no longer holds, if UpToDate found one.
	clusterChange string
	// takeovers are the releases that Helm still has.
	takeovers []revision.Takeover
}

// Prepare gathers the inputs of a render.
func (p *Pipeline) Prepare(request Request, fetched *Fetched) (*Build, error) {
	app := request.App
	spec, err := catalog.ExpandSlots(withoutExpiredSlots(app))
	if err != nil {
		return nil, err
	}
	facts, err := p.facts(request)
	if err != nil {
		return nil, err
	}
	in := render.Inputs{
		// A worker has no use for the status, which can be large.
		App:                  &kappctrl.App{TypeMeta: app.TypeMeta, ObjectMeta: app.ObjectMeta, Spec: spec},
		Files:                fetched.Files,
		SlotSources:          fetched.slotSources,
		Store:                fetched.Store,
		Cluster:              facts,
		HasCluster:           request.Target != nil,
		Fields:               request.Fields,
		Flags:                request.Flags,
		Memo:                 request.Generated,
		Regenerate:           slices.Concat(request.Regenerate, annotatedSecrets(app, request.Target.current())),
		TolerateSlotFailures: p.TolerateSlotFailures,
		Trace:                request.Trace,
		PrintOnly:            request.Target == nil && !request.Trace,
	}
	if request.Target != nil && request.Target.Remote {
		in.ClusterNamespace = request.Target.Namespace
	}
	if request.Target == nil && request.Objects != nil {
		in.Answers = render.Answers{}
		for _, field := range in.ObjectFields() {
			in.Answers[field.Object] = request.Objects(field.Object)
		}
	}
	return &Build{Fetched: fetched, Inputs: in, InputsDigest: in.Digest(), pipeline: p, request: request}, nil
}

// facts returns what an App's templates may know of its cluster.
func (p *Pipeline) facts(request Request) (render.Cluster, error) {
	facts := render.Cluster{Version: p.Facts.Version, APIs: slices.Sorted(slices.Values(p.Facts.APIs))}
	target := request.Target
	if target == nil {
		return facts, nil
	}
	if facts.Version == "" {
		version, err := target.facts.Version()
		if err != nil {
			return render.Cluster{}, err
		}
		facts.Version = version
	}
	if len(facts.APIs) == 0 && render.AppNeedsAPIs(request.App) {
		apis, err := target.facts.APIs()
		if err != nil {
			return render.Cluster{}, err
		}
		facts.APIs = apis.All
	}
	return facts, nil
}

// UpToDate reports whether the current revision answers the build's inputs, so that nothing need be rendered.
func (b *Build) UpToDate(ctx context.Context) (bool, error) {
	current := b.request.Target.current()
	if current == nil || b.request.Trace || len(b.Inputs.Regenerate) > 0 {
		return false, nil
	}
	if b.request.RetryRejected && current.Record.Rollback != nil {
		return false, nil
	}
	basis := current.Basis
	if basis.Inputs != b.InputsDigest || basis.Regenerate != b.Inputs.App.Annotations[kappctrl.RegenerateAnnotation] {
		return false, nil
	}
	if err := b.Fetched.knownTagsErr; err != nil {
		// A template may have made the reference from a Secret.
		return false, &ImageError{errors.New(b.request.Target.Mask(err.Error()))}
	}
	if !maps.Equal(b.Fetched.knownTags, basis.Images) {
		return false, nil
	}
	return b.assumptionsHold(ctx, basis)
}

// assumptionsHold reports whether the cluster still answers as it did when the revision was rendered.
func (b *Build) assumptionsHold(ctx context.Context, basis revision.Basis) (bool, error) {
	var assumptions render.Assumptions
	if json.Unmarshal(basis.Assumptions, &assumptions) != nil {
		return false, nil
	}
	if err := b.answer(ctx, assumptions.Questions()); err != nil {
		return false, err
	}
	b.clusterChange = assumptions.Change(b.Inputs.Cluster, b.Inputs.Answers, time.Now())
	return b.clusterChange == "", nil
}
