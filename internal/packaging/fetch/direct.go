package fetch

import (
	"net/http"
	"net/url"
)

// Direct returns a way to a URL that has the fetcher's certificates and proxies, for a caller that fetches no source.
func (f *Fetcher) Direct(target *url.URL) http.RoundTripper { return f.shared.Web.Direct(target) }
