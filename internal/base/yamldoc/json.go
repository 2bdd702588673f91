package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
)

var jsonEscape = regexp.MustCompile(`\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|.)`)

// spellJSONAsYAML rewrites the few JSON spellings that the YAML parser refuses:
// tabs, the escapes \/ and surrogate pairs, and values with no --- between them.
// Other text is returned as it is.
func spellJSONAsYAML(text []byte) []byte {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return text
	}
	var docs [][]byte
	decoder := json.NewDecoder(bytes.NewReader(text))
	for start := int64(0); ; start = decoder.InputOffset() {
		if err := decoder.Decode(new(json.RawMessage)); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return text
		}
		doc := text[start:decoder.InputOffset()]
		if start > 0 {
			// The marker shares the brace's line, so that line numbers hold.
			brace := len(doc) - len(bytes.TrimLeft(doc, " \t\n"))
			doc = slices.Concat(bytes.Repeat([]byte("\n"), max(1, bytes.Count(doc[:brace], []byte("\n")))), []byte("--- "), doc[brace:])
		}
		docs = append(docs, doc)
	}
	text = bytes.ReplaceAll(bytes.Join(docs, nil), []byte("\t"), []byte(" "))
	return jsonEscape.ReplaceAllFunc(text, func(escape []byte) []byte {
		if len(escape) == len(`\ud83d\ude00`) {
			high, _ := strconv.ParseUint(string(escape[2:6]), 16, 16)
			low, _ := strconv.ParseUint(string(escape[8:]), 16, 16)
			return fmt.Appendf(nil, `\U%08X`, utf16.DecodeRune(rune(high), rune(low)))
		}
		if string(escape) == `\/` {
			return escape[1:]
		}
		return escape
	})
}

// JSON returns a node from Parse as kubectl would send it: scalars follow YAML 1.1.
func JSON(node *yaml.Node) ([]byte, error) { return appendJSON(nil, node) }

func appendJSON(out []byte, node *yaml.Node) (_ []byte, err error) {
	separate := func() {
		if last := out[len(out)-1]; last != '{' && last != '[' {
			out = append(out, ',')
		}
	}
	switch node = Resolve(node); node.Kind {
	case yaml.MappingNode:
		out = append(out, '{')
		for _, field := range Fields(node) {
			separate()
			if out, err = appendJSON(append(appendString(out, field.Name), ':'), field.Value); err != nil {
				return nil, err
			}
		}
		return append(out, '}'), nil
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range node.Content {
			separate()
			if out, err = appendJSON(out, item); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	}
	return appendScalar(out, node)
}

func appendScalar(out []byte, node *yaml.Node) ([]byte, error) {
	switch TypeOf(node) {
	case Null:
		return append(out, "null"...), nil
	case Boolean:
		return strconv.AppendBool(out, booleans[node.Value]), nil
	case String:
		return appendString(out, node.Value), nil
	}
	var whole int64
	if TypeOf(node) == Integer && node.Decode(&whole) == nil {
		return strconv.AppendInt(out, whole, 10), nil
	}
	var number float64
	if err := node.Decode(&number); err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil, &Error{Line: node.Line, Message: "JSON cannot hold this number; quote it to make it a string"}
	}
	text, err := json.Marshal(number)
	return append(out, text...), err
}

func appendString(out []byte, s string) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false) // people read this too
	_ = encoder.Encode(s)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
