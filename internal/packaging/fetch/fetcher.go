// Package fetch turns an App's spec.fetch into a tree of files.
//
// A fetch asks its source which revision is meant now, checks that revision's
// signatures, and takes the files from the cache or downloads them. Everything
// in the cache is filed under the credentials that fetched it, so a hit proves
// that the caller holds them.
//
//	fetch.go    all of an App's fetches; result.go puts their files together
//	job.go      one fetch, in the order above; verify.go and store.go are its steps
//	kinds.go    the table of kinds
//	images.go   the digests of image tags, for kbld
//	push.go     publishing a bundle
//
// Below this package:
//
//	kinds/      a folder for each kind of source
//	source      what a kind must implement, and what it is given
//	signature   cosign, PGP and SSH signatures, and the operator's policy
//	oci         registries
//	gitclient   one commit from a git server
//	archive     tar, zip and image layers, within limits
//	web         TLS, proxies, retries, redirects, and the bound for each host
//	spool       temporary files, and the shared budget of memory
//	cache       the folder on disk
//
// A new kind of source is a folder in kinds/, a field of kappctrl.Fetch, and a line in kinds.go.
package fetch

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jellydator/ttlcache/v3"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/spool"
	"berth.dev/berth/internal/packaging/fetch/web"
)

const (
	defaultCacheLimit = 1 << 30
	defaultTimeout    = 10 * time.Minute
	keptSessions      = 256
	// maxScratch bounds one fetch's temporary files: a download, what that decodes to, and the unpacked files.
	maxScratch = 3 * filetree.MaxSize
)

// Options configure a Fetcher. The zero value fetches without a cache.
type Options struct {
	// CacheDir may be shared with other Fetchers and processes.
	CacheDir string
	// CacheLimit bounds CacheDir, in bytes. The default is 1 GiB.
	CacheLimit int64
	// Offline makes no request. A moving source gives what it gave last.
	Offline bool

	// CACerts holds PEM certificates to trust beside the system's.
	CACerts []byte
	// SkipTLSVerify lists hosts, as HOST or HOST:PORT, whose certificates go
	// unchecked. A registry among them may also speak plain HTTP.
	SkipTLSVerify []string
	// Each of these that is empty is read from the environment.
	HTTPProxy, HTTPSProxy, NoProxy string

	// SignaturePolicy demands signatures of sources by their address. It may be nil.
	SignaturePolicy *signature.Policy

	// OwnCredentials lets every fetch use this user's Docker config and ssh
	// keys. A process that serves several tenants must leave it off.
	OwnCredentials bool

	// Timeout bounds one source. The default is 10 minutes.
	Timeout  time.Duration
	Patience web.Patience
	// Progress hears of transfers, possibly from several goroutines.
	Progress func(Progress)
}

// Progress is the state of one transfer. The last report of each has Done set.
type Progress struct {
	Source string
	Bytes  int64
	Done   bool
}

// Fetcher gets sources. It is safe for concurrent use, and a process should have
// only one: its fetches share connections, registry tokens and a budget of memory.
type Fetcher struct {
	options Options
	shared  source.Shared
	cache   *cache.Cache
	// recent holds trees by their blob's digest, so that a sync with no change neither reads nor hashes its source again.
	recent *ttlcache.Cache[string, filetree.Tree]
}

// New touches neither disk nor network. It fails only on CACerts that it cannot read.
func New(options Options) (*Fetcher, error) {
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	options.Patience = options.Patience.OrDefault()
	transport, err := web.NewTransport(web.Options{
		CACerts:       options.CACerts,
		SkipTLSVerify: options.SkipTLSVerify,
		HTTPProxy:     options.HTTPProxy,
		HTTPSProxy:    options.HTTPSProxy,
		NoProxy:       options.NoProxy,
		MaxBytes:      filetree.MaxSize,
		Patience:      options.Patience,
	})
	if err != nil {
		return nil, err
	}
	f := &Fetcher{options: options, recent: newRecentTrees()}
	if options.CacheDir != "" {
		f.cache = cache.New(options.CacheDir, cmp.Or(options.CacheLimit, defaultCacheLimit))
	}
	f.shared = source.Shared{
		Web:      transport,
		Patience: options.Patience,
		Budget:   spool.NewBudget(),
		Scratch:  f.cache.Scratch,
		Sessions: ttlcache.New(ttlcache.WithCapacity[cache.Key, source.RegistrySession](keptSessions)),
	}
	return f, nil
}

// Close drops idle connections. Fetches in progress go on.
func (f *Fetcher) Close() { f.shared.Web.CloseIdleConnections() }

// beginTransfer starts the clock and the progress reports. done also frees the transfer's temporary files.
func (f *Fetcher) beginTransfer(ctx context.Context, location string) (_ context.Context, done func()) {
	ctx, cancel := context.WithTimeoutCause(ctx, f.options.Timeout, fmt.Errorf("gave up after %s", f.options.Timeout))
	ctx = spool.WithSpace(ctx, &spool.Space{Dir: f.cache.Scratch, Limit: maxScratch})
	report := f.options.Progress
	if report == nil {
		return ctx, cancel
	}
	var total atomic.Int64
	report(Progress{Source: location})
	ctx = web.WithMeter(ctx, func(bytes int) {
		report(Progress{Source: location, Bytes: total.Add(int64(bytes))})
	})
	return ctx, func() {
		cancel()
		report(Progress{Source: location, Bytes: total.Load(), Done: true})
	}
}
