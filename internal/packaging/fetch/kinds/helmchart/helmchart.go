// Package helmchart fetches a Helm chart from a repository or an OCI registry.
//
//	helmchart.go   which of the two a fetch means, and unpacking a chart
//	repository.go  a repository with an index.yaml, and .prov files
//	index.go       finding one chart in an index; index_cut.go spares parsing the rest
//	registry.go    a chart in a registry
//	version.go     Helm's rules for versions and ranges
package helmchart

import (
	"context"
	"errors"
	"io"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/source"
)

const ociScheme = "oci://"

// Open checks a helmChart fetch. It makes no request.
func Open(job *source.Job, spec *kappctrl.HelmChart) (source.Source, error) {
	selection, err := selectVersion(spec.Version)
	if err != nil {
		return nil, err
	}
	var repository kappctrl.HelmRepository
	if spec.Repository != nil {
		repository = *spec.Repository
	}
	inRegistry := strings.HasPrefix(spec.Name, ociScheme) || strings.HasPrefix(repository.URL, ociScheme)
	switch {
	case spec.Name == "":
		return nil, errors.New("needs a name")
	case inRegistry && repository.IgnoreIndexDigest:
		return nil, errors.New("a registry has no index; remove repository.ignoreIndexDigest")
	case strings.HasPrefix(spec.Name, ociScheme):
		return openInRegistry(job, spec.Name, selection)
	case inRegistry:
		return openInRegistry(job, strings.TrimRight(repository.URL, "/")+"/"+spec.Name, selection)
	case repository.URL == "":
		return nil, errors.New("needs repository.url; berth has no list of named Helm repositories")
	}
	return openInRepository(job, repository, spec.Name, selection)
}

// unpack returns a chart's files, without the archive's top folder.
func unpack(ctx context.Context, job *source.Job, packed io.Reader, size int64) (filetree.Tree, error) {
	files := archive.New(ctx, job.Budget)
	if err := files.AddTar(packed, size); err != nil {
		return filetree.Tree{}, err
	}
	top, found := files.TopFolder()
	if !found {
		return filetree.Tree{}, errors.New("the archive is not a chart: it must hold one folder, as `helm package` makes it")
	}
	return files.Tree(top)
}
