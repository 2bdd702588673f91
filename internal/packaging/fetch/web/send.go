package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// longestErrorBody is how much is kept of an answer that is not a success.
// The registry library reads those into memory.
const longestErrorBody = 64 << 10

func hasBody(request *http.Request) bool {
	return request.Body != nil && request.Body != http.NoBody
}

// sendPatiently sends a request, and again after a fault that may pass.
func (t *Transport) sendPatiently(request *http.Request) (*http.Response, error) {
	patience := t.options.Patience
	if hasBody(request) && request.GetBody == nil {
		patience.Attempts = 1
	}
	sent := false
	return Retry(request.Context(), patience, func() (*http.Response, error) {
		attempt := *request
		if sent && hasBody(request) {
			body, err := request.GetBody()
			if err != nil {
				return nil, err
			}
			attempt.Body = body
		}
		sent = true
		return t.sendInTurn(&attempt)
	})
}

// sendInTurn makes one attempt, which ends if the connection goes silent.
func (t *Transport) sendInTurn(request *http.Request) (*http.Response, error) {
	done, err := t.WaitForHost(request.Context(), request.URL)
	if err != nil {
		return nil, err
	}
	defer done()

	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	stall := t.options.Patience.Stall
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("%w for %s", errStalled, stall)) })
	defer watchdog.Stop()

	response, err := t.send(ctx, request, func(bytes int) {
		watchdog.Reset(stall)
		Count(ctx, bytes)
	})
	if ctx.Err() == nil {
		return response, err
	}
	// A server that sees us hang up may end its answer as if it were whole,
	// and net/http can still deliver that end.
	if err == nil {
		_ = response.Body.Close()
	}
	return nil, context.Cause(ctx)
}

// send reads the whole response. attempt ends the connection; the body lives on with the request's own context.
func (t *Transport) send(attempt context.Context, request *http.Request, onProgress func(bytes int)) (*http.Response, error) {
	watched := request.WithContext(attempt)
	if hasBody(request) {
		watched.Body = watchedBody{request.Body, onProgress}
	}
	response, err := t.poolFor(request.URL).RoundTrip(watched)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := checkBusy(response); err != nil {
		return nil, err
	}
	limit := t.Limit(request.Context())
	if request.Method != http.MethodHead && response.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	var body io.Reader = watchedBody{response.Body, onProgress}
	if response.StatusCode >= http.StatusMultipleChoices {
		body = io.LimitReader(body, longestErrorBody)
	}
	file, err := Spool(request.Context(), body, limit)
	if err != nil {
		return nil, err
	}
	response.Request = request
	response.Body = spooledBody{Reader: file.Reader(), file: file}
	return response, nil
}
