package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

// Unreachable says whether no connection could be made, as on a machine without
// a network. A server that answers at all, however badly, has been reached.
func Unreachable(err error) bool {
	if _, refused := errors.AsType[*proxyError](err); refused {
		return true
	}
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "dial" || failure.Op == "proxyconnect")
}

// proxyError is a proxy's refusal to connect, of which net/http would report only the status text.
type proxyError struct {
	proxy  string
	status int
}

func (e *proxyError) Error() string {
	return fmt.Sprintf("the proxy %s answered %d %s", e.proxy, e.status, http.StatusText(e.status))
}

func checkProxyAnswer(_ context.Context, proxy *url.URL, _ *http.Request, answer *http.Response) error {
	if answer.StatusCode == http.StatusOK {
		return nil
	}
	return &proxyError{proxy.Host, answer.StatusCode}
}
