package fetch

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/references"
)

// An origin is one request to a remote source.
type origin interface {
	// String is the location, without credentials.
	String() string
	request() request
	// check returns the revision that the request means now. last is the
	// previous answer, if its content is still at hand.
	check(ctx context.Context, last cache.Record) (cache.Record, error)
	download(ctx context.Context, at cache.Record) (filetree.Tree, error)
}

// request is what the cache needs to know of an origin.
type request struct {
	// content is everything other than the revision that decides the files.
	content []string
	// pin is the revision of a request that cannot move.
	pin string
	// selector tells moving requests for one location apart.
	selector string
}

// A job is the work of one fetch, with that fetch's credentials.
type job struct {
	*Fetcher
	credentials *credentials
	warnings    []string
	// remedy is advice on a failure that the error alone cannot give.
	remedy string
}

func (f *Fetcher) newJob(fetch kappctrl.Fetch, secrets references.Store) (*job, error) {
	j := &job{Fetcher: f, credentials: &credentials{own: f.options.OwnCredentials}}
	ref := references.CredentialsOf(&fetch)
	if ref == nil || *ref == nil || (*ref).Name == "" {
		return j, nil
	}
	data, err := secrets.Secret((*ref).Name)
	if err != nil && f.options.OwnCredentials {
		// A pull secret lives in the cluster, and seldom beside the files that name it.
		j.warn("%v, so your own credentials are used", err)
		return j, nil
	}
	j.credentials.name, j.credentials.data = secrets.Namespace+"/"+(*ref).Name, data
	return j, err
}

func (j *job) warn(format string, args ...any) {
	j.warnings = append(j.warnings, fmt.Sprintf(format, args...))
}

var errNotCached = errors.New("it is not in the cache, and berth is offline; run once without --offline")

func (j *job) fetch(ctx context.Context, kind string, from origin) (filetree.Tree, cache.Record, error) {
	asked := from.request()
	key := func(parts ...string) cache.Key {
		return cache.NewKey(append(append([]string{j.credentials.fingerprint(), kind}, asked.content...), parts...)...)
	}
	contentKey := func(at cache.Record) cache.Key { return key("content", at.Revision, at.Location) }
	latestKey := key("latest", asked.selector)

	last, moving := cache.Record{Revision: asked.pin}, asked.pin == ""
	if moving {
		last, _ = j.cache.Record(latestKey)
	}
	files, cached := j.load(contentKey(last))
	switch {
	case cached && (!moving || j.options.Offline):
		return files, last, nil
	case j.options.Offline:
		return files, last, errNotCached
	case moving && !cached:
		last = cache.Record{}
	}

	ctx, done := j.beginTransfer(ctx, from.String())
	defer done()
	at, err := last, error(nil)
	if moving {
		at, err = from.check(ctx, last)
	}
	if cached && j.options.OwnCredentials && web.Unreachable(err) {
		j.remedy = "--offline uses the copy in the cache"
	}
	if err == nil && (!cached || contentKey(at) != contentKey(last)) {
		files, err = j.downloadOnce(ctx, contentKey(at), from, at)
	}
	if err == nil && at != last {
		_ = j.cache.PutRecord(latestKey, at) // a cache that cannot be written was reported with the content
	}
	return files, at, err
}

func (j *job) downloadOnce(ctx context.Context, key cache.Key, from origin, at cache.Record) (filetree.Tree, error) {
	defer j.cache.Lock(ctx, key)()
	if files, ok := j.load(key); ok {
		return files, nil
	}
	files, err := from.download(ctx, at)
	if err != nil {
		return filetree.Tree{}, err
	}
	if err := j.save(key, files); err != nil {
		j.warn("%s could not be cached, so it will be downloaded again: %v", from, err)
	}
	return files, nil
}

func (j *job) load(key cache.Key) (filetree.Tree, bool) {
	record, ok := j.cache.Record(key)
	if !ok {
		return filetree.Tree{}, false
	}
	if files, ok := j.recent.get(record.Blob); ok {
		return files, true
	}
	packed, ok := j.cache.Blob(record.Blob)
	if !ok {
		return filetree.Tree{}, false
	}
	files, err := archive.Unpack(packed)
	if err == nil {
		j.recent.add(record.Blob, files)
	}
	return files, err == nil
}

func (j *job) save(key cache.Key, files filetree.Tree) error {
	if j.cache == nil {
		return nil
	}
	packed, err := archive.Pack(files)
	if err != nil {
		return err
	}
	digest, err := j.cache.PutBlob(packed)
	if err != nil {
		return err
	}
	return j.cache.PutRecord(key, cache.Record{Blob: digest})
}

// beginTransfer starts the clock and the progress reports.
func (f *Fetcher) beginTransfer(ctx context.Context, source string) (_ context.Context, done func()) {
	ctx, cancel := context.WithTimeoutCause(ctx, f.options.Timeout, fmt.Errorf("gave up after %s", f.options.Timeout))
	report := f.options.Progress
	if report == nil {
		return ctx, cancel
	}
	var total atomic.Int64
	report(Progress{Source: source})
	ctx = web.WithMeter(ctx, func(bytes int) { report(Progress{Source: source, Bytes: total.Add(int64(bytes))}) })
	return ctx, func() {
		cancel()
		report(Progress{Source: source, Bytes: total.Load(), Done: true})
	}
}
