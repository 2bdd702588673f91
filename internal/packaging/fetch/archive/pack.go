package archive

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"berth.dev/berth/internal/base/filetree"
)

// The extended header fields of an unreadable file.
const (
	faultField = "BERTH.fault"
	linkField  = "BERTH.link"
)

// MaxInMemory is the size up to which a tree is kept in memory. Most packages
// are far smaller, and so need neither the disk nor an open file.
const MaxInMemory = 4 << 20

// Pack writes a tar file that depends on nothing but the tree's paths and contents.
func Pack(out io.Writer, files filetree.Tree) error {
	writer := tar.NewWriter(out)
	buffer := make([]byte, 32<<10)
	for _, name := range files.Paths() {
		if err := packFile(writer, name, files.Content(name), buffer); err != nil {
			return fmt.Errorf("packing %q: %w", name, err)
		}
	}
	return writer.Close()
}

func packFile(writer *tar.Writer, name string, content *filetree.Content, buffer []byte) error {
	header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: content.Size()}
	if !content.Readable() {
		header.PAXRecords = map[string]string{faultField: content.Fault().Reason}
		if content.Fault().Link {
			header.PAXRecords[linkField] = "true"
		}
		return writer.WriteHeader(header)
	}
	if err := writer.WriteHeader(header); err != nil {
		return err
	}
	stream, err := content.Open()
	if err != nil {
		return err
	}
	defer stream.Close()
	_, err = io.CopyBuffer(writer, stream, buffer)
	return err
}

// Unpack reads what Pack wrote. A large tree stays in packed, which must stay open while it is used.
func Unpack(packed *io.SectionReader) (filetree.Tree, error) {
	var builder filetree.Builder
	reader := tar.NewReader(packed)
	buffer := make([]byte, 32<<10)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return builder.Tree()
		}
		if err != nil {
			return filetree.Tree{}, damaged(err)
		}
		content, err := unpackFile(packed, reader, header, buffer)
		if err != nil {
			return filetree.Tree{}, damaged(err)
		}
		if err := builder.AddContent(header.Name, content); err != nil {
			return filetree.Tree{}, err
		}
	}
}

func unpackFile(packed *io.SectionReader, reader *tar.Reader, header *tar.Header, buffer []byte) (*filetree.Content, error) {
	if reason := header.PAXRecords[faultField]; reason != "" {
		return filetree.Unreadable(filetree.Fault{Reason: reason, Link: header.PAXRecords[linkField] != ""}), nil
	}
	// The tar reader has no buffer, so the file starts where its header ended.
	start, _ := packed.Seek(0, io.SeekCurrent)
	if header.Size < 0 || header.Size > packed.Size()-start {
		return nil, io.ErrUnexpectedEOF
	}
	if packed.Size() <= MaxInMemory {
		data := make([]byte, header.Size)
		_, err := io.ReadFull(reader, data)
		return filetree.InMemory(data), err
	}
	hash := sha256.New()
	_, err := io.CopyBuffer(hash, reader, buffer)
	return filetree.OnDisk(io.NewSectionReader(packed, start, header.Size), filetree.Checksum(hash.Sum(nil))), err
}
