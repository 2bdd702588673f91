package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

var archiveSuffixes = []string{".tar", ".tgz", ".tar.gz", ".tar.zst", ".zip"}

// AddDownload unpacks a zip or tar file, and keeps anything else as one file called name.
func (f *Files) AddDownload(name string, data []byte) error {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06")) {
		return f.addZip(data)
	}
	switch isTar, err := startsAsTar(data); {
	case err != nil:
		return damaged(err)
	case hasTarMagic(data) && !hasEndMarker(data):
		return damaged(errors.New("the tar file lacks its end marker"))
	case isTar:
		return f.AddTar(data)
	}
	if slices.ContainsFunc(archiveSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) {
		return damaged(fmt.Errorf("%s is neither a tar nor a zip file; the server may have sent a login page", name))
	}
	return f.AddFile(name, int64(len(data)), bytes.NewReader(data))
}

func startsAsTar(data []byte) (bool, error) {
	stream, err := decompress(data)
	if err != nil {
		return false, err
	}
	defer stream.Close()
	head, err := io.ReadAll(io.LimitReader(stream, tarBlock))
	return hasTarMagic(head), err
}

// hasEndMarker matters for a plain tar file: cut between two entries, it reads without an error.
func hasEndMarker(data []byte) bool {
	// Only a reader that stops at the marker leaves this extra byte unread.
	stream := io.MultiReader(bytes.NewReader(data), strings.NewReader("x"))
	for reader := tar.NewReader(stream); ; {
		if _, err := reader.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			rest, _ := io.CopyN(io.Discard, stream, 1)
			return errors.Is(err, io.EOF) && rest == 1
		}
	}
}

func hasTarMagic(data []byte) bool {
	magic := data[min(257, len(data)):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}

func (f *Files) addZip(data []byte) error {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	for _, file := range reader.File {
		if err := f.addZipEntry(file); err != nil {
			return err
		}
	}
	return nil
}

func (f *Files) addZipEntry(file *zip.File) error {
	// Some Windows programs write backslashes, against the format.
	name := strings.ReplaceAll(file.Name, `\`, "/")
	if file.Mode().IsDir() || strings.HasSuffix(name, "/") {
		return f.AddFolder(name)
	}
	content, err := file.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	if file.Mode().Type() != fs.ModeSymlink {
		return f.AddFile(name, int64(file.UncompressedSize64), content)
	}
	target, err := io.ReadAll(io.LimitReader(content, 4096))
	if err != nil {
		return damaged(err)
	}
	return f.AddLink(name, string(target))
}
