// Package local turns the command line's files and flags into Apps, and runs the
// pipeline for each of them.
//
//	plan.go, chart.go, packages.go  the Apps that the inputs describe
//	chart_repositories.go           Helm's own list of repositories
//	flags*.go, entries.go           --values, --set and --source
//	reader.go, pipeline.go          what the command line passes to the pipeline
//	app.go                          one App's run
//	remote.go, remote_browse.go     the user's cache and credentials
//	folder.go                       --output-dir
package local

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render"
)

// Request is a command line's inputs.
type Request struct {
	// Files are what -f named. Chart, a folder or an archive, stands in their place.
	Files []string
	Stdin io.Reader
	Chart string
	// Repo and Version are for a Chart that is named as Helm names a published one.
	Repo, Version string
	// HelmLifecycle treats Chart as `helm install` does.
	HelmLifecycle bool
	// Sources are --source flags: DIR or N=DIR.
	Sources []string
	// Values and Set are the flags of those names: [STEP=]FILE and [STEP:]KEY=VALUE.
	Values, Set []string
	// These are Set for a value that is a string, a file's text, or JSON.
	SetString, SetFile, SetJSON []string

	// Name is for a package or a chart that has no install. Namespace is for that too,
	// and for objects that name none.
	Name, Namespace string
	// Facts override what Cluster says.
	Facts render.Cluster

	Remote *Remote
	// Cluster, if set, is where the Apps go. It is also asked for whatever the files lack.
	Cluster *cluster.Connection
	// GlobalNamespace holds the Packages that every namespace can install. Empty means the usual one.
	GlobalNamespace string
	// Regenerate names the Secrets that are to get new generated values.
	Regenerate []string
	// Timeout bounds the templates of each App. Zero means no bound.
	Timeout time.Duration
	// Trace records each render. Repeat renders twice, and warns of a difference.
	Trace, Repeat bool
	// MayBeEmpty makes it no error that the inputs hold nothing to render.
	MayBeEmpty bool
}

// App is one thing to render, before and after.
type App struct {
	// Title names it in messages: "install demo/shop", "App demo/shop" or "chart ./web".
	Title string
	// Position is FILE:LINE, if a file asked for it.
	Position string
	// Install and Package are nil for a plain App or a chart.
	Install *packaging.PackageInstall
	Package *datapackaging.Package

	// Generated gives a render with no cluster the generated values of another.
	Generated render.Memo

	// Inputs.App is always set. The rest is set by Render.
	Inputs  render.Inputs
	Fetched []fetch.Fetched
	// Result is empty if the App's stored revision answers its inputs. Build.Revision has the objects in any case.
	Result render.Result
	Build  *pipeline.Build
	// Target is nil when there is no cluster.
	Target *pipeline.Target
	// Warnings has those of every phase, Result's among them.
	Warnings []string
}

// Rendered reports whether there is an App, and it has its objects.
func (a *App) Rendered() bool { return a != nil && a.Build != nil && a.Build.Revision != nil }

// Plan is the Apps that a request describes, in the order of its files.
type Plan struct {
	Apps []*App
	// Set is what the files held.
	Set      *input.Set
	Pipeline *pipeline.Pipeline

	request  Request
	standIns map[int]filetree.Tree
	flags    []valuesFlag
	reader   *reader
	warnings []string
}

// Warnings returns the warnings so far, each with what it is about.
func (p *Plan) Warnings() []string {
	warnings := append([]string{}, p.warnings...)
	for _, app := range p.Apps {
		for _, warning := range app.Warnings {
			warnings = append(warnings, app.Title+": "+warning)
		}
	}
	return warnings
}

// Render fetches and renders every App, several at a time. The error is that of the first App that fails.
func (p *Plan) Render(ctx context.Context) error {
	return cmp.Or(p.renderAll(ctx, true)...)
}

// RenderEach is Render, but goes on past a failure. It returns each App's error, or nil.
func (p *Plan) RenderEach(ctx context.Context) []error { return p.renderAll(ctx, false) }

func (p *Plan) renderAll(ctx context.Context, stopAtFailure bool) []error {
	ctx, stop := guardMemory(ctx)
	defer stop()
	errs := make([]error, len(p.Apps))
	// Only new work stops at a failure, so that the error does not depend on timing.
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, app := range p.Apps {
		if stopAtFailure && failed.Err() != nil {
			break
		}
		group.Go(func() error {
			if err := p.renderApp(ctx, app); err != nil {
				errs[i] = app.fault(p.withRemedy(app, err))
			}
			return errs[i]
		})
	}
	_ = group.Wait()
	return errs
}

func (a *App) fault(err error) error {
	if a.Position == "" {
		return fmt.Errorf("%s: %w", a.Title, err)
	}
	return fmt.Errorf("%s: %s: %w", a.Position, a.Title, err)
}
