package local

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/api/resource"

	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

// Remote is the command line's way to the network: the user's cache and credentials.
type Remote struct {
	*fetch.Fetcher
}

// NewRemote completes options from the environment.
func NewRemote(options fetch.Options) (*Remote, error) {
	options.OwnCredentials = true
	options.CacheDir = cacheDir()
	if text := os.Getenv("BERTH_CACHE_SIZE"); text != "" {
		size, err := resource.ParseQuantity(text)
		if err != nil || size.Sign() <= 0 {
			return nil, fmt.Errorf("BERTH_CACHE_SIZE is %q; write a size such as 500Mi or 2Gi", text)
		}
		options.CacheLimit = size.Value()
	}
	fetcher, err := fetch.New(options)
	return &Remote{fetcher}, err
}

// cacheDir returns "", for no cache, to a user who has no home.
func cacheDir() string {
	if dir := os.Getenv("BERTH_CACHE_DIR"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "berth")
	}
	return ""
}

// Repository returns a repository's packages. secrets holds what
// store.References(catalog.RepositoryFetch(repository)) names.
func (r *Remote) Repository(ctx context.Context, repository *packaging.PackageRepository, secrets references.Store) (catalog.RepositoryContents, error) {
	where := fmt.Sprintf("PackageRepository %s/%s", repository.Namespace, repository.Name)
	fetched, err := r.Fetch(ctx, catalog.RepositoryFetch(repository), secrets, nil)
	var contents catalog.RepositoryContents
	if err == nil {
		contents, err = r.repositoryIn(ctx, repository, fetched.Files)
		err = secrets.Masker().Error(err)
	}
	if err != nil {
		return contents, fmt.Errorf("%s: %w", where, err)
	}
	contents.Warnings = append(fetched.Warnings, contents.Warnings...)
	for i, warning := range contents.Warnings {
		contents.Warnings[i] = where + ": " + warning
	}
	return contents, nil
}

// repositoryIn caches its result, because a large repository takes seconds to render.
func (r *Remote) repositoryIn(ctx context.Context, repository *packaging.PackageRepository, files filetree.Tree) (catalog.RepositoryContents, error) {
	app, err := catalog.RepositoryApp(repository, files)
	if err != nil {
		return catalog.RepositoryContents{}, err
	}
	in := render.Inputs{App: app, Files: files, Store: references.New(app.Namespace)}
	read := func() (catalog.RepositoryContents, error) {
		rendered, err := render.Run(ctx, in)
		if err != nil {
			return catalog.RepositoryContents{}, err
		}
		contents, err := catalog.ReadRepository(repository, rendered.Objects)
		contents.Warnings = append(rendered.Warnings, contents.Warnings...)
		return contents, err
	}
	if repository.Spec.Fetch.Inline != nil {
		return read() // its files may be a Secret's
	}
	return fetch.Derived(r.Fetcher, in.Digest(), read)
}
