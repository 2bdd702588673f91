// Package source says what a kind of source must do, and gives it what it needs for that.
//
//	source.go       Source and Signed, which each folder of kinds/ implements
//	job.go          Job: one fetch's credentials, warnings and shared clients
//	credentials.go  the keys of a fetch's Secret
//	selection.go    picking a tag by version
//	http.go         checksums and conditional requests
//	explain.go      errors without credentials, and with advice
package source

import (
	"context"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/signature"
)

// A Source is one request for remote files. It can say cheaply which revision
// the request means now, and download one revision. The cache sits between the two.
type Source interface {
	// String is the location, without credentials.
	String() string
	Request() Request
	// Check returns the revision that the request means now. last is the
	// previous answer, if its content is still at hand.
	Check(ctx context.Context, last cache.Record) (cache.Record, error)
	// Download returns the files of exactly this revision. They stay readable until ctx ends.
	Download(ctx context.Context, at cache.Record) (filetree.Tree, error)
}

// Signed is a Source whose publisher can sign it.
type Signed interface {
	Source
	// Subject is what a signature must vouch for. It makes no request.
	Subject(at cache.Record) signature.Subject
	// Signatures downloads the signatures that are published for a revision. It checks none of them.
	Signatures(ctx context.Context, at cache.Record) ([]signature.Signature, error)
}

// Request is what the cache needs to know of a Source.
type Request struct {
	// Content is everything other than the revision that decides the files.
	Content []string
	// Pin is the revision of a request that cannot move.
	Pin string
	// Selector tells moving requests for one location apart.
	Selector string
	// Name is the tag, ref or version as it was written.
	Name string
}
