package yamldoc

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8 decodes data as its byte-order mark says, and drops the mark. It changes
// nothing else, which suits templates, whose bytes may go into a checksum.
func UTF8(data []byte) []byte {
	// Neither the UTF-16 decoders nor Nop can fail on a whole input.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// Text is UTF8 for a file that is read line by line: its lines end in LF.
func Text(data []byte) ([]byte, error) {
	text := UTF8(data)
	if !utf8.Valid(text) {
		return nil, &Error{Line: firstInvalidLine(text), Message: "the text is not UTF-8; save it again as UTF-8"}
	}
	text = replace(text, "\r\n", "\n")
	text = replace(text, "\r", "\n")
	// YAML allows a mark before each document, which is where cat leaves them.
	return replace(text, "\n\ufeff", "\n"), nil
}

// replace is bytes.ReplaceAll, but does not copy a text that it leaves alone.
func replace(text []byte, from, to string) []byte {
	if !bytes.Contains(text, []byte(from)) {
		return text
	}
	return bytes.ReplaceAll(text, []byte(from), []byte(to))
}

func firstInvalidLine(text []byte) int {
	number := 1
	for line := range bytes.Lines(text) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return number
}
