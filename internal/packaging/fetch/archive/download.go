package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var archiveSuffixes = []string{".tar", ".tgz", ".tar.gz", ".tar.zst", ".zip"}

// AddDownload unpacks a zip or tar file, and keeps anything else as one file called name.
func (f *Files) AddDownload(name string, download *io.SectionReader) error {
	fromStart := func() io.Reader { return io.NewSectionReader(download, 0, download.Size()) }
	head, err := io.ReadAll(io.LimitReader(fromStart(), tarBlock))
	if err != nil {
		return err
	}
	if hasZipMagic(head) {
		return f.addZip(download)
	}
	if hasTarMagic(head) && !hasEndMarker(fromStart()) {
		return damaged(errors.New("the tar file lacks its end marker"))
	}
	isTar, err := f.startsAsTar(fromStart())
	if err != nil {
		return err
	}
	if isTar {
		return f.AddTar(fromStart(), download.Size())
	}
	namedAsArchive := slices.ContainsFunc(archiveSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	if namedAsArchive {
		return damaged(fmt.Errorf("%s is neither a tar nor a zip file; the server may have sent a login page", name))
	}
	return f.AddFile(name, download.Size(), fromStart())
}

func (f *Files) startsAsTar(download io.Reader) (bool, error) {
	stream, done, err := f.decompress(download, 0)
	if err != nil {
		return false, err
	}
	defer done()
	head, err := io.ReadAll(io.LimitReader(stream, tarBlock))
	if err != nil {
		return false, damaged(err)
	}
	return hasTarMagic(head), nil
}

// hasEndMarker matters for a plain tar file: cut between two entries, it reads without an error.
func hasEndMarker(plain io.Reader) bool {
	// Only a reader that stops at the marker leaves this extra byte unread.
	stream := io.MultiReader(plain, strings.NewReader("x"))
	reader := tar.NewReader(stream)
	for {
		_, err := reader.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			rest, _ := io.CopyN(io.Discard, stream, 1)
			return errors.Is(err, io.EOF) && rest == 1
		}
	}
}

func hasTarMagic(head []byte) bool {
	const magicOffset = 257
	magic := head[min(magicOffset, len(head)):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}
