package cache

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
)

var errNoCache = errors.New("there is no cache")

// OpenBlob returns the content with this digest, once it has matched it. The
// content stays readable if it is evicted. The caller closes the file, or
// leaves that to the garbage collector.
func (c *Cache) OpenBlob(digest string) (file *os.File, size int64, found bool) {
	// The digest comes from a record, and must not lead out of the folder.
	wanted, err := hex.DecodeString(digest)
	if c == nil || err != nil || len(wanted) != sha256.Size {
		return nil, 0, false
	}
	file, err = os.Open(c.use(blobs, digest))
	if err != nil {
		return nil, 0, false
	}
	hash := sha256.New()
	size, err = io.Copy(hash, file)
	if err != nil || hex.EncodeToString(hash.Sum(nil)) != digest {
		_ = file.Close()
		return nil, 0, false
	}
	return file, size, true
}

// Blob is OpenBlob for content that fits in memory.
func (c *Cache) Blob(digest string) ([]byte, bool) {
	file, size, found := c.OpenBlob(digest)
	if !found {
		return nil, false
	}
	defer file.Close()
	content := make([]byte, size)
	_, err := file.ReadAt(content, 0)
	return content, err == nil
}

// WriteBlob stores what write writes, evicts what no longer fits, and returns the digest.
func (c *Cache) WriteBlob(write func(io.Writer) error) (string, error) {
	if c == nil {
		return "", errNoCache
	}
	file, err := c.create()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	buffered := bufio.NewWriterSize(io.MultiWriter(file, hash), 64<<10)
	err = cmp.Or(write(buffered), buffered.Flush())
	size, _ := file.Seek(0, io.SeekCurrent)
	if size > c.limit {
		err = fmt.Errorf("%d bytes do not fit in a cache of %d", size, c.limit)
	}
	digest := hex.EncodeToString(hash.Sum(nil))
	err = c.commit(file, err, blobs, digest)
	c.evict()
	return digest, err
}

// PutBlob is WriteBlob for content that is in memory.
func (c *Cache) PutBlob(content []byte) (string, error) {
	return c.WriteBlob(func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Touch marks a blob as used by a caller who already has its content.
func (c *Cache) Touch(digest string) {
	if c != nil {
		c.use(blobs, digest)
	}
}
