// Package cache keeps fetched content on disk, by digest, within a size limit.
//
//	v1/blobs/SHA256    content, checked against its name on every read
//	v1/records/KEY     what a request last gave; small JSON files
//	v1/tmp/            unfinished writes, and locks
//
// Every file arrives by rename and any file may vanish at any time, so
// processes share a cache without coordination. Whatever is missing or damaged
// is a miss.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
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

// A Key names a record.
type Key [sha256.Size]byte

// NewKey digests the parts of a request. The parts themselves are never stored.
func NewKey(parts ...string) Key {
	return sha256.Sum256(fmt.Appendf(nil, "%q", parts))
}

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// A Record is what a request gave.
type Record struct {
	// Revision identifies content: a digest or a commit.
	Revision string `json:"revision,omitempty"`
	// Name is the tag, ref or version that was chosen.
	Name string `json:"name,omitempty"`
	// Location is where an index says that the content is.
	Location string `json:"location,omitempty"`
	// ETag and LastModified make the next request conditional.
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"lastModified,omitempty"`
	// Blob is the digest of the stored content.
	Blob string `json:"blob,omitempty"`
}

// Record returns the record under key.
func (c *Cache) Record(key Key) (Record, bool) {
	var record Record
	data, ok := c.read(records, key.String())
	if !ok || json.Unmarshal(data, &record) != nil {
		return Record{}, false
	}
	return record, true
}

// PutRecord replaces the record under key.
func (c *Cache) PutRecord(key Key, record Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return c.write(records, key.String(), data)
}

// Digest is the name under which content is stored.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Blob returns the content with this digest.
func (c *Cache) Blob(digest string) ([]byte, bool) {
	if _, err := hex.DecodeString(digest); err != nil || digest == "" {
		return nil, false
	}
	content, ok := c.read(blobs, digest)
	return content, ok && Digest(content) == digest
}

// PutBlob stores content, evicts what no longer fits, and returns the digest.
func (c *Cache) PutBlob(content []byte) (string, error) {
	digest := Digest(content)
	if c == nil {
		return digest, nil
	}
	if int64(len(content)) > c.limit {
		return digest, fmt.Errorf("%d bytes do not fit in a cache of %d", len(content), c.limit)
	}
	err := c.write(blobs, digest, content)
	c.evict()
	return digest, err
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

func (c *Cache) read(folder, name string) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	path := filepath.Join(c.dir, folder, name)
	data, err := os.ReadFile(path)
	if err == nil {
		// The time of last use orders eviction. A read-only cache still serves.
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
	return data, err == nil
}

// write does not sync: after a power cut a torn file fails its digest or its parse.
func (c *Cache) write(folder, name string, data []byte) error {
	if c == nil {
		return nil
	}
	dir, err := c.Scratch()
	if err = errors.Join(err, os.MkdirAll(filepath.Join(c.dir, folder), 0o700)); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "write-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(c.dir, folder, name))
}
