package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/jellydator/ttlcache/v3"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/spool"
)

const (
	// recentMemory bounds the trees that are kept between fetches.
	recentMemory = 32 << 20
	// A tree on disk keeps its blob open, even once the cache has evicted that.
	// Weighing such bytes at this rate bounds them to 2 GiB.
	diskBytesPerByte = 64
)

func newRecentTrees() *ttlcache.Cache[string, filetree.Tree] {
	return ttlcache.New(ttlcache.WithMaxCost(recentMemory, func(item ttlcache.CostItem[string, filetree.Tree]) uint64 {
		return uint64(1 + item.Value.Memory() + item.Value.Size()/diskBytesPerByte)
	}))
}

// load returns the tree that the cache has under key.
func (f *Fetcher) load(key cache.Key) (filetree.Tree, bool) {
	record, found := f.cache.Record(key)
	if !found {
		return filetree.Tree{}, false
	}
	return f.loadBlob(cmp.Or(record.TreeV2, record.Blob))
}

func (f *Fetcher) loadBlob(digest string) (filetree.Tree, bool) {
	if recent := f.recent.Get(digest); recent != nil {
		f.cache.Touch(digest)
		return recent.Value(), true
	}
	blob, size, found := f.cache.OpenBlob(digest)
	if !found {
		return filetree.Tree{}, false
	}
	files, err := archive.Unpack(io.NewSectionReader(blob, 0, size))
	// A tree that stays on disk keeps the blob open until it is garbage.
	if err != nil || !files.HasFilesOnDisk() {
		_ = blob.Close()
	}
	if err != nil {
		return filetree.Tree{}, false
	}
	f.recent.Set(digest, files, ttlcache.NoTTL)
	return files, true
}

// save puts a download in the cache, and returns the cache's copy, which outlives the transfer.
func (f *Fetcher) save(key cache.Key, files filetree.Tree) (filetree.Tree, error) {
	digest, err := f.cache.WriteBlob(func(w io.Writer) error { return archive.Pack(w, files) })
	if err != nil {
		return filetree.Tree{}, err
	}
	saved, found := f.loadBlob(digest)
	if !found {
		return filetree.Tree{}, errors.New("it was evicted at once")
	}
	record := cache.Record{Blob: digest}
	isUnreadable := func(name string) bool { return !files.Content(name).Readable() }
	if slices.ContainsFunc(files.Paths(), isUnreadable) {
		record = cache.Record{TreeV2: digest}
	}
	return saved, f.cache.PutRecord(key, record)
}

// keepOutsideCache copies a download to a temporary file, which lasts until the tree is garbage.
func (f *Fetcher) keepOutsideCache(files filetree.Tree) (filetree.Tree, error) {
	packed := spool.New(spool.WithSpace(context.Background(), &spool.Space{Dir: f.cache.Scratch}))
	if err := archive.Pack(packed, files); err != nil {
		return filetree.Tree{}, err
	}
	return archive.Unpack(packed.Reader())
}
