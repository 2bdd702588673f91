package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
)

const (
	jsonSpace = " \t\n"
	// longestImplicitKey is how far a YAML parser looks ahead for a key's colon.
	longestImplicitKey = 1024
)

// jsonAsYAML prints a stream of JSON values as YAML documents, and returns
// false for any other text.
//
// The YAML parsers refuse or misread parts of JSON, such as tabs, the escape
// \/, surrogate pairs and a line break before a colon. So encoding/json reads
// the tokens, and each is printed again on the line where it stood.
func jsonAsYAML(text []byte) ([]byte, bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var printer flowPrinter
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return append(printer.out, '\n'), printer.depth == 0 && start > 0
		}
		// A YAML file may well open with a quoted key or a number.
		_, isBracket := token.(json.Delim)
		if err != nil || (start == 0 && !isBracket) {
			return nil, false
		}
		end := decoder.InputOffset()
		printer.print(token, text[start:end], text[end:])
	}
}

// flowPrinter prints JSON tokens in YAML's flow style.
type flowPrinter struct {
	out   []byte
	depth int
}

// print takes a token, its source with the separators before it, and the text after it.
func (p *flowPrinter) print(token json.Token, source, after []byte) {
	literal := bytes.TrimLeft(source, jsonSpace+",:")
	p.separators(source[:len(source)-len(literal)])

	switch token {
	case json.Delim('{'), json.Delim('['):
		p.depth++
	case json.Delim('}'), json.Delim(']'):
		p.depth--
	}
	value, isString := token.(string)
	if !isString {
		p.out = append(p.out, literal...)
		return
	}
	// Every escape that Go writes means the same in YAML.
	quoted := strconv.Quote(value)
	if bytes.HasPrefix(bytes.TrimLeft(after, jsonSpace), []byte(":")) {
		p.key(quoted)
		return
	}
	p.out = append(p.out, quoted...)
}

// key prints a key together with its colon, which YAML wants on the same line.
func (p *flowPrinter) key(quoted string) {
	if len(quoted) >= longestImplicitKey {
		p.out = append(p.out, "? "...)
	}
	p.out = append(p.out, quoted...)
	p.out = append(p.out, ':')
}

// separators prints what stood between two tokens.
func (p *flowPrinter) separators(gap []byte) {
	startsNextDocument := p.depth == 0 && len(p.out) > 0
	if startsNextDocument {
		// The marker shares the value's line, so that line numbers hold.
		lines := max(1, bytes.Count(gap, []byte("\n")))
		p.out = append(p.out, bytes.Repeat([]byte("\n"), lines)...)
		p.out = append(p.out, "--- "...)
		return
	}
	for _, character := range gap {
		switch character {
		case ':':
			// It went out with its key.
		case '\t':
			p.out = append(p.out, ' ')
		default:
			p.out = append(p.out, character)
		}
	}
}
