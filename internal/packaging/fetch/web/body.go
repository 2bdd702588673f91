package web

import (
	"context"
	"fmt"
	"io"

	"berth.dev/berth/internal/packaging/fetch/spool"
)

type (
	meterKey struct{}
	limitKey struct{}
)

// WithMeter returns a context whose transfers report their bytes to count,
// possibly from several goroutines.
func WithMeter(ctx context.Context, count func(bytes int)) context.Context {
	return context.WithValue(ctx, meterKey{}, count)
}

// Count reports bytes to the context's meter, if it has one.
func Count(ctx context.Context, bytes int) {
	count, found := ctx.Value(meterKey{}).(func(int))
	if found && bytes > 0 {
		count(bytes)
	}
}

// WithLimit returns a context whose responses have a lower bound than
// Options.MaxBytes. It is for answers that will be read into memory.
func WithLimit(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, limitKey{}, bytes)
}

// Limit returns the bound on one response in this context.
func (t *Transport) Limit(ctx context.Context) int64 {
	if limit, found := ctx.Value(limitKey{}).(int64); found {
		return limit
	}
	return t.options.MaxBytes
}

// spooledBody is a response's body that has arrived whole.
type spooledBody struct {
	io.Reader
	file *spool.File
}

func (b spooledBody) Close() error { return b.file.Close() }

// watchedBody reports each read.
type watchedBody struct {
	io.ReadCloser
	onRead func(bytes int)
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.onRead(n)
	return n, err
}

// Spool stores a download of at most limit bytes. The file lasts as long as ctx.
func Spool(ctx context.Context, download io.Reader, limit int64) (*spool.File, error) {
	file := spool.New(ctx)
	size, err := io.Copy(file, io.LimitReader(download, limit+1))
	if err == nil && size <= limit {
		return file, nil
	}
	_ = file.Close()
	if err != nil {
		return nil, fmt.Errorf("the download broke off after %d bytes: %w", size, err)
	}
	return nil, tooLarge(limit)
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
