package web

import (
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
	return Patience{
		Stall:      cmp.Or(p.Stall, 30*time.Second),
		Attempts:   cmp.Or(p.Attempts, 4),
		FirstDelay: cmp.Or(p.FirstDelay, 500*time.Millisecond),
	}
}

// Retry calls try until it succeeds, fails for good or runs out of attempts.
func Retry[T any](ctx context.Context, patience Patience, try func() (T, error)) (T, error) {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval = patience.FirstDelay
	delays.Multiplier = 2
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

// mayPass says whether another attempt could end differently.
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

// checkBusy turns an answer that invites another attempt into an error.
func checkBusy(response *http.Response) error {
	status := response.StatusCode
	overloaded := status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	failing := status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	if !overloaded && !failing {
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
