package local

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render"
)

// NewPipeline returns the command line's pipeline for a request that has no files.
func NewPipeline(request Request) (*pipeline.Pipeline, error) {
	return newPipeline(request, &reader{set: &input.Set{}})
}

func newPipeline(request Request, files *reader) (*pipeline.Pipeline, error) {
	global := &globalNamespace{name: request.GlobalNamespace}
	if request.Cluster != nil {
		client, err := request.Cluster.Self().Client()
		if err != nil {
			return nil, err
		}
		global.live = &pipeline.Live{Client: client}
		files.live = global.live
	}
	var settings pipeline.Settings
	if request.Remote != nil {
		settings.Fetcher = request.Remote.Fetcher
	}
	return &pipeline.Pipeline{
		Reader:          files,
		Settings:        func(context.Context) (pipeline.Settings, error) { return settings, nil },
		Renderer:        request.render,
		GlobalNamespace: global.get,
		Cluster:         request.Cluster,
		Facts:           request.Facts,
	}, nil
}

// globalNamespace is the flag's, or else the cluster's, which is asked only if an install needs it.
type globalNamespace struct {
	name string
	live *pipeline.Live
	once sync.Once
}

func (g *globalNamespace) get(ctx context.Context) string {
	g.once.Do(func() {
		if g.name == "" && g.live != nil {
			g.name = g.live.GlobalNamespace(ctx)
		}
	})
	return cmp.Or(g.name, catalog.GlobalNamespace)
}

// render bounds the templates alone, so that a slow registry is not blamed on them.
func (r Request) render(ctx context.Context, in render.Inputs) (render.Result, error) {
	if r.Timeout > 0 {
		cause := fmt.Errorf("timed out after %s; look for a template that loops, or raise --timeout", r.Timeout)
		bounded, cancel := context.WithTimeoutCause(ctx, r.Timeout, cause)
		defer cancel()
		ctx = bounded
	}
	return render.Run(ctx, in)
}
