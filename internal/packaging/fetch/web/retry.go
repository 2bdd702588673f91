package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Patience says how long to bear with a server. A zero field takes its default.
type Patience struct {
	// Stall is how long a connection may be silent: 30 seconds.
	Stall time.Duration
	// Attempts counts the first one too: 4.
	Attempts uint
	// FirstDelay doubles with each attempt: half a second.
	FirstDelay time.Duration
}

// longestRetryAfter is the longest wait that a server may ask for. Past it, an
// error that gives the time serves the user better than a silent pause.
const longestRetryAfter = time.Minute

// OrDefault fills in the zero fields.
func (p Patience) OrDefault() Patience {
	return Patience{cmp.Or(p.Stall, 30*time.Second), cmp.Or(p.Attempts, 4), cmp.Or(p.FirstDelay, 500*time.Millisecond)}
}

// Retry calls try until it succeeds, fails for good or runs out of attempts.
func Retry[T any](ctx context.Context, patience Patience, try func() (T, error)) (T, error) {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier = patience.FirstDelay, 2
	attempts := 0
	result, err := backoff.Retry(ctx, func() (T, error) {
		attempts++
		result, err := try()
		if err != nil && !mayPass(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(patience.Attempts))
	if err != nil && attempts > 1 {
		err = fmt.Errorf("%w (after %d attempts)", err, attempts)
	}
	return result, err
}

var errStalled = errors.New("the server stopped answering")

func mayPass(err error) bool {
	if busy, ok := errors.AsType[*busyError](err); ok {
		return busy.wait <= longestRetryAfter
	}
	if refusal, ok := errors.AsType[*proxyError](err); ok {
		return refusal.status >= http.StatusInternalServerError
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return true
	}
	for _, dropped := range []error{errStalled, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(err, dropped) {
			return true
		}
	}
	// net/http does not export these.
	for _, dropped := range []string{"stream error:", "GOAWAY", "connection lost", "server closed idle connection"} {
		if strings.Contains(err.Error(), dropped) {
			return true
		}
	}
	return false
}

// busyError is an answer that invites another attempt.
type busyError struct {
	status int
	wait   time.Duration
}

func (e *busyError) Error() string {
	message := (&StatusError{e.status}).Error()
	if e.wait > 0 {
		message += fmt.Sprintf(", and asks to be tried again in %s", e.wait.Round(time.Second))
	}
	return message
}

// Unwrap is how backoff learns of Retry-After.
func (e *busyError) Unwrap() error {
	if e.wait <= 0 {
		return nil
	}
	return &backoff.RetryAfterError{Duration: e.wait}
}

func checkBusy(response *http.Response) error {
	status := response.StatusCode
	if status != http.StatusTooManyRequests && status != http.StatusRequestTimeout &&
		(status < 500 || status == http.StatusNotImplemented) {
		return nil
	}
	busy := &busyError{status: status}
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		busy.wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		busy.wait = time.Until(date)
	}
	return busy
}

func (t *Transport) sendPatiently(request *http.Request) (*http.Response, error) {
	patience := t.options.Patience
	hasBody := request.Body != nil && request.Body != http.NoBody
	if hasBody && request.GetBody == nil {
		patience.Attempts = 1
	}
	sent := false
	return Retry(request.Context(), patience, func() (_ *http.Response, err error) {
		attempt := *request
		if sent && hasBody {
			if attempt.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
		sent = true
		return t.send(&attempt)
	})
}

func (t *Transport) send(request *http.Request) (_ *http.Response, err error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	stall := t.options.Patience.Stall
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("%w for %s", errStalled, stall)) })
	defer watchdog.Stop()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	watch := func(body io.ReadCloser) io.ReadCloser {
		return watchedBody{body, func(n int) { watchdog.Reset(stall); Count(ctx, n) }}
	}

	watched := request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		watched.Body = watch(request.Body)
	}
	response, err := t.poolFor(request.URL).RoundTrip(watched)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := checkBusy(response); err != nil {
		return nil, err
	}
	if request.Method != http.MethodHead && response.ContentLength > t.options.MaxBytes {
		return nil, tooLarge(t.options.MaxBytes)
	}
	body, err := ReadAll(watch(response.Body), t.options.MaxBytes)
	if err != nil {
		return nil, err
	}
	response.Request, response.Body = request, wholeBody{bytes.NewBuffer(body)}
	return response, nil
}
