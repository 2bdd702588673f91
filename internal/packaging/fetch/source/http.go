package source

import (
	"net/http"
	"strings"

	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// AsDigest spells a SHA-256 checksum as sha256:HEX.
func AsDigest(checksum string) string {
	return "sha256:" + strings.TrimPrefix(strings.ToLower(checksum), "sha256:")
}

// UnlessUnchanged returns the headers that make a request conditional on the last answer.
func UnlessUnchanged(last cache.Record) http.Header {
	header := http.Header{}
	if last.ETag != "" {
		header.Set("If-None-Match", last.ETag)
	} else if last.LastModified != "" {
		header.Set("If-Modified-Since", last.LastModified)
	}
	return header
}

// WithValidators notes in a record what the next conditional request needs.
func WithValidators(record cache.Record, response web.Response) cache.Record {
	record.ETag = response.Header.Get("ETag")
	// Dates count whole seconds, so a file that was read in the second of its
	// last change may change again unseen.
	if modified := response.Header.Get("Last-Modified"); modified != response.Header.Get("Date") {
		record.LastModified = modified
	}
	return record
}
