package gitclient

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// Some hosts speak the smart protocol only to an agent that starts with "git/".
func userAgent() string { return "git/berth-" + buildinfo.String() }

func (r *Remote) refsOverHTTP(ctx context.Context) (*packp.AdvRefs, error) {
	listing := r.url.JoinPath("info/refs")
	listing.RawQuery = "service=git-upload-pack"
	response, err := r.client.Web.Do(ctx, web.Request{
		URL: listing, Login: r.credentials.Login, Header: http.Header{"User-Agent": {userAgent()}},
	})
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
		return nil, errors.New("the server does not answer as a git repository does; check the url and the credentials")
	}
	r.movedTo = response.URL.JoinPath("../..")
	r.movedTo.RawQuery = ""
	refs := packp.NewAdvRefs()
	if err := refs.Decode(bytes.NewReader(response.Body)); err != nil {
		return nil, err
	}
	return refs, nil
}

func (r *Remote) uploadOverHTTP(ctx context.Context, message []byte) ([]byte, error) {
	request := web.Request{
		URL:  r.movedTo.JoinPath("git-upload-pack"),
		Body: message,
		Header: http.Header{
			"User-Agent":   {userAgent()},
			"Content-Type": {"application/x-git-upload-pack-request"},
			"Accept":       {"application/x-git-upload-pack-result"},
		},
	}
	if web.SameOrigin(r.url, r.movedTo) {
		request.Login = r.credentials.Login
	}
	response, err := r.client.Web.Do(ctx, request)
	return response.Body, err
}
