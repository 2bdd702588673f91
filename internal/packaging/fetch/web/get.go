package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"berth.dev/berth/internal/packaging/fetch/spool"
)

// A Login is for HTTP basic authentication. The zero value is anonymous.
type Login struct{ Username, Password string }

// LoginIn returns the login that is written into an address.
func LoginIn(u *url.URL) Login {
	password, _ := u.User.Password()
	return Login{Username: u.User.Username(), Password: password}
}

// A Request is a GET, or a POST if it has a body.
type Request struct {
	URL    *url.URL
	Login  Login
	Header http.Header
	Body   []byte
}

// A Response has the status 200 or 304.
type Response struct {
	// URL is where redirects ended.
	URL    *url.URL
	Header http.Header
	// Body lasts as long as the request's context.
	Body        *spool.File
	NotModified bool
}

// StatusError is an answer other than the one asked for. The body is left out:
// it is the server's text, and may repeat what it was sent.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
}

// Do sends a request and follows its redirects.
func (t *Transport) Do(ctx context.Context, r Request) (Response, error) {
	request, err := r.build(ctx)
	if err != nil {
		return Response{}, WithoutURL(err)
	}
	client := http.Client{Transport: t, CheckRedirect: refuseDowngrade}
	response, err := client.Do(request) //nolint:bodyclose // the body is a spool.File, which ends with ctx
	if err != nil {
		return Response{}, WithoutURL(err)
	}
	conditional := r.Header.Get("If-None-Match") != "" || r.Header.Get("If-Modified-Since") != ""
	notModified := conditional && response.StatusCode == http.StatusNotModified
	if response.StatusCode != http.StatusOK && !notModified {
		return Response{}, &StatusError{response.StatusCode}
	}
	return Response{
		URL:         response.Request.URL,
		Header:      response.Header,
		Body:        response.Body.(spooledBody).file,
		NotModified: notModified,
	}, nil
}

func (r Request) build(ctx context.Context) (*http.Request, error) {
	method := http.MethodGet
	if r.Body != nil {
		method = http.MethodPost
	}
	target := *r.URL
	target.User = nil
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	if r.Header != nil {
		request.Header = r.Header.Clone()
	}
	if r.Login != (Login{}) {
		request.SetBasicAuth(r.Login.Username, r.Login.Password)
	}
	return request, nil
}

func refuseDowngrade(next *http.Request, via []*http.Request) error {
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return fmt.Errorf("refused a redirect from https to %s", Display(next.URL))
	}
	return nil
}

// WithoutURL drops net/http's mention of the address, whose query may be a credential.
func WithoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
