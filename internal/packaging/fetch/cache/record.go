package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
)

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
	// Base is what Revision was worked out from, where that took a download.
	// While it stays the same, so does Revision.
	Base string `json:"base,omitempty"`
	// Tag and TagObject are the name and hash of the annotated git tag that was asked for.
	Tag       string `json:"tag,omitempty"`
	TagObject string `json:"tagObject,omitempty"`
	// Blob is the digest of the stored content.
	Blob string `json:"blob,omitempty"`
	// TreeV2 stands in for Blob when the content is a tree with unreadable files.
	// A berth that does not know of those would take them for empty ones; this way it sees a miss.
	TreeV2 string `json:"treeV2,omitempty"`
}

// Record returns the record under key.
func (c *Cache) Record(key Key) (Record, bool) {
	if c == nil {
		return Record{}, false
	}
	var record Record
	data, err := os.ReadFile(c.use(records, key.String()))
	if err != nil || json.Unmarshal(data, &record) != nil {
		return Record{}, false
	}
	return record, true
}

// PutRecord replaces the record under key.
func (c *Cache) PutRecord(key Key, record Record) error {
	if c == nil {
		return nil
	}
	file, err := c.create()
	if err != nil {
		return err
	}
	return c.commit(file, json.NewEncoder(file).Encode(record), records, key.String())
}
