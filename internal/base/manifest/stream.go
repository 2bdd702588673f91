package manifest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/yamldoc"
)

// Stream is documents in order.
type Stream []Document

// Parse splits YAML into its documents and drops the empty ones. A syntax
// error is a *document.Error.
func Parse(text []byte) (Stream, error) {
	if len(text) > yamldoc.MaxSize {
		return nil, fmt.Errorf("the output is larger than the limit of %d MiB", yamldoc.MaxSize>>20)
	}
	parts := split(text)
	docs, errs := make([]*Document, len(parts)), make([]*yamldoc.Error, len(parts))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, part := range parts {
		parse := func() error {
			docs[i], errs[i] = parseDocument(part.text)
			return nil
		}
		if len(part.text) < worthAGoroutine {
			_ = parse()
		} else {
			group.Go(parse)
		}
	}
	_ = group.Wait()

	var stream Stream
	for i, doc := range docs {
		if errs[i] != nil {
			return nil, &yamldoc.Error{Line: parts[i].linesBefore + max(errs[i].Line, 1), Message: errs[i].Message}
		}
		if doc != nil {
			stream = append(stream, *doc)
		}
	}
	return stream, nil
}

const worthAGoroutine = 16 << 10

type part struct {
	text        []byte
	linesBefore int
}

// split cuts at document markers. YAML forbids one at the start of a line inside any scalar.
func split(text []byte) []part {
	var parts []part
	start, startLine, offset, number := 0, 0, 0, 0
	for line := range bytes.Lines(text) {
		if rest, ok := afterMarker(line); ok {
			parts = append(parts, part{text[start:offset], startLine})
			start, startLine = offset+len(line)-len(rest), number
			if len(rest) == 0 {
				startLine++
			}
		}
		offset, number = offset+len(line), number+1
	}
	return append(parts, part{text[start:], startLine})
}

func afterMarker(line []byte) (rest []byte, ok bool) {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return nil, false
	}
	rest = bytes.TrimLeft(line[3:], " \t\r\n")
	return rest, len(line) == 3 || len(rest) < len(line)-3
}

// YAML returns the stream with a marker before each document.
func (s Stream) YAML() []byte {
	var out bytes.Buffer
	for _, doc := range s {
		out.WriteString("---\n")
		out.Write(doc.Text)
	}
	return out.Bytes()
}

// Digest identifies the stream's text.
func (s Stream) Digest() string {
	hash := sha256.New()
	for _, doc := range s {
		fmt.Fprintf(hash, "%d\x00", len(doc.Text))
		hash.Write(doc.Text)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// Flatten returns the stream with each List replaced by its items.
func (s Stream) Flatten() (Stream, error) {
	flat := make(Stream, 0, len(s))
	for _, doc := range s {
		items, err := doc.items()
		if err != nil {
			return nil, err
		}
		flat = append(flat, items...)
	}
	return flat, nil
}

func (d Document) items() (Stream, error) {
	if !strings.HasSuffix(d.Kind, "List") {
		return Stream{d}, nil
	}
	object, err := d.Unstructured()
	if err != nil {
		return nil, err
	}
	items, isList := object.Object["items"].([]any)
	if !isList && d.Kind != "List" {
		return Stream{d}, nil
	}
	var stream Stream
	for i, item := range items {
		fields, _ := item.(map[string]any)
		doc, err := FromUnstructured(&unstructured.Unstructured{Object: fields})
		if err != nil || doc.Kind == "" {
			return nil, fmt.Errorf("item %d of a %s has no kind", i, d.Kind)
		}
		stream = append(stream, doc)
	}
	return stream.Flatten()
}
