package gitclient

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/packaging/fetch/spool"
	"berth.dev/berth/internal/packaging/fetch/web"
)

func headerFor(protocol version) http.Header {
	// Some hosts speak the smart protocol only to an agent that starts with "git/".
	header := http.Header{"User-Agent": {"git/berth-" + buildinfo.String()}}
	if protocol != version0 {
		header.Set("Git-Protocol", string(protocol))
	}
	return header
}

// loginsToTry gives the result that git has, in fewer requests. git first asks
// with no login, so a public repository opens whatever login is at hand.
func (r *Remote) loginsToTry() []web.Login {
	login := r.credentials.Login
	anonymous := web.Login{}
	switch {
	case login == anonymous || r.client.ForceAuth:
		return []web.Login{login}
	case login.Password == "":
		// This is a token, or only the name that Azure DevOps and Bitbucket put in a clone's address.
		return []web.Login{anonymous, login}
	}
	return []web.Login{login, anonymous}
}

func isRefusedLogin(err error) bool {
	failure, answered := errors.AsType[*web.StatusError](err)
	return answered && (failure.Code == http.StatusUnauthorized || failure.Code == http.StatusForbidden)
}

// getWithAnyLogin notes which login the server took. If it takes none, the error is that of the real one.
func (r *Remote) getWithAnyLogin(ctx context.Context, request web.Request) (web.Response, error) {
	var refused error
	for _, login := range r.loginsToTry() {
		request.Login = login
		response, err := r.client.Web.Do(ctx, request)
		if !isRefusedLogin(err) {
			r.accepted = login
			return response, err
		}
		if login == r.credentials.Login {
			refused = err
		}
	}
	return web.Response{}, refused
}

func (r *Remote) advertiseOverHTTP(ctx context.Context, protocol version) (*spool.File, error) {
	listing := r.url.JoinPath("info/refs")
	listing.RawQuery = "service=git-upload-pack"
	response, err := r.getWithAnyLogin(ctx, web.Request{URL: listing, Header: headerFor(protocol)})
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
		return nil, errors.New("the server does not answer as a git repository does; check the url and the credentials")
	}
	r.movedTo = response.URL.JoinPath("../..")
	r.movedTo.RawQuery = ""
	return response.Body, nil
}

func (r *Remote) uploadOverHTTP(ctx context.Context, protocol version, message []byte) (*spool.File, error) {
	request := web.Request{URL: r.movedTo.JoinPath("git-upload-pack"), Body: message, Header: headerFor(protocol)}
	request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	request.Header.Set("Accept", "application/x-git-upload-pack-result")
	sameHost := web.SameOrigin(r.url, r.movedTo)
	if sameHost {
		request.Login = r.accepted
	}
	response, err := r.client.Web.Do(ctx, request)
	if sameHost && isRefusedLogin(err) && request.Login != r.credentials.Login {
		// A server may list its refs for anyone, and still want a login for the content.
		request.Login = r.credentials.Login
		response, err = r.client.Web.Do(ctx, request)
	}
	return response.Body, err
}
