package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/klauspost/compress/zstd"

	"berth.dev/berth/internal/base/filetree"
)

const tarBlock = 512

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// decompress looks at the content, because media types and file names are often wrong.
func decompress(data []byte) (io.ReadCloser, error) {
	raw := bytes.NewReader(data)
	switch {
	case bytes.HasPrefix(data, gzipMagic):
		return gzip.NewReader(raw)
	case bytes.HasPrefix(data, zstdMagic):
		decoder, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(raw), nil
}

// AddTar unpacks a tar file, plain or compressed with gzip or zstd.
func (f *Files) AddTar(data []byte) error {
	return f.addTar(data, nil)
}

// addTar lets hard links refer to the entries in below.
func (f *Files) addTar(data []byte, below map[string]entry) error {
	stream, err := decompress(data)
	if err != nil {
		return damaged(err)
	}
	defer stream.Close()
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
		return fmt.Errorf("the source unpacks to more than the limit of %d MiB", filetree.MaxSize>>20)
	}
	return nil
}

func (f *Files) addTarEntry(header *tar.Header, content io.Reader, below map[string]entry) error {
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
		return f.AddFile(header.Name, header.Size, content)
	case tar.TypeSymlink:
		return f.AddLink(header.Name, header.Linkname)
	case tar.TypeLink:
		return f.addHardLink(header.Name, header.Linkname, below)
	case tar.TypeXGlobalHeader:
		return f.AddFolder(".")
	}
	// Devices and pipes have no content, like folders.
	return f.AddFolder(header.Name)
}

func (f *Files) addHardLink(name, target string, below map[string]entry) error {
	original, found := f.entries[path.Clean(target)]
	if !found {
		original, found = below[path.Clean(target)]
	}
	if !found {
		return fmt.Errorf("hard link %q leaves the source: %q is no file of the archive", name, target)
	}
	clean, err := f.admit(name, int64(len(original.data)))
	if err == nil {
		f.entries[clean] = original
	}
	return err
}

// Pack writes a tar file that depends on nothing but the tree's paths and contents.
func Pack(files filetree.Tree) ([]byte, error) {
	var out bytes.Buffer
	out.Grow(int(files.Size()) + 2*tarBlock*(len(files.Paths())+1))
	writer := tar.NewWriter(&out)
	for _, name := range files.Paths() {
		data, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if err := writer.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(data))}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(data); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return out.Bytes(), err
}

// Unpack reads what Pack wrote. The tree shares packed's memory.
func Unpack(packed []byte) (filetree.Tree, error) {
	var builder filetree.Builder
	stream := bytes.NewReader(packed)
	reader := tar.NewReader(stream)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return builder.Tree()
		}
		if err != nil {
			return filetree.Tree{}, damaged(err)
		}
		rest := packed[len(packed)-stream.Len():]
		if header.Size < 0 || header.Size > int64(len(rest)) {
			return filetree.Tree{}, damaged(io.ErrUnexpectedEOF)
		}
		if err := builder.Add(header.Name, rest[:header.Size:header.Size]); err != nil {
			return filetree.Tree{}, err
		}
	}
}
