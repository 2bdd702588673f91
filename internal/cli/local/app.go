package local

import (
	"context"
	"errors"
	"fmt"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

func (p *Plan) renderApp(ctx context.Context, app *App) error {
	if p.request.Cluster != nil {
		if err := p.load(ctx, app); err != nil {
			return err
		}
	}
	build, err := p.Pipeline.Run(ctx, pipeline.Request{
		App:        app.Inputs.App,
		Target:     app.Target,
		StandIns:   p.standIns,
		Fields:     app.Inputs.Fields,
		Flags:      app.Inputs.Flags,
		Regenerate: p.request.Regenerate,
		Generated:  app.Generated,
		Objects:    p.objectInFiles,
		// A person who runs the command asks for these inputs, whatever became of them before.
		RetryRejected: true,
		Trace:         p.request.Trace,
	})
	if build != nil {
		app.Build = build
		app.Inputs = build.Inputs
		app.Fetched = build.Fetched.Sources
		app.Result = build.Result
		app.Warnings = append(app.Warnings, build.Warnings...)
	}
	if err != nil || !p.request.Repeat {
		return err
	}
	return repeat(ctx, app)
}

func (p *Plan) objectInFiles(question render.Question) render.Answer {
	return render.Answer{Object: p.Set.Object(question.Kind, question.Namespace, question.Name)}
}

// load reads what the App's cluster holds of it.
func (p *Plan) load(ctx context.Context, app *App) error {
	target, err := p.Pipeline.Connect(ctx, app.Inputs.App)
	if err != nil {
		return err
	}
	app.Target = target
	return target.Load(ctx)
}

// withRemedy adds to an error what a user of the command line can do about it.
func (p *Plan) withRemedy(app *App, err error) error {
	if _, unresolved := errors.AsType[*pipeline.ImageError](err); unresolved {
		return fmt.Errorf("%w\n  lock the image in the package, or pass --offline to keep its tag", err)
	}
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
func repeat(ctx context.Context, app *App) error {
	again, err := app.Build.RenderAfresh(ctx)
	if err != nil {
		return err
	}
	if where := firstDifference(app.Build.Revision.Objects, again.Objects); where != "" {
		app.Warnings = append(app.Warnings, "the output differs between two renders, in "+where+"; a template uses random numbers or the time, so pass that value in")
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
