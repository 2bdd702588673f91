package yamldoc

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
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
	// A message with no line leaves it at 0.
	line, _ := strconv.Atoi(match[1])
	reason := quotesInput.ReplaceAllString(match[2], "$1 (quote a value that starts with *, & or !)")
	if strings.HasPrefix(reason, "control characters") {
		reason += " (if the file is UTF-16 with no byte-order mark, save it again as UTF-8)"
	}
	return &Error{Line: line, Message: "not valid YAML: " + reason}
}
