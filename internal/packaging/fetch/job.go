package fetch

import (
	"context"
	"errors"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/references"
)

var errNotCached = errors.New("it is not in the cache, and berth is offline; run once without --offline")

// A job is one fetch of a remote source.
type job struct {
	*source.Job
	fetcher *Fetcher
	kind    string
	from    source.Source
	request source.Request
	// demands holds the fetch's own `verify` and the policy's rules. Each must be met.
	demands []*signature.Trust
	signer  string
}

// withoutSecret returns a source.Job that can present only the user's own credentials, if any.
func (f *Fetcher) withoutSecret() *source.Job {
	return &source.Job{Shared: f.shared, Credentials: &source.Credentials{Own: f.options.OwnCredentials}}
}

// newJob reads a remote fetch's Secret and opens its source. It makes no request.
func (f *Fetcher) newJob(fetch kappctrl.Fetch, steps []kappctrl.Step, secrets references.Store) (*job, error) {
	kind, spec, err := kindOf(fetch)
	if err != nil {
		return nil, err
	}
	j := &job{Job: f.withoutSecret(), fetcher: f, kind: kind}
	j.Steps = steps
	if ref := spec.Credentials(); ref != nil && *ref != nil {
		if err := j.readSecret((*ref).Name, secrets); err != nil {
			return nil, err
		}
	}
	j.from, err = remoteKinds[kind](j.Job, spec)
	if err != nil {
		return nil, err
	}
	j.request = j.from.Request()
	return j, nil
}

func (j *job) readSecret(name string, secrets references.Store) error {
	if name == "" {
		return nil
	}
	data, err := secrets.Secret(name)
	if err != nil && j.Credentials.Own {
		// A pull secret lives in the cluster, and seldom beside the files that name it.
		j.Warn("%v, so your own credentials are used", err)
		return nil
	}
	j.Credentials.Name = secrets.Namespace + "/" + name
	j.Credentials.Data = data
	return err
}

// key files something under this request and its credentials. Caches on disk depend on the order of the parts.
func (j *job) key(parts ...string) cache.Key {
	return cache.NewKey(slices.Concat([]string{j.Credentials.Fingerprint(), j.kind}, j.request.Content, parts)...)
}

func (j *job) contentKey(at cache.Record) cache.Key {
	return j.key("content", at.Revision, at.Location)
}

func (j *job) latestKey() cache.Key { return j.key("latest", j.request.Selector) }

func (j *job) isPinned() bool { return j.request.Pin != "" }

// run returns the source's files, and the revision that they are.
func (j *job) run(ctx context.Context) (filetree.Tree, cache.Record, error) {
	last := cache.Record{Revision: j.request.Pin}
	if !j.isPinned() {
		last, _ = j.fetcher.cache.Record(j.latestKey())
	}
	files, cached := j.fetcher.load(j.contentKey(last))
	if j.fetcher.options.Offline {
		if !cached {
			return files, last, errNotCached
		}
		return files, last, j.verifyCached(last)
	}
	if cached && j.isPinned() && j.verifyCached(last) == nil {
		return files, last, nil
	}

	ctx, done := j.fetcher.beginTransfer(ctx, j.from.String())
	defer done()
	at, err := j.check(ctx, last, cached)
	if err != nil {
		return files, at, err
	}
	// Signatures come first, so that nothing of a source that fails is unpacked or cached.
	downloaded, err := j.verify(ctx, at)
	if err != nil {
		return files, at, err
	}
	if !cached || j.contentKey(at) != j.contentKey(last) {
		files, err = j.download(ctx, at)
		if err != nil {
			return files, at, err
		}
	}
	if len(downloaded) > 0 {
		putJSON(j.fetcher.cache, j.signaturesKey(at), downloaded)
	}
	if at != last {
		// A cache that cannot be written was reported with the content.
		_ = j.fetcher.cache.PutRecord(j.latestKey(), at)
	}
	return files, at, nil
}

// check returns the revision that the request means now.
func (j *job) check(ctx context.Context, last cache.Record, cached bool) (cache.Record, error) {
	if j.isPinned() {
		return last, nil
	}
	if !cached {
		// "Not modified" would be no use without the content.
		last = cache.Record{}
	}
	at, err := j.from.Check(ctx, last)
	if cached && j.Credentials.Own && web.Unreachable(err) {
		j.Remedy = "--offline uses the copy in the cache"
	}
	return at, err
}

// download waits for any other fetch of the same content, and then looks in the cache again.
func (j *job) download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	key := j.contentKey(at)
	unlock := j.fetcher.cache.Lock(ctx, key)
	defer unlock()
	if files, cached := j.fetcher.load(key); cached {
		return files, nil
	}
	files, err := j.from.Download(ctx, at)
	if err != nil {
		return filetree.Tree{}, err
	}
	saved, err := j.fetcher.save(key, files)
	if err == nil {
		return saved, nil
	}
	if j.fetcher.cache != nil {
		j.Warn("%s could not be cached, so it will be downloaded again: %v", j.from, err)
	}
	return j.fetcher.keepOutsideCache(files)
}
