package cluster

import (
	"fmt"
	"io"
	"net/http"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// confirmedRefusals passes a 403 on only from a server that is in a state to judge.
//
// An API server that is starting refuses everything until it has read the RBAC rules. Much of
// berth takes a 403 to mean that the App lacks a right, and does without: it would store no
// revision, or leave some behind.
type confirmedRefusals struct {
	next http.RoundTripper
	// readyURL leads to /readyz, which every user may read, and which fails until all those rules are read.
	readyURL string
}

// RoundTrip implements http.RoundTripper.
func (c confirmedRefusals) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	repeatable := request.Body == nil || request.GetBody != nil
	if err != nil || response.StatusCode != http.StatusForbidden || !repeatable {
		return response, err
	}
	_ = response.Body.Close()
	if err := c.checkStarted(request); err != nil {
		return nil, err
	}
	// The server may have finished starting between the two requests. The first has changed nothing.
	again := request.Clone(request.Context())
	if request.Body != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return c.next.RoundTrip(again)
}

func (c confirmedRefusals) checkStarted(refused *http.Request) error {
	probe, err := http.NewRequestWithContext(refused.Context(), http.MethodGet, c.readyURL, nil)
	if err != nil {
		return err
	}
	response, err := c.next.RoundTrip(probe)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	switch {
	case response.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w; if that lasts, let this user get /readyz, as the ClusterRole system:public-info-viewer does", kube.ErrStarting)
	case response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError:
		return fmt.Errorf("%w: /readyz gives %s", kube.ErrStarting, response.Status)
	}
	return nil
}
