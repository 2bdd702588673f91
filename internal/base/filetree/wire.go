package filetree

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"maps"
)

// wireFile is one file on its way to another process.
type wireFile struct {
	Data  []byte
	Fault Fault
	// A file that stays on the sender's disk travels as its size and checksum.
	OnDisk   bool
	Size     int64
	Checksum []byte
}

// MarshalBinary lets a tree cross a process boundary. It is not a storage format.
// Files on disk stay behind, and the receiver reaches them through WithOpener.
func (t Tree) MarshalBinary() ([]byte, error) {
	files := make(map[string]wireFile, len(t.files))
	for name, content := range t.files {
		if content.open == nil {
			files[name] = wireFile{Data: content.data, Fault: content.fault}
			continue
		}
		checksum := content.checksum()
		files[name] = wireFile{OnDisk: true, Size: content.size, Checksum: checksum[:]}
	}
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(files)
	return out.Bytes(), err
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (t *Tree) UnmarshalBinary(data []byte) error {
	var received map[string]wireFile
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&received); err != nil {
		return err
	}
	files := make(map[string]*Content, len(received))
	for name, file := range received {
		files[name] = file.content()
	}
	*t = freeze(files)
	return nil
}

func (f wireFile) content() *Content {
	if f.Fault != (Fault{}) {
		return Unreadable(f.Fault)
	}
	if !f.OnDisk {
		return InMemory(f.Data)
	}
	var checksum Checksum
	copy(checksum[:], f.Checksum)
	return &Content{
		size:     f.Size,
		checksum: func() Checksum { return checksum },
		open:     func() (io.ReadCloser, error) { return nil, errors.New("it stayed in another process") },
	}
}

// HasFilesOnDisk reports whether MarshalBinary would leave any file behind.
func (t Tree) HasFilesOnDisk() bool {
	for _, content := range t.files {
		if content.open != nil {
			return true
		}
	}
	return false
}

// WithOpener returns the same tree, whose files on disk are now read through open.
func (t Tree) WithOpener(open func(name string) (io.ReadCloser, error)) Tree {
	files := maps.Clone(t.files)
	for name, content := range files {
		if content.open != nil {
			redirected := *content
			redirected.open = func() (io.ReadCloser, error) { return open(name) }
			files[name] = &redirected
		}
	}
	return freeze(files)
}
