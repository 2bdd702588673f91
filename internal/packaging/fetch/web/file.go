package web

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"berth.dev/berth/internal/packaging/fetch/spool"
)

// A File is a download that has a checksum. Its Body has lost any Content-Encoding.
type File struct {
	Response
	// Checksum is that of the bytes as they were sent, as sha256:HEX.
	Checksum string
	// decodedChecksum is that of Body, if that differs from what was sent.
	decodedChecksum string
}

// Matches says whether a checksum is the file's. Under Content-Encoding it may
// be either of two: a .tgz is often labelled as gzip-encoded and summed as it
// is, while a YAML file is summed before an object store compresses it.
func (f File) Matches(checksum string) bool {
	return checksum != "" && slices.Contains([]string{f.Checksum, f.decodedChecksum}, checksum)
}

// GetFile downloads a file. With a conditional request, the result may only be NotModified.
func (t *Transport) GetFile(ctx context.Context, request Request) (File, error) {
	request.Header = request.Header.Clone()
	if request.Header == nil {
		request.Header = http.Header{}
	}
	// Otherwise net/http would decode the body, and hide the bytes that were sent.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := t.Do(ctx, request)
	file := File{Response: response}
	if err != nil || response.NotModified {
		return file, err
	}
	file.Checksum, err = checksumOf(response.Body)
	if err != nil || !isGzipEncoded(response.Header) {
		return file, err
	}

	// An object store sends the encoding that a file was uploaded with, whatever was asked for.
	decoder, err := gzip.NewReader(response.Body.Reader())
	if errors.Is(err, gzip.ErrHeader) {
		// The label is wrong, or a proxy has decoded the file already.
		return file, nil
	}
	if err == nil {
		file.Body, err = Spool(ctx, decoder, t.Limit(ctx))
	}
	if err != nil {
		return File{}, fmt.Errorf("undoing Content-Encoding: gzip: %w", err)
	}
	_ = response.Body.Close()
	file.decodedChecksum, err = checksumOf(file.Body)
	return file, err
}

func isGzipEncoded(header http.Header) bool {
	// S3 may list its own aws-chunked beside gzip.
	for encoding := range strings.SplitSeq(strings.Join(header.Values("Content-Encoding"), ","), ",") {
		name := strings.ToLower(strings.TrimSpace(encoding))
		if name == "gzip" || name == "x-gzip" {
			return true
		}
	}
	return false
}

func checksumOf(file *spool.File) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, file.Reader())
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}
