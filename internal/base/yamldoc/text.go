// Package yamldoc reads the YAML and JSON that people write, however their
// editor saved it, and refuses documents that are built to exhaust memory.
package yamldoc

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var utf8Mark = []byte("\xef\xbb\xbf")

// Text returns data as UTF-8 with no byte-order marks and with LF line ends.
// Clean input is returned as it is, uncopied.
func Text(data []byte) ([]byte, error) {
	if utf16Encoding(data) != nil && len(data)%2 != 0 {
		return nil, errors.New("the text is UTF-16 but ends in half a character; save it again as UTF-8")
	}
	data = UTF8(data)
	if !utf8.Valid(data) {
		return nil, &Error{Line: firstInvalidLine(data), Message: "the text is not UTF-8; save it again as UTF-8"}
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if bytes.Contains(data, utf8Mark) {
		// Files joined with cat leave their marks at the start of a line.
		data = bytes.ReplaceAll(data, append([]byte("\n"), utf8Mark...), []byte("\n"))
	}
	return data, nil
}

// UTF8 decodes UTF-16 and drops a leading byte-order mark. It changes nothing
// else, which suits templates, whose bytes may go into a checksum.
func UTF8(data []byte) []byte {
	if from := utf16Encoding(data); from != nil {
		if decoded, err := from.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	return bytes.TrimPrefix(data, utf8Mark)
}

// utf16Encoding recognises UTF-16 by its mark, or else by a first character in ASCII.
func utf16Encoding(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

func firstInvalidLine(data []byte) int {
	number := 1
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return number
}
