package objects

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parse returns the documents that are not empty, with aliases spelt out, so
// that removing a field cannot take an anchor away from another.
func parse(input Input) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(asYAML(input.Data))); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err == nil {
			// A full decode refuses repeated keys, cycles and alias bombs.
			err = document.Decode(new(any))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s", input.Name, quotedValue.ReplaceAllString(err.Error(), "a value"))
		}
		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			documents = append(documents, expand(&document))
		}
	}
}

var (
	// quotedValue is where the YAML library's errors repeat the input.
	quotedValue = regexp.MustCompile("(?s)`.*`")
	// jsonEscape is an escape in a JSON string; a surrogate pair counts as one.
	jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\.`)
)

// asYAML rewrites the JSON that the YAML parser refuses: surrogate pairs, `\/`,
// and several documents with nothing between them. Each stays on its line.
func asYAML(data []byte) []byte {
	var stream []byte
	decoder, start := json.NewDecoder(bytes.NewReader(data)), 0
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return jsonEscape.ReplaceAllFunc(stream, unescapeForYAML)
		} else if err != nil {
			return data
		}
		end := int(decoder.InputOffset())
		gap := data[start : end-len(value)]
		if start > 0 {
			gap = slices.Concat(bytes.Repeat([]byte("\n"), max(1, bytes.Count(gap, []byte("\n")))), []byte("--- "))
		}
		stream, start = append(append(stream, gap...), value...), end
	}
}

func unescapeForYAML(escape []byte) []byte {
	var character string
	if len(escape) == 2 && escape[1] != '/' || json.Unmarshal(slices.Concat([]byte(`"`), escape, []byte(`"`)), &character) != nil {
		return escape
	}
	return []byte(character)
}

// expand copies a tree without its aliases and merge keys, and in block style:
// kubectl takes a stream that starts with a brace for JSON.
func expand(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return expand(node.Alias)
	}
	copied := *node
	copied.Anchor, copied.Content, copied.Style = "", nil, node.Style&^yaml.FlowStyle
	if node.Style&yaml.FlowStyle != 0 {
		copied.LineComment = "" // It has no line to end once the node is a block.
	}
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		copied.Style = blockStyle(node.Value)
	}
	for _, inner := range node.Content {
		copied.Content = append(copied.Content, expand(inner))
	}
	if copied.Kind == yaml.MappingNode {
		resolveMerges(&copied)
	}
	return &copied
}

// blockStyle avoids the blocks that the YAML library misprints: folded ones,
// and those that start with white space.
func blockStyle(value string) yaml.Style {
	if strings.TrimLeft(value, " \t\n") != value {
		return yaml.DoubleQuotedStyle
	}
	return yaml.LiteralStyle
}

func resolveMerges(mapping *yaml.Node) {
	var sources []*yaml.Node
	keep(mapping, func(key, value *yaml.Node) bool {
		switch {
		case key.ShortTag() != "!!merge":
			return true
		case value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		default:
			sources = append(sources, value)
		}
		return false
	})
	for _, source := range sources {
		for pair := range slices.Chunk(source.Content, 2) {
			if source.Kind == yaml.MappingNode && child(mapping, pair[0].Value) == nil {
				mapping.Content = append(mapping.Content, pair...)
			}
		}
	}
}

// keep visits a mapping's entries in order, and removes those that visit refuses.
func keep(mapping *yaml.Node, visit func(key, value *yaml.Node) bool) {
	var kept []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if visit(pair[0], pair[1]) {
			kept = append(kept, pair...)
		}
	}
	mapping.Content = kept
}

// child returns the value of a key, or nil. The node may be nil, or no mapping.
func child(node *yaml.Node, key string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

func text(node *yaml.Node, key string) string {
	if value := child(node, key); value != nil && !isNull(value) {
		return value.Value
	}
	return ""
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
