// Package spool keeps large sources out of memory.
//
//	spool.go   File, which holds a download or unpacked content on disk
//	budget.go  Budget, the memory that all fetches share while they unpack
package spool

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// bufferSize is the most that a File holds in memory. A smaller one never touches the disk.
const bufferSize = 256 << 10

// Space is the disk that one fetch may use.
type Space struct {
	// Dir returns the folder for the files. If it is nil or fails, the system's temporary folder serves.
	Dir func() (string, error)
	// Limit bounds the bytes in all open files. 0 is no bound.
	Limit int64

	used atomic.Int64
}

type spaceKey struct{}

// WithSpace returns a context whose Files live in space. It travels in the
// context because the registry library makes requests that berth cannot otherwise reach.
func WithSpace(ctx context.Context, space *Space) context.Context {
	return context.WithValue(ctx, spaceKey{}, space)
}

// File is a temporary file that only grows. It has no name on disk, so a killed
// process leaves nothing behind. It is closed when its context ends. Reads may
// be concurrent once writing is over.
type File struct {
	ctx   context.Context
	space *Space
	// disk holds the first flushed bytes, and buffer the rest.
	disk    *os.File
	flushed int64
	buffer  []byte
}

// New returns an empty File.
func New(ctx context.Context) *File {
	space, found := ctx.Value(spaceKey{}).(*Space)
	if !found {
		space = &Space{}
	}
	return &File{ctx: ctx, space: space}
}

// Write appends to the file.
func (f *File) Write(data []byte) (int, error) {
	f.buffer = append(f.buffer, data...)
	if len(f.buffer) < bufferSize {
		return len(data), nil
	}
	if err := f.flush(); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (f *File) flush() error {
	// Long copies all pass here, so this is where they notice a timeout.
	if f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	}
	if f.space.Limit > 0 && f.space.used.Load() > f.space.Limit {
		return fmt.Errorf("the source needs more than the limit of %d MiB of disk", f.space.Limit>>20)
	}
	if f.disk == nil {
		if err := f.create(); err != nil {
			return err
		}
	}
	written, err := f.disk.Write(f.buffer)
	f.flushed += int64(written)
	f.space.used.Add(int64(written))
	f.buffer = f.buffer[:0]
	return err
}

func (f *File) create() error {
	dir := ""
	if f.space.Dir != nil {
		dir, _ = f.space.Dir()
	}
	disk, err := os.CreateTemp(dir, "spool-")
	if err != nil {
		// A cache that cannot be written must not stop a fetch.
		disk, err = os.CreateTemp("", "berth-spool-")
	}
	if err != nil {
		return fmt.Errorf("making room for a download: %w", err)
	}
	// Windows cannot remove an open file, so there it goes once it is closed.
	stillNamed := os.Remove(disk.Name()) != nil
	context.AfterFunc(f.ctx, func() {
		_ = disk.Close()
		if stillNamed {
			_ = os.Remove(disk.Name())
		}
	})
	f.disk = disk
	return nil
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(into []byte, offset int64) (int, error) {
	read := 0
	if offset < f.flushed {
		onDisk := min(int64(len(into)), f.flushed-offset)
		n, err := f.disk.ReadAt(into[:onDisk], offset)
		if err != nil {
			return n, err
		}
		read = n
	}
	inBuffer := offset + int64(read) - f.flushed
	if inBuffer >= 0 && inBuffer < int64(len(f.buffer)) {
		read += copy(into[read:], f.buffer[inBuffer:])
	}
	if read < len(into) {
		return read, io.EOF
	}
	return read, nil
}

// Size returns the bytes written so far.
func (f *File) Size() int64 { return f.flushed + int64(len(f.buffer)) }

// Reader returns a new reader of all that has been written.
func (f *File) Reader() *io.SectionReader { return io.NewSectionReader(f, 0, f.Size()) }

// Append adds what write writes, and returns where that is and its SHA-256.
func (f *File) Append(write func(io.Writer) error) (*io.SectionReader, [sha256.Size]byte, error) {
	start := f.Size()
	hash := sha256.New()
	err := write(io.MultiWriter(f, hash))
	return io.NewSectionReader(f, start, f.Size()-start), [sha256.Size]byte(hash.Sum(nil)), err
}

// Close frees the disk before the context ends.
func (f *File) Close() error {
	if f.disk != nil && f.disk.Close() == nil {
		f.space.used.Add(-f.flushed)
	}
	return nil
}
