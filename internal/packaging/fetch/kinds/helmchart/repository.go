package helmchart

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/oci"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// indexedChart is a chart in a repository with an index.yaml. Its revision is
// the checksum of its archive, which the index usually gives.
type indexedChart struct {
	job          *source.Job
	repository   *url.URL
	login        web.Login
	name         string
	selection    *source.Selection
	ignoreDigest bool
	// checked is the archive, if a check had to download it.
	checked web.File
}

func openInRepository(job *source.Job, repository kappctrl.HelmRepository, name string, selection *source.Selection) (source.Source, error) {
	address, err := web.ParseURL(repository.URL)
	if err != nil {
		return nil, err
	}
	if err := job.Credentials.Expect(source.UsernameKey, source.PasswordKey); err != nil {
		return nil, err
	}
	return &indexedChart{
		job:          job,
		repository:   address,
		login:        job.Credentials.Login(web.LoginIn(address)),
		name:         name,
		selection:    selection,
		ignoreDigest: repository.IgnoreIndexDigest,
	}, nil
}

func (c *indexedChart) String() string {
	return strings.TrimRight(web.Display(c.repository), "/") + "/" + c.name
}

func (c *indexedChart) Request() source.Request {
	request := source.Request{Content: []string{c.repository.String(), c.name}, Selector: c.selection.Text, Name: c.selection.Text}
	if c.ignoreDigest {
		request.Selector += " whatever the digest"
	}
	return request
}

func (c *indexedChart) Check(ctx context.Context, last cache.Record) (cache.Record, error) {
	if last.Revision == last.Name && !inRegistry(last) {
		// An earlier berth filed a chart without a digest under its version, which no signature can vouch for.
		last = cache.Record{}
	}
	request := web.Request{URL: c.repository.JoinPath("index.yaml"), Login: c.login, Header: source.UnlessUnchanged(last)}
	index, err := c.job.Web.Do(ctx, request)
	if err != nil {
		return last, fmt.Errorf("index.yaml: %w", err)
	}
	defer index.Body.Close()
	if index.NotModified {
		return last, nil
	}
	entry, err := chooseEntry(ctx, c.job.Budget, index.Body.Reader(), c.name, c.selection)
	if err != nil {
		return last, err
	}
	at, err := c.revisionOf(ctx, entry, last)
	return source.WithValidators(at, index), err
}

// revisionOf downloads the archive if the index cannot be relied on for its checksum.
func (c *indexedChart) revisionOf(ctx context.Context, entry indexEntry, last cache.Record) (cache.Record, error) {
	at := cache.Record{Name: entry.Version, Location: entry.URLs[0]}
	if entry.Digest != "" && !c.ignoreDigest {
		at.Revision = source.AsDigest(entry.Digest)
		return at, nil
	}
	if inRegistry(at) {
		at.Revision = entry.Version
		return at, nil
	}
	at.Base = cache.NewKey(entry.Version, entry.Digest, at.Location).String()
	if at.Base == last.Base {
		at.Revision = last.Revision
		return at, nil
	}
	var err error
	c.checked, err = c.get(ctx, at, "")
	at.Revision = c.checked.Checksum
	return at, err
}

// inRegistry says whether the index only points to a registry.
func inRegistry(at cache.Record) bool { return strings.HasPrefix(at.Location, ociScheme) }

func (c *indexedChart) Download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	if inRegistry(at) {
		return c.downloadFromRegistry(ctx, at)
	}
	file := c.checked
	if !file.Matches(at.Revision) {
		var err error
		file, err = c.get(ctx, at, "")
		if err != nil {
			return filetree.Tree{}, err
		}
	}
	defer file.Body.Close()
	if !file.Matches(at.Revision) {
		return filetree.Tree{}, fmt.Errorf("version %s has the checksum %s, and index.yaml gives the digest %s\n"+
			"  the index is stale, or the chart was replaced; Helm does not compare the two\n"+
			"  rebuild the index with `helm repo index`, or accept the chart with repository.ignoreIndexDigest: true",
			at.Name, file.Checksum, at.Revision)
	}
	return unpack(ctx, c.job, file.Body.Reader(), file.Body.Size())
}

// get downloads the chart's archive, or the file beside it whose name has this suffix.
func (c *indexedChart) get(ctx context.Context, at cache.Record, suffix string) (web.File, error) {
	address, err := c.repository.JoinPath("index.yaml").Parse(at.Location)
	if err != nil {
		return web.File{}, fmt.Errorf("index.yaml gives version %s an address that is not a URL", at.Name)
	}
	address.RawPath = address.EscapedPath() + suffix
	address.Path += suffix
	request := web.Request{URL: address}
	if web.SameOrigin(c.repository, address) {
		request.Login = c.login
		if address.RawQuery == "" {
			address.RawQuery = c.repository.RawQuery
		}
	}
	file, err := c.job.Web.GetFile(ctx, request)
	if err != nil {
		return web.File{}, fmt.Errorf("%s: %w", web.Display(address), err)
	}
	return file, nil
}

// downloadFromRegistry leaves the repository's login behind, since its client has no home registry.
func (c *indexedChart) downloadFromRegistry(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	reference, err := oci.ParseReference(strings.TrimPrefix(at.Location, ociScheme))
	if err != nil {
		return filetree.Tree{}, err
	}
	client := oci.Client{Job: c.job}
	image, err := client.Image(ctx, reference)
	if err != nil {
		return filetree.Tree{}, err
	}
	return chartIn(ctx, oci.Pulled{Client: client, Image: image})
}

func (c *indexedChart) Subject(at cache.Record) signature.Subject {
	return signature.Subject{Revision: at.Revision, Chart: c.name, Version: at.Name}
}

// Signatures returns the chart's .prov file, if it has one.
func (c *indexedChart) Signatures(ctx context.Context, at cache.Record) ([]signature.Signature, error) {
	if inRegistry(at) {
		return nil, errors.New("the index only points to a registry, so there is no .prov signature to check; fetch the chart by its oci:// address")
	}
	file, err := c.get(web.WithLimit(ctx, signature.MaxSize), at, ".prov")
	// An object store answers 403 for a file that it lacks.
	status := source.StatusOf(err)
	if status == http.StatusNotFound || status == http.StatusForbidden {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(file.Body.Reader())
	return []signature.Signature{{Format: signature.HelmProvenance, Data: text}}, err
}
