package forge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/jellydator/ttlcache/v3"

	"berth.dev/berth/internal/packaging/fetch/web"
)

// Network makes one attempt at a request, with the operator's certificates and proxies.
type Network = http.RoundTripper

const (
	requestTimeout = 30 * time.Second
	// maxAnswer is far above a page of 100 pull requests, which on GitHub is about 2 MiB.
	maxAnswer = 32 << 20
	// keptAnswers bounds the memory for the pages that an ETag may stand for.
	keptAnswers = 16 << 20
	// A limit that names no time is left alone for a minute, as GitHub asks. None is believed for more than an hour.
	shortestPause = time.Minute
	longestPause  = time.Hour
)

// transport is what the forges' clients leave to their callers: conditional
// requests, which GitHub does not count against its limit, and keeping quiet when told to.
type transport struct {
	network Network
	answers *ttlcache.Cache[string, answer]
	// quietUntil is when the rate limit allows another request.
	quietUntil time.Time
	// lastStatus is that of the last answer, or zero if there was none.
	lastStatus int
	lastErr    error
}

// answer is a response that has an ETag.
type answer struct {
	header http.Header
	body   []byte
}

func newTransport(network Network) *transport {
	weigh := func(item ttlcache.CostItem[string, answer]) uint64 { return uint64(len(item.Value.body)) }
	return &transport{network: network, answers: ttlcache.New(ttlcache.WithMaxCost(keptAnswers, weigh))}
}

func (t *transport) client() *http.Client {
	return &http.Client{Transport: t, Timeout: requestTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		// A renamed repository redirects within its server. The token must not follow to another.
		const mostRedirects = 5
		if len(earlier) > mostRedirects || !web.SameOrigin(earlier[0].URL, next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.lastStatus = 0
	response, err := t.send(request)
	t.lastErr = err
	if err == nil {
		t.lastStatus = response.StatusCode
	}
	return response, err
}

func (t *transport) send(request *http.Request) (*http.Response, error) {
	if time.Now().Before(t.quietUntil) {
		return nil, errors.New("the rate limit is used up")
	}
	key := request.Method + " " + request.URL.String()
	kept := t.answers.Get(key)
	if kept != nil {
		request = request.Clone(request.Context())
		request.Header.Set("If-None-Match", kept.Value().header.Get("ETag"))
	}
	response, err := t.network.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	t.noteRateLimit(response)
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswer))
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	}
	switch {
	case response.StatusCode == http.StatusNotModified && kept != nil:
		response.StatusCode = http.StatusOK
		response.Header = kept.Value().header.Clone()
		body = kept.Value().body
	case response.StatusCode == http.StatusOK && request.Method == http.MethodGet && response.Header.Get("ETag") != "":
		t.answers.Set(key, answer{header: pagingHeaders(response.Header), body: body}, ttlcache.NoTTL)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// pagingHeaders returns those that belong to the content. The others, such as the rate limit's, grow stale.
func pagingHeaders(header http.Header) http.Header {
	kept := http.Header{}
	for _, name := range []string{"ETag", "Content-Type", "Link", "X-Next-Page"} {
		if value := header.Get(name); value != "" {
			kept.Set(name, value)
		}
	}
	return kept
}

// noteRateLimit reads Retry-After, GitHub's X-RateLimit headers and GitLab's RateLimit headers.
func (t *transport) noteRateLimit(response *http.Response) {
	header := response.Header
	usedUp := cmp.Or(header.Get("X-RateLimit-Remaining"), header.Get("RateLimit-Remaining")) == "0"
	reset, resetErr := strconv.ParseInt(cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("RateLimit-Reset")), 10, 64)
	seconds, secondsErr := strconv.ParseUint(header.Get("Retry-After"), 10, 31)
	var pause time.Duration
	switch {
	case secondsErr == nil && response.StatusCode >= http.StatusBadRequest:
		pause = time.Duration(seconds) * time.Second
	case usedUp && resetErr == nil:
		pause = time.Until(time.Unix(reset, 0))
	case response.StatusCode == http.StatusTooManyRequests:
		pause = shortestPause
	default:
		return
	}
	t.quietUntil = time.Now().Add(min(pause, longestPause))
}

// RefusedError is an answer that asking again will not change, such as one to a token that may only read.
type RefusedError struct{ error }

// explain words an error anew. The client's own message may quote the answer,
// and a server can put anything there, even the token.
func (t *transport) explain(doing string, err error) error {
	status := t.lastStatus
	switch {
	case err == nil:
		return nil
	case time.Now().Before(t.quietUntil):
		return fmt.Errorf("%s: the rate limit is used up until %s", doing, t.quietUntil.UTC().Format(time.RFC3339))
	case t.lastErr != nil:
		return fmt.Errorf("%s: %w", doing, t.lastErr)
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%s: the server answers %d %s", doing, status, http.StatusText(status))
	case status >= http.StatusMultipleChoices:
		return &RefusedError{fmt.Errorf("%s: the server answers %d %s; check url, repository and the token's rights", doing, status, http.StatusText(status))}
	}
	return fmt.Errorf("%s: the answer is incomplete, is too long, or is not that of this forge's API", doing)
}

// QuietFor returns how long the forge's rate limit allows no request.
func (c *Client) QuietFor() time.Duration { return max(0, time.Until(c.transport.quietUntil)) }
