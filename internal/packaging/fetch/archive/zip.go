package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
)

// maxZipDirectory bounds a zip file's list of entries, which the library reads
// into memory before any of them can be counted.
const maxZipDirectory = 20 << 20

var errZipDirectory = fmt.Errorf("the zip file's list of entries is larger than the limit of %d MiB", maxZipDirectory>>20)

func hasZipMagic(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

// rationedReader fails once it has read its allowance.
type rationedReader struct {
	io.ReaderAt
	allowance int64
}

func (r *rationedReader) ReadAt(into []byte, offset int64) (int, error) {
	r.allowance -= int64(len(into))
	if r.allowance < 0 {
		return 0, errZipDirectory
	}
	return r.ReaderAt.ReadAt(into, offset)
}

func (f *Files) addZip(download *io.SectionReader) error {
	// The library's list of entries stands beside berth's own.
	release, err := f.budget.Reserve(f.ctx, 2*listingCost(download.Size()))
	if err != nil {
		return err
	}
	defer release()
	rationed := &rationedReader{ReaderAt: download, allowance: maxZipDirectory}
	reader, err := zip.NewReader(rationed, download.Size())
	if errors.Is(err, errZipDirectory) {
		return err
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	rationed.allowance = math.MaxInt64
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
	target, err := io.ReadAll(io.LimitReader(content, MaxPathLength))
	if err != nil {
		return damaged(err)
	}
	return f.AddLink(name, string(target))
}
