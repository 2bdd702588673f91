package filetree

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Checksum is the SHA-256 of one file's bytes.
type Checksum = [sha256.Size]byte

// Content is what one file holds. It is in memory, on disk or unreadable, and it never changes.
type Content struct {
	size     int64
	checksum func() Checksum
	data     []byte
	// open is set for content that is not in memory.
	open  func() (io.ReadCloser, error)
	fault Fault
}

// A Fault is why a file cannot be read. The file keeps its place in the tree,
// so that only a step that reads it fails. The zero Fault is no fault.
type Fault struct {
	// Reason completes a sentence that starts with the file's name.
	Reason string
	// Link marks a symbolic link, which may stand for a whole folder.
	Link bool
}

// TooLarge is the fault of a file past MaxFileSize.
var TooLarge = Fault{Reason: fmt.Sprintf("is larger than the limit of %d MiB", MaxFileSize>>20)}

// InMemory keeps data without copying it.
func InMemory(data []byte) *Content {
	checksum := sync.OnceValue(func() Checksum { return sha256.Sum256(data) })
	return &Content{size: int64(len(data)), checksum: checksum, data: data}
}

// OnDisk is a section of a larger file. It takes no memory until it is read.
func OnDisk(section *io.SectionReader, checksum Checksum) *Content {
	open := func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(section, 0, section.Size())), nil
	}
	return &Content{size: section.Size(), checksum: func() Checksum { return checksum }, open: open}
}

// Unreadable is content whose every read fails.
func Unreadable(fault Fault) *Content {
	checksum := func() Checksum { return sha256.Sum256([]byte(fault.Reason)) }
	return &Content{checksum: checksum, fault: fault}
}

// Size returns the number of bytes, which is 0 for unreadable content.
func (c *Content) Size() int64 { return c.size }

// Fault returns why the content cannot be read, or the zero Fault.
func (c *Content) Fault() Fault { return c.fault }

// Readable reports whether the content has no fault.
func (c *Content) Readable() bool { return c.fault == Fault{} }

// Open streams the content, for a caller that only passes it on.
func (c *Content) Open() (io.ReadCloser, error) {
	switch {
	case !c.Readable():
		return nil, errors.New(c.fault.Reason)
	case c.open != nil:
		return c.open()
	}
	return io.NopCloser(bytes.NewReader(c.data)), nil
}

// read returns the whole content. Its error completes a sentence that starts with the file's name.
func (c *Content) read() ([]byte, error) {
	if !c.Readable() {
		return nil, errors.New(c.fault.Reason)
	}
	if c.open == nil {
		return c.data, nil
	}
	stream, err := c.open()
	if err != nil {
		return nil, fmt.Errorf("could not be read: %w", err)
	}
	defer stream.Close()
	data := make([]byte, c.size)
	if _, err := io.ReadFull(stream, data); err != nil {
		return nil, fmt.Errorf("could not be read: %w", err)
	}
	// The disk may have changed since a signature vouched for these bytes.
	if sha256.Sum256(data) != c.checksum() {
		return nil, errors.New("has changed on disk since it was fetched")
	}
	return data, nil
}

// isBlank reports whether there is nothing but a little white space, such as the line end that `echo` leaves.
func (c *Content) isBlank() bool {
	const longestBlank = 64
	if c.size > longestBlank {
		return false
	}
	data, err := c.read()
	return err == nil && len(bytes.TrimSpace(data)) == 0
}
