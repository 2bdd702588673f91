// Package http fetches an archive or a single file from a web server.
package http

import (
	"context"
	"fmt"
	"net/url"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// download is one URL. Its revision is the download's checksum.
type download struct {
	job     *source.Job
	url     *url.URL
	login   web.Login
	pin     string
	subPath string
	// checked is the file that came with a check.
	checked web.File
}

// Open checks an http fetch. It makes no request.
func Open(job *source.Job, spec *kappctrl.HTTP) (source.Source, error) {
	address, err := web.ParseURL(spec.URL)
	if err != nil {
		return nil, err
	}
	if err := job.Credentials.Expect(source.UsernameKey, source.PasswordKey); err != nil {
		return nil, err
	}
	d := &download{job: job, url: address, login: job.Credentials.Login(web.LoginIn(address)), subPath: spec.SubPath}
	if spec.SHA256 != "" {
		d.pin = source.AsDigest(spec.SHA256)
		if _, err := v1.NewHash(d.pin); err != nil {
			return nil, fmt.Errorf("sha256 %q is not 64 hexadecimal digits", spec.SHA256)
		}
	}
	return d, nil
}

func (d *download) String() string { return web.Display(d.url) }

func (d *download) Request() source.Request {
	return source.Request{Content: []string{d.url.String(), d.subPath}, Pin: d.pin}
}

// Check has to download a file that has changed, so it keeps that for Download.
func (d *download) Check(ctx context.Context, last cache.Record) (cache.Record, error) {
	file, err := d.job.Web.GetFile(ctx, web.Request{URL: d.url, Login: d.login, Header: source.UnlessUnchanged(last)})
	if err != nil || file.NotModified {
		return last, err
	}
	d.checked = file
	return source.WithValidators(cache.Record{Revision: file.Checksum}, file.Response), nil
}

func (d *download) Download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	file, err := d.get(ctx, at.Revision)
	if err != nil {
		return filetree.Tree{}, err
	}
	defer file.Body.Close()
	files := archive.New(ctx, d.job.Budget)
	if err := files.AddDownload(d.fileName(), file.Body.Reader()); err != nil {
		return filetree.Tree{}, err
	}
	return files.Tree(d.subPath)
}

func (d *download) get(ctx context.Context, checksum string) (web.File, error) {
	if d.checked.Matches(checksum) {
		return d.checked, nil
	}
	file, err := d.job.Web.GetFile(ctx, web.Request{URL: d.url, Login: d.login})
	if err == nil && !file.Matches(checksum) {
		err = fmt.Errorf("the download's checksum is %s, and should be %s; the file has changed, or the checksum is wrong", file.Checksum, checksum)
	}
	return file, err
}

// fileName is the name of a download that is no archive.
func (d *download) fileName() string {
	name := path.Base(d.url.Path)
	if name == "." || name == "/" || name == ".." {
		return "download"
	}
	return name
}
