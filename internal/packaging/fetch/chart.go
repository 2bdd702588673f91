package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/web"
)

const ociScheme = "oci://"

func (j *job) chartOrigin(spec kappctrl.HelmChart) (origin, error) {
	selection, err := chartSelection(spec.Version)
	switch {
	case err != nil:
		return nil, err
	case spec.Name == "":
		return nil, errors.New("needs a name")
	case strings.HasPrefix(spec.Name, ociScheme):
		return j.ociChartOrigin(spec.Name, selection)
	case spec.Repository == nil || spec.Repository.URL == "":
		return nil, errors.New("needs repository.url; berth has no list of named Helm repositories")
	case strings.HasPrefix(spec.Repository.URL, ociScheme):
		return j.ociChartOrigin(strings.TrimRight(spec.Repository.URL, "/")+"/"+spec.Name, selection)
	}
	repository, err := web.ParseURL(spec.Repository.URL)
	if err = errors.Join(err, j.credentials.expect(usernameKey, passwordKey)); err != nil {
		return nil, err
	}
	return &indexOrigin{j, repository, j.credentials.login(web.LoginIn(repository)), spec.Name, selection}, nil
}

// indexOrigin is a chart in a repository with an index.yaml. Its revision is
// the index's digest of the chart, or its version if the index gives none.
type indexOrigin struct {
	job        *job
	repository *url.URL
	login      web.Login
	chart      string
	selection  *tagSelection
}

func (o *indexOrigin) String() string {
	return strings.TrimRight(web.Display(o.repository), "/") + "/" + o.chart
}

func (o *indexOrigin) request() request {
	return request{content: []string{o.repository.String(), o.chart}, selector: o.selection.text}
}

func (o *indexOrigin) check(ctx context.Context, last cache.Record) (cache.Record, error) {
	response, err := o.job.web.Do(ctx, web.Request{URL: o.repository.JoinPath("index.yaml"), Login: o.login, Header: unlessUnchanged(last)})
	if err != nil {
		return last, fmt.Errorf("index.yaml: %w", err)
	}
	if response.NotModified {
		return last, nil
	}
	entry, err := chooseEntry(response.Body, o.chart, o.selection)
	if err != nil {
		return last, err
	}
	at := cache.Record{Name: entry.Version, Revision: entry.Version, Location: entry.URLs[0]}
	if entry.Digest != "" {
		at.Revision = asDigest(entry.Digest)
	}
	return withValidators(at, response), nil
}

func (o *indexOrigin) download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	if reference, inRegistry := strings.CutPrefix(at.Location, ociScheme); inRegistry {
		return o.downloadFromRegistry(ctx, reference)
	}
	address, err := o.repository.JoinPath("index.yaml").Parse(at.Location)
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("index.yaml gives version %s an address that is not a URL", at.Name)
	}
	request := web.Request{URL: address}
	if web.SameOrigin(o.repository, address) {
		request.Login = o.login
		if address.RawQuery == "" {
			address.RawQuery = o.repository.RawQuery
		}
	}
	checksum := at.Revision
	if checksum == at.Name {
		checksum = ""
	}
	packed, err := getVerified(ctx, o.job.web, request, checksum)
	if err != nil {
		return filetree.Tree{}, fmt.Errorf("%s: %w", web.Display(address), err)
	}
	return unpackChart(packed)
}

// downloadFromRegistry follows an index that only points to a registry. The
// repository's login stays behind, since the job has no home registry.
func (o *indexOrigin) downloadFromRegistry(ctx context.Context, text string) (filetree.Tree, error) {
	reference, err := parseReference(text)
	if err != nil {
		return filetree.Tree{}, err
	}
	image, err := registries{job: o.job}.image(ctx, reference)
	if err != nil {
		return filetree.Tree{}, err
	}
	return chartIn(ctx, image, nil)
}

func unpackChart(packed []byte) (filetree.Tree, error) {
	var files archive.Files
	if err := files.AddTar(packed); err != nil {
		return filetree.Tree{}, err
	}
	top, ok := files.TopFolder()
	if !ok {
		return filetree.Tree{}, errors.New("the archive is not a chart: it must hold one folder, as `helm package` makes it")
	}
	return files.Tree(top)
}
