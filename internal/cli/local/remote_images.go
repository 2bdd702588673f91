package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// resolveTags looks up the tags that a render's locks did not cover, and puts their digests in the App's inputs.
func (p *Plan) resolveTags(ctx context.Context, app *App) (err error) {
	in, tags, masker := &app.Inputs, app.Result.UnresolvedImages, app.Result.Masker
	if len(tags) == 0 {
		return nil
	}
	in.Images, err = p.request.Remote.ResolveImages(ctx, tags, in.App.Spec, in.Store)
	kept := masker.Text(strings.Join(slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return in.Images[tag] != "" }), ", "))
	switch {
	case errors.Is(err, fetch.ErrOffline):
		app.Warnings = append(app.Warnings, "kbld: berth is offline, so these images keep their tags: "+kept)
	// Not on the way to a cluster, where a passing fault would swap digests for tags and restart the pods.
	case web.Unreachable(err) && p.request.Cluster == nil:
		app.Warnings = append(app.Warnings, fmt.Sprintf("kbld: their registry cannot be reached, so these images keep their tags: %s\n  %v", kept, masker.Error(err)))
	case err != nil:
		return fmt.Errorf("kbld: %w\n  lock the image in the package, or pass --offline to keep its tag", masker.Error(err))
	}
	return nil
}
