package local

import (
	"context"
	"errors"
	"fmt"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

func (p *Plan) renderApp(ctx context.Context, app *App) (err error) {
	in := &app.Inputs
	in.Trace = p.request.Trace
	if in.Store, err = p.store(ctx, in.App.Namespace, in.App.Spec); err != nil {
		return err
	}
	if in.Cluster, err = p.facts(ctx, in.App); err != nil {
		return err
	}
	fetched, err := p.request.Remote.Fetch(ctx, in.App.Spec, in.Store, p.standIns)
	if err != nil {
		return err
	}
	in.Files, app.Fetched = fetched.Files, fetched.Sources
	app.Warnings = append(app.Warnings, fetched.Warnings...)

	if app.Result, err = p.run(ctx, *in); err == nil {
		err = p.resolveTags(ctx, app)
	}
	if err == nil && len(in.Images) > 0 {
		app.Result, err = p.run(ctx, *in)
	}
	if err != nil {
		return err
	}
	app.Warnings = append(app.Warnings, app.Result.Warnings...)
	if p.request.Repeat {
		return p.repeat(ctx, app)
	}
	return nil
}

// run bounds the templates alone, so that a slow registry is not blamed on them.
func (p *Plan) run(ctx context.Context, in render.Inputs) (render.Result, error) {
	if timeout := p.request.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s; look for a template that loops, or raise --timeout", timeout))
		defer cancel()
	}
	return render.Run(ctx, in)
}

// store gathers what spec names from the flags, the files, and last the cluster.
func (p *Plan) store(ctx context.Context, namespace string, spec kappctrl.AppSpec) (references.Store, error) {
	found := p.Set.Store(namespace, spec)
	for _, flag := range p.flags {
		found.Entries[references.Key{Kind: references.ConfigMap, Name: flag.configMap}] = references.Data{"values": flag.text}
	}
	for _, key := range references.References(spec) {
		if _, ok := found.Entries[key]; ok || p.request.Cluster == nil {
			continue
		}
		data, err := p.request.Cluster.Data(ctx, namespace, key)
		if err != nil {
			return found, err
		}
		if data != nil {
			found.Entries[key] = data
		}
	}
	return found, nil
}

// withRemedy says how to supply a Secret or ConfigMap that an error misses.
func (p *Plan) withRemedy(app *App, err error) error {
	missing, ok := errors.AsType[*references.NotFoundError](err)
	if !ok {
		return err
	}
	remedy := "add it to the input with -f, or correct the name"
	if elsewhere := p.Set.NamespacesOf(missing.Key); len(elsewhere) > 0 {
		remedy = fmt.Sprintf("the input has one in namespace %s, and an App reads only its own namespace; set metadata.namespace, or -n", elsewhere[0])
	}
	if app.Install != nil {
		if annotation := catalog.AnnotationNaming(app.Install, missing.Name); annotation != "" {
			remedy = "annotation " + annotation + " asks for it; " + remedy
		}
	}
	return fmt.Errorf("%w\n  %s", err, remedy)
}

// repeat renders again, and warns if the output is not the same.
func (p *Plan) repeat(ctx context.Context, a *App) error {
	in := a.Inputs
	in.Trace = false
	again, err := p.run(ctx, in)
	if err != nil {
		return err
	}
	if where := firstDifference(a.Result.Objects, again.Objects); where != "" {
		a.Warnings = append(a.Warnings, "the output differs between two renders, in "+where+"; a template uses random numbers or the time, so pass that value in")
	}
	return nil
}

func firstDifference(a, b manifest.Stream) string {
	if len(a) != len(b) {
		return "the number of objects"
	}
	for i := range a {
		if fields := manifest.Differences(a[i], b[i]); len(fields) > 0 {
			return fmt.Sprintf("%s of %s", fields[0], a[i].ID())
		}
	}
	return ""
}
