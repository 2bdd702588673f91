package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// httpOrigin is an archive or a file. Its revision is the download's checksum.
type httpOrigin struct {
	web     *web.Transport
	url     *url.URL
	login   web.Login
	pin     string
	subPath string
	// checked is the content that came with a check.
	checked []byte
}

func (j *job) httpOrigin(spec kappctrl.HTTP) (origin, error) {
	address, err := web.ParseURL(spec.URL)
	if err = errors.Join(err, j.credentials.expect(usernameKey, passwordKey)); err != nil {
		return nil, err
	}
	o := &httpOrigin{web: j.web, url: address, login: j.credentials.login(web.LoginIn(address)), subPath: spec.SubPath}
	if spec.SHA256 != "" {
		o.pin = asDigest(spec.SHA256)
		if _, err := v1.NewHash(o.pin); err != nil {
			return nil, fmt.Errorf("sha256 %q is not 64 hexadecimal digits", spec.SHA256)
		}
	}
	return o, nil
}

func asDigest(checksum string) string {
	return "sha256:" + strings.TrimPrefix(strings.ToLower(checksum), "sha256:")
}

func (o *httpOrigin) String() string { return web.Display(o.url) }

func (o *httpOrigin) request() request {
	return request{content: []string{o.url.String(), o.subPath}, pin: o.pin}
}

func (o *httpOrigin) check(ctx context.Context, last cache.Record) (cache.Record, error) {
	response, err := o.web.Do(ctx, web.Request{URL: o.url, Login: o.login, Header: verbatim(unlessUnchanged(last))})
	if err != nil || response.NotModified {
		return last, err
	}
	o.checked = response.Body
	return withValidators(cache.Record{Revision: asDigest(cache.Digest(response.Body))}, response), nil
}

func (o *httpOrigin) download(ctx context.Context, at cache.Record) (_ filetree.Tree, err error) {
	content := o.checked
	if content == nil {
		if content, err = getVerified(ctx, o.web, web.Request{URL: o.url, Login: o.login}, at.Revision); err != nil {
			return filetree.Tree{}, err
		}
	}
	name := path.Base(o.url.Path)
	if name == "." || name == "/" || name == ".." {
		name = "download"
	}
	var files archive.Files
	if err := files.AddDownload(name, content); err != nil {
		return filetree.Tree{}, err
	}
	return files.Tree(o.subPath)
}

// getVerified downloads a file and checks it against want, unless that is empty.
func getVerified(ctx context.Context, client *web.Transport, request web.Request, want string) ([]byte, error) {
	request.Header = verbatim(http.Header{})
	response, err := client.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	if got := asDigest(cache.Digest(response.Body)); want != "" && got != want {
		return nil, fmt.Errorf("the download's checksum is %s, and should be %s; the file has changed, or the checksum is wrong", got, want)
	}
	return response.Body, nil
}

// verbatim keeps net/http from unpacking a .tgz that a server labels as gzip-encoded, which would change its checksum.
func verbatim(header http.Header) http.Header {
	header.Set("Accept-Encoding", "identity")
	return header
}

func unlessUnchanged(last cache.Record) http.Header {
	header := http.Header{}
	if last.ETag != "" {
		header.Set("If-None-Match", last.ETag)
	} else if last.LastModified != "" {
		header.Set("If-Modified-Since", last.LastModified)
	}
	return header
}

func withValidators(record cache.Record, response web.Response) cache.Record {
	record.ETag = response.Header.Get("ETag")
	// Dates count whole seconds, so a file that was read in the second of its
	// last change may change again unseen.
	if modified := response.Header.Get("Last-Modified"); modified != response.Header.Get("Date") {
		record.LastModified = modified
	}
	return record
}
