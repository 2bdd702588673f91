package environment

import "net/http"

// Network returns a way to other servers that follows the operator's certificates and proxies as they change.
// It makes one attempt at each request.
func (e *Environment) Network() http.RoundTripper { return network{e} }

type network struct{ environment *Environment }

func (n network) RoundTrip(request *http.Request) (*http.Response, error) {
	_, fetcher, err := n.environment.configuration(request.Context())
	if err != nil {
		return nil, err
	}
	return fetcher.Direct(request.URL).RoundTrip(request)
}
