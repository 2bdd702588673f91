package web

import (
	"bytes"
	"context"
	"fmt"
	"io"
)

type meterKey struct{}

// WithMeter returns a context whose transfers report their bytes to count,
// possibly from several goroutines.
func WithMeter(ctx context.Context, count func(bytes int)) context.Context {
	return context.WithValue(ctx, meterKey{}, count)
}

// Count reports bytes to the context's meter, if it has one.
func Count(ctx context.Context, bytes int) {
	if count, ok := ctx.Value(meterKey{}).(func(int)); ok && bytes > 0 {
		count(bytes)
	}
}

// wholeBody is a response's body that is already in memory.
type wholeBody struct{ *bytes.Buffer }

func (wholeBody) Close() error { return nil }

type watchedBody struct {
	io.ReadCloser
	onRead func(bytes int)
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.onRead(n)
	return n, err
}

// ReadAll reads a download of at most limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return nil, fmt.Errorf("the download broke off after %d bytes: %w", len(data), err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, nil
}

func tooLarge(limit int64) error {
	return fmt.Errorf("the download is larger than the limit of %s", Size(limit))
}

// Size prints a number of bytes for people.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.4g MiB", float64(bytes*10>>20)/10)
	case bytes >= 1<<10:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
