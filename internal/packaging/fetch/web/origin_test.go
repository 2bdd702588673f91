package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/testbed/webserver"
)

// The registry library refuses this only for a private address.
func TestAFormIsNotPostedOnToAnotherHost(t *testing.T) {
	other := webserver.Start(t, http.NotFoundHandler())
	server := webserver.Start(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	transport, err := web.NewTransport(web.Options{CACerts: server.CA(), MaxBytes: 1 << 10})
	if err != nil {
		t.Fatal(err)
	}
	address, _ := url.Parse(server.URL)
	_, err = transport.Do(t.Context(), web.Request{
		URL: address, Body: []byte("refresh_token=x"), Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
	})
	if err == nil || !strings.Contains(err.Error(), "refused to send a login") || len(other.Requests()) > 0 {
		t.Errorf("got %v", err)
	}
}
