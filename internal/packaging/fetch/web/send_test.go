package web_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"testing"

	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/testbed/webserver"
)

// A stall, a timeout and a shutdown all hang up by ending the request's context.
// The meter does so here, to put that moment just before the end of the answer.
func TestAnAnswerThatEndsAfterWeHangUpIsNotTaken(t *testing.T) {
	server := webserver.Start(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "the first half")
	}))
	transport, err := web.NewTransport(web.Options{CACerts: server.CA(), MaxBytes: 1 << 10})
	if err != nil {
		t.Fatal(err)
	}
	address, _ := url.Parse(server.URL)
	reason := errors.New("out of time")
	ctx, hangUp := context.WithCancelCause(t.Context())
	defer hangUp(nil)
	ctx = web.WithMeter(ctx, func(int) { hangUp(reason) })

	_, err = transport.Do(ctx, web.Request{URL: address})
	if !errors.Is(err, reason) {
		t.Errorf("got error %v, want %q", err, reason)
	}
}
