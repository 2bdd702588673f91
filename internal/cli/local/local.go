// Package local turns what the command line was given into rendered Apps, by
// the same catalog, source and render as the controller.
package local

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

// Request is a command line's inputs.
type Request struct {
	// Files are what -f named. Chart, a folder or an archive, stands in their place.
	Files []string
	Stdin io.Reader
	Chart string
	// Sources are --source flags: DIR or N=DIR.
	Sources []string
	// Values and Set are the flags of those names: [STEP=]FILE and [STEP:]KEY=VALUE.
	Values, Set []string

	// Name is for a package or a chart that has no install. Namespace is for that too,
	// and for objects that name none.
	Name, Namespace string
	// Facts override what Cluster says.
	Facts render.Cluster

	Remote *Remote
	// Cluster, if set, is asked for whatever the files lack.
	Cluster Cluster
	// Timeout bounds the templates of each App. Zero means no bound.
	Timeout time.Duration
	// Trace records each render. Repeat renders twice, and warns of a difference.
	Trace, Repeat bool
}

// Cluster is a live cluster.
type Cluster interface {
	// Facts returns what app's templates may know. app is nil while a version is being picked.
	Facts(ctx context.Context, app *kappctrl.App) (render.Cluster, error)
	// Data returns a Secret or ConfigMap, or nil if there is none.
	Data(ctx context.Context, namespace string, key references.Key) (references.Data, error)
	// Packages returns all that a namespace sees, so that an error can suggest a name.
	Packages(ctx context.Context, namespace string) ([]datapackaging.Package, error)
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

	// Inputs.App is always set. The rest is set by Render.
	Inputs  render.Inputs
	Fetched []fetch.Fetched
	Result  render.Result
	// Warnings has those of every phase, Result's among them.
	Warnings []string
}

// Plan is the Apps that a request describes, in the order of its files.
type Plan struct {
	Apps []*App
	// Set is what the files held.
	Set *input.Set

	request  Request
	standIns map[int]filetree.Tree
	flags    []valuesFlag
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
	ctx, stop := guardMemory(ctx)
	defer stop()
	errs := make([]error, len(p.Apps))
	// Only new work stops at a failure, so that the error does not depend on timing.
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, app := range p.Apps {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			errs[i] = p.renderApp(ctx, app)
			return errs[i]
		})
	}
	_ = group.Wait()
	for i, err := range errs {
		if err != nil {
			return p.Apps[i].fault(p.withRemedy(p.Apps[i], err))
		}
	}
	return nil
}

func (a *App) fault(err error) error {
	if a.Position == "" {
		return fmt.Errorf("%s: %w", a.Title, err)
	}
	return fmt.Errorf("%s: %s: %w", a.Position, a.Title, err)
}
