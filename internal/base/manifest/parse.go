package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"
	"golang.org/x/sync/errgroup"

	"berth.dev/berth/internal/base/yamldoc"
)

// worthAGoroutine is the size in bytes from which a document is parsed in parallel.
const worthAGoroutine = 16 << 10

// Parse splits YAML into its documents and drops the empty ones. A syntax
// error is a *yamldoc.Error.
func Parse(text []byte) (Stream, error) {
	if len(text) > yamldoc.MaxSize {
		return nil, fmt.Errorf("the output is larger than the limit of %d MiB", yamldoc.MaxSize>>20)
	}
	parts := split(text)
	parseAll(parts)

	var stream Stream
	for _, part := range parts {
		if part.fault != nil {
			line := part.linesBefore + max(part.fault.Line, 1)
			return nil, &yamldoc.Error{Line: line, Message: part.fault.Message}
		}
		if part.document != nil {
			stream = append(stream, *part.document)
		}
	}
	return stream, nil
}

// part is the text between two document markers, and then what it parsed to.
type part struct {
	text        []byte
	linesBefore int

	document *Document
	fault    *yamldoc.Error
}

// parseAll leaves each fault with its part, so that the first in the text is the one reported.
func parseAll(parts []part) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range parts {
		part := &parts[i]
		parse := func() error {
			part.document, part.fault = parseDocument(part.text)
			return nil
		}
		if len(part.text) < worthAGoroutine {
			_ = parse()
		} else {
			group.Go(parse)
		}
	}
	_ = group.Wait()
}

// split cuts at document markers. YAML forbids one at the start of a line inside any scalar.
func split(text []byte) []part {
	var parts []part
	// The current part begins at the byte start, after linesBefore lines.
	var start, linesBefore int
	var offset, linesRead int
	for line := range bytes.Lines(text) {
		if rest, isMarker := afterMarker(line); isMarker {
			parts = append(parts, part{text: text[start:offset], linesBefore: linesBefore})
			start = offset + len(line) - len(rest)
			linesBefore = linesRead
			if len(rest) == 0 {
				linesBefore++
			}
		}
		offset += len(line)
		linesRead++
	}
	return append(parts, part{text: text[start:], linesBefore: linesBefore})
}

// afterMarker returns what follows a document marker on its line.
func afterMarker(line []byte) (rest []byte, isMarker bool) {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return nil, false
	}
	tail := line[len("---"):]
	rest = bytes.TrimLeft(tail, " \t\r\n")
	spaceFollows := len(rest) < len(tail)
	return rest, len(tail) == 0 || spaceFollows
}

// header is the fields that identify an object.
type header struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Namespace   string            `yaml:"namespace"`
		Name        string            `yaml:"name"`
		Labels      map[string]string `yaml:"labels"`
		Annotations map[string]string `yaml:"annotations"`
	} `yaml:"metadata"`
}

// parseDocument checks the syntax of all of text but decodes only its header.
// It returns nil for a document that is empty or null.
func parseDocument(text []byte) (*Document, *yamldoc.Error) {
	if err := yamldoc.CheckLimits(text); err != nil {
		return nil, err
	}
	var head *header
	err := yamlv2.Unmarshal(text, &head)
	// Between steps a document may have any shape, so a wrong type is no fault.
	_, mistyped := errors.AsType[*yamlv2.TypeError](err)
	if err != nil && !mistyped {
		return nil, yamldoc.SyntaxError(err)
	}
	if head == nil {
		return nil, nil
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		// Clipped, or the newline would overwrite the next document's first byte.
		text = append(slices.Clip(text), '\n')
	}
	return &Document{
		Text:        text,
		APIVersion:  head.APIVersion,
		Kind:        head.Kind,
		Namespace:   head.Metadata.Namespace,
		Name:        head.Metadata.Name,
		Labels:      head.Metadata.Labels,
		Annotations: head.Metadata.Annotations,
	}, nil
}
