// Package bounded reads an input into memory, and refuses one that is past its limit.
package bounded

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ErrTooLarge is wrapped by the error of an input that is past its limit.
var ErrTooLarge = errors.New("larger than the limit")

// Read reads to the end, or to one byte past the limit. It returns no part of an input that is too large.
func Read(from io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	return data, err
}

// ReadFile is Read for a file, which may be a pipe. Its errors name the file, as those of package os do.
func ReadFile(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := Read(file, limit)
	if errors.Is(err, ErrTooLarge) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, err
}
