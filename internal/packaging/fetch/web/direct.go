package web

import (
	"net/http"
	"net/url"
)

// Direct returns the connections that lead to a URL, with no retry and no spooling.
func (t *Transport) Direct(target *url.URL) http.RoundTripper { return t.poolFor(target) }
