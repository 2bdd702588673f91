// Package cache keeps fetched content on disk, by digest, within a size limit.
//
//	v1/blobs/SHA256    content, checked against its name on every read
//	v1/records/KEY     what a request last gave; small JSON files
//	v1/tmp/            unfinished writes, downloads in progress, and locks
//
// Every file arrives by rename and any file may vanish at any time, so
// processes share a cache without coordination. Whatever is missing or damaged
// is a miss.
package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	blobs   = "blobs"
	records = "records"
	scratch = "tmp"
)

// Cache is a folder. A nil Cache keeps nothing.
type Cache struct {
	dir   string
	limit int64
}

// New returns the cache in dir, which is made at the first write.
func New(dir string, limit int64) *Cache {
	return &Cache{dir: filepath.Join(dir, "v1"), limit: limit}
}

// Lock waits until no other goroutine or process is working on key. It only
// saves duplicate downloads, so where locks do not work it goes on without one.
func (c *Cache) Lock(ctx context.Context, key Key) (unlock func()) {
	dir, err := c.Scratch()
	if c == nil || err != nil {
		return func() {}
	}
	lock := flock.New(filepath.Join(dir, key.String()+".lock"))
	if locked, _ := lock.TryLockContext(ctx, 20*time.Millisecond); !locked {
		return func() {}
	}
	return func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}
}

// Scratch returns a folder for short-lived files.
func (c *Cache) Scratch() (string, error) {
	if c == nil {
		return os.TempDir(), nil
	}
	dir := filepath.Join(c.dir, scratch)
	return dir, os.MkdirAll(dir, 0o700)
}

// use returns a file's path, and marks the file as used now, which orders eviction.
func (c *Cache) use(folder, name string) string {
	path := filepath.Join(c.dir, folder, name)
	// A read-only cache still serves.
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return path
}

// create starts a write, which commit must end.
func (c *Cache) create() (*os.File, error) {
	dir, err := c.Scratch()
	if err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, "write-")
}

// commit gives a file its name, unless writing it failed. It does not sync:
// after a power cut a torn file fails its digest or its parse.
func (c *Cache) commit(file *os.File, writeErr error, folder, name string) error {
	defer os.Remove(file.Name())
	if err := errors.Join(writeErr, file.Close()); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(c.dir, folder), 0o700); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(c.dir, folder, name))
}
