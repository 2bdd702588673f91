package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Error is a fault at a line of a file. Its message quotes none of the file.
type Error struct {
	Line    int // 0 when unknown
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// In prefixes err with the file's name, and joins a line to it as NAME:LINE.
func In(name string, err error) error {
	if at, ok := errors.AsType[*Error](err); ok && at.Line > 0 {
		return fmt.Errorf("%s:%d: %s", name, at.Line, at.Message)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// YAML is Text for a file that a YAML parser will read, and may be JSON.
func YAML(data []byte) ([]byte, error) {
	text, err := Text(data)
	return spellJSONAsYAML(text), err
}

// Parse returns the root node of each document in data that is not empty.
func Parse(data []byte) ([]*yaml.Node, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	text, err := YAML(data)
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	bounds := bounds{anchors: map[*yaml.Node]extent{}}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, SyntaxError(err)
		}
		if _, err := bounds.measure(doc.Content[0], 1); err != nil {
			return nil, err
		}
		if err := checkKeys(doc.Content[0]); err != nil {
			return nil, err
		}
		if !IsNull(doc.Content[0]) {
			roots = append(roots, doc.Content[0])
		}
	}
}

var (
	syntaxMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	// These are the parser's only messages that repeat their input.
	quotesInput = regexp.MustCompile("(?s)(unknown anchor|anchor|cannot decode !!\\w+|invalid map key:) ['`m[].*")
)

// SyntaxError turns a YAML parser's error into an Error.
func SyntaxError(err error) *Error {
	match := syntaxMessage.FindStringSubmatch(err.Error())
	if match == nil {
		return &Error{Message: "not valid YAML"}
	}
	line, _ := strconv.Atoi(match[1])
	return &Error{Line: line, Message: "not valid YAML: " + quotesInput.ReplaceAllString(match[2], "$1 (quote a value that starts with *, & or !)")}
}
