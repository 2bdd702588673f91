package worker

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"berth.dev/berth/internal/packaging/render"
)

const (
	// A pod's containers start in any order, and restart on their own.
	defaultPatience = 30 * time.Second
	redialPeriod    = 100 * time.Millisecond
)

// Client is a Runner whose workers belong to a Pool behind a Unix socket.
type Client struct {
	path     string
	http     *http.Client
	patience time.Duration
}

// Dial returns a client for the pool that listens at path, now or later.
func Dial(path string) *Client {
	c := &Client{path: path, patience: defaultPatience}
	// A connection costs little here, and one that is kept may outlive its server.
	c.http = &http.Client{Transport: &http.Transport{DialContext: c.connect, DisableKeepAlives: true}}
	return c
}

// Run renders in the pool. It waits a while for one that is not listening yet.
func (c *Client) Run(ctx context.Context, in render.Inputs) (render.Result, error) {
	return transport(c.send).run(ctx, in, filepath.Dir(c.path))
}

// Stats asks the pool, and fails at once if none is listening.
func (c *Client) Stats(ctx context.Context) (Stats, error) {
	return call[Stats](ctx, c, http.MethodGet, statsPath, nil)
}

// Close leaves the pool running.
func (c *Client) Close() error { return nil }

func (c *Client) send(ctx context.Context, job []byte) ([]byte, error) {
	deadline := time.Now().Add(c.patience)
	for {
		answer, err := call[relayed](ctx, c, http.MethodPost, renderPath, job)
		switch {
		case err == nil && answer.Failure != nil:
			return nil, answer.Failure
		case !neverConnected(err) || time.Now().After(deadline):
			return answer.Outcome, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(redialPeriod):
		}
	}
}

func (c *Client) connect(ctx context.Context, _, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", c.path)
}

func call[Answer any](ctx context.Context, c *Client, method, path string, body []byte) (Answer, error) {
	var answer Answer
	request, err := http.NewRequestWithContext(ctx, method, "http://workers"+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return answer, c.explain(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer, c.explain(ctx, fmt.Errorf("it answered %s", response.Status))
	}
	if err := gob.NewDecoder(response.Body).Decode(&answer); err != nil {
		return answer, c.explain(ctx, err)
	}
	return answer, nil
}

func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if inURL, ok := errors.AsType[*url.Error](err); ok {
		err = inURL.Err
	}
	return unavailable(fmt.Errorf("%w\n  check that `berth controller worker --listen %s` is running", err, c.path))
}

// neverConnected tells a job that may be sent again from one that may have killed the pool.
func neverConnected(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial"
}
