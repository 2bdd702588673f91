// Package fetch turns an App's spec.fetch into a tree of files.
//
// Each remote kind is an origin: it can say cheaply which revision a request
// means now, and download one revision. job.fetch puts the cache between the
// two. Everything in the cache is filed under the credentials that fetched it,
// so a hit proves that the caller holds them.
//
//	archive    tar, zip and image layers, within limits
//	cache      the folder on disk
//	gitclient  one commit from a git server
//	web        TLS, proxies, retries and redirects
package fetch

import (
	"cmp"
	"time"

	"k8s.io/utils/lru"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/web"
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

// Fetcher gets sources. It is safe for concurrent use, and worth keeping: it
// remembers connections, registry tokens and recent trees.
type Fetcher struct {
	options    Options
	web        *web.Transport
	cache      *cache.Cache
	recent     *recentTrees
	registries *lru.Cache
}

// New touches neither disk nor network. It fails only on CACerts that it cannot read.
func New(options Options) (*Fetcher, error) {
	options.Timeout = cmp.Or(options.Timeout, 10*time.Minute)
	options.Patience = options.Patience.OrDefault()
	transport, err := web.NewTransport(web.Options{
		CACerts: options.CACerts, SkipTLSVerify: options.SkipTLSVerify,
		HTTPProxy: options.HTTPProxy, HTTPSProxy: options.HTTPSProxy, NoProxy: options.NoProxy,
		MaxBytes: filetree.MaxSize, Patience: options.Patience,
	})
	if err != nil {
		return nil, err
	}
	f := &Fetcher{options: options, web: transport, recent: newRecentTrees(32 << 20), registries: lru.New(256)}
	if options.CacheDir != "" {
		f.cache = cache.New(options.CacheDir, cmp.Or(options.CacheLimit, 1<<30))
	}
	return f, nil
}

// Close drops idle connections. Fetches in progress go on.
func (f *Fetcher) Close() { f.web.CloseIdleConnections() }
