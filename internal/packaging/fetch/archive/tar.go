package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"berth.dev/berth/internal/base/filetree"
)

const tarBlock = 512

// A zstd decoder holds its window in memory. The first bound covers every
// compression level up to 19, and the second is that of the zstd command.
const (
	usualZstdWindow   = 8 << 20
	largestZstdWindow = 128 << 20
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// decompress looks at the content, because media types and file names are often
// wrong. Until done is called, it holds memory for a decoder and for unpacking size bytes.
func (f *Files) decompress(raw io.Reader, size int64) (stream io.Reader, done func(), err error) {
	buffered := bufio.NewReaderSize(raw, 64<<10)
	head, _ := buffered.Peek(zstd.HeaderMaxSize)
	window := zstdWindow(head)
	release, err := f.budget.Reserve(f.ctx, listingCost(size)+int64(window))
	if err != nil {
		return nil, nil, err
	}
	switch {
	case bytes.HasPrefix(head, gzipMagic):
		stream, err = gzip.NewReader(buffered)
	case bytes.HasPrefix(head, zstdMagic):
		// With one goroutine, the decoder holds nothing that needs closing.
		stream, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	default:
		stream = buffered
	}
	if err != nil {
		release()
		return nil, nil, damaged(err)
	}
	return stream, release, nil
}

// zstdWindow returns the window to allow a stream that starts with head, or 0 if it is not zstd.
func zstdWindow(head []byte) uint64 {
	var header zstd.Header
	if !bytes.HasPrefix(head, zstdMagic) {
		return 0
	}
	_ = header.Decode(head)
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	return min(max(window, usualZstdWindow), largestZstdWindow)
}

// AddTar unpacks a tar file of about size bytes, plain or compressed with gzip or zstd.
func (f *Files) AddTar(raw io.Reader, size int64) error {
	return f.addTar(raw, size, nil)
}

// addTar lets hard links refer to the entries in below.
func (f *Files) addTar(raw io.Reader, size int64, below map[string]entry) error {
	stream, done, err := f.decompress(raw, size)
	if err != nil {
		return err
	}
	defer done()
	// Admitting entries does not bound extended headers, or padding.
	bounded := &io.LimitedReader{R: stream, N: filetree.MaxSize + 4*tarBlock*filetree.MaxFiles}
	reader := tar.NewReader(bounded)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(err)
		}
		if err := f.addTarEntry(header, reader, below); err != nil {
			return err
		}
	}
	// A compressed stream's checksum is at its very end.
	if _, err := io.Copy(io.Discard, bounded); err != nil {
		return damaged(err)
	}
	if bounded.N == 0 {
		return errUnpacksTooLarge
	}
	return nil
}

func (f *Files) addTarEntry(header *tar.Header, content io.Reader, below map[string]entry) error {
	// A name may be a slice of a large extended header, which it would keep in memory.
	name := strings.Clone(header.Name)
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
		return f.AddFile(name, header.Size, content)
	case tar.TypeSymlink:
		return f.AddLink(name, strings.Clone(header.Linkname))
	case tar.TypeLink:
		return f.addHardLink(name, header.Linkname, below)
	case tar.TypeXGlobalHeader:
		return f.AddFolder(".")
	}
	// Devices and pipes have no content, like folders.
	return f.AddFolder(name)
}

func (f *Files) addHardLink(name, target string, below map[string]entry) error {
	clean, _ := filetree.Clean(target)
	original, found := f.entries[clean]
	if !found {
		original, found = below[clean]
	}
	if !found {
		reason := fmt.Sprintf("is a hard link that leaves the source: %.100q is no file of the archive", target)
		return f.AddContent(name, filetree.Unreadable(filetree.Fault{Reason: reason}))
	}
	if original.link != "" {
		return f.AddLink(name, original.link)
	}
	return f.AddContent(name, original.content)
}
