package prepare

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

// Fetched is a resource's files, with the Secrets and ConfigMaps that it names.
type Fetched struct {
	fetch.Result
	Store references.Store

	spec    kappctrl.AppSpec
	fetcher *fetch.Fetcher
}

// References returns the Secrets and ConfigMaps that Fetch reads for owner.
func References(owner metav1.Object, spec kappctrl.AppSpec) []references.Key {
	spec.Fetch, _ = pullsecret.Assign(owner.GetName(), spec.Fetch)
	return references.References(spec)
}

// Fetch gets spec's files for owner, with what is in owner's namespace alone.
func (p *Preparer) Fetch(ctx context.Context, owner metav1.Object, spec kappctrl.AppSpec) (fetched Fetched, err error) {
	defer p.options.Metrics.Observe("fetch", time.Now())
	if _, fetched.fetcher, err = p.configuration(ctx); err != nil {
		return Fetched{}, err
	}
	if fetched.Store, err = p.Store(ctx, owner.GetNamespace(), References(owner, spec)); err != nil {
		return Fetched{}, err
	}
	fetched.spec = withPullSecrets(owner.GetName(), spec, fetched.Store)
	fetched.Result, err = fetched.fetcher.Fetch(ctx, fetched.spec, fetched.Store, nil)
	return fetched, err
}

// withPullSecrets uses the placeholders that exist. A user never named the
// others, so their absence is no error.
func withPullSecrets(owner string, spec kappctrl.AppSpec, secrets references.Store) kappctrl.AppSpec {
	assigned, names := pullsecret.Assign(owner, spec.Fetch)
	for i := range assigned {
		if ref := references.CredentialsOf(&assigned[i]); ref != nil && *ref != nil && slices.Contains(names, (*ref).Name) {
			if _, err := secrets.Secret((*ref).Name); err != nil {
				assigned[i] = spec.Fetch[i]
			}
		}
	}
	spec.Fetch = assigned
	return spec
}

// ResolveImages looks up what the tags point at now.
func (f Fetched) ResolveImages(ctx context.Context, tags []string) (map[string]string, error) {
	if len(tags) == 0 {
		return nil, nil
	}
	return f.fetcher.ResolveImages(ctx, tags, f.spec, f.Store)
}

// Render runs one render in a worker.
func (p *Preparer) Render(ctx context.Context, in render.Inputs) (render.Result, error) {
	defer p.options.Metrics.Observe("render", time.Now())
	result, err := p.options.Runner.Run(ctx, in)
	p.options.Metrics.Renders.Inc()
	p.options.Metrics.StepRuns.Add(float64(result.StepRuns))
	return result, err
}

// ImageError is a failure to resolve a tag, which unlike a template's may pass.
type ImageError struct{ error }

// RenderResolved renders, and if that leaves tags unresolved puts their digests in in.Images and renders again.
func (p *Preparer) RenderResolved(ctx context.Context, in *render.Inputs, fetched Fetched) (render.Result, error) {
	result, err := p.Render(ctx, *in)
	if err != nil || len(result.UnresolvedImages) == 0 {
		return result, err
	}
	if in.Images, err = fetched.ResolveImages(ctx, result.UnresolvedImages); err != nil {
		// A template may have made the reference from a Secret.
		return render.Result{}, ImageError{result.Masker.Error(err)}
	}
	in.Memo = result.Memo
	return p.Render(ctx, *in)
}

// Size returns about how many bytes of memory a render takes.
func Size(result render.Result) int64 {
	const perDocument = 512
	size := result.Memo.Size()
	for _, document := range result.Objects {
		size += len(document.Text) + perDocument
	}
	for _, secret := range result.Masker.Secrets {
		size += len(secret)
	}
	return int64(size)
}
