package ui

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// tokenParameter is the query parameter that every request must have.
const tokenParameter = "token"

// policy lets a page load this server's own script and style sheet, and nothing from anywhere else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard answers only the user who has the printed address. The page acts with
// that user's kubeconfig, and loopback is open to every program and web site on the machine.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		// A preview must not learn the token from the link that led to it.
		header.Set("Referrer-Policy", "no-referrer")

		given := r.URL.Query().Get(tokenParameter)
		switch {
		case !isLoopback(r.Host):
			http.Error(w, "This page answers only at 127.0.0.1 or localhost.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, "Open the whole address that berth ui printed. Its token is new at each start.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback refuses a web site that has pointed its own name at this machine.
// The port is not checked, since an ssh tunnel may have another.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower(name))
}
