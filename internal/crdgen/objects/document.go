package objects

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/yamldoc"
)

// parse returns the documents with their aliases spelt out, so that removing a
// field cannot take an anchor away from another.
func parse(data []byte) ([]*yaml.Node, error) {
	documents, err := yamldoc.Parse(data)
	if err != nil {
		return nil, err
	}
	for i, document := range documents {
		if err := checkRepeatedKeys(document); err != nil {
			return nil, err
		}
		documents[i] = expand(document)
	}
	return documents, nil
}

// checkRepeatedKeys refuses what kubectl refuses by default.
func checkRepeatedKeys(node *yaml.Node) error {
	lines := map[string]int{}
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; isKey {
			name := keyAsJSON(yamldoc.Resolve(child))
			if line, repeated := lines[name]; repeated {
				return &yamldoc.Error{Line: child.Line, Message: fmt.Sprintf("the key %q is already defined at line %d; remove one", name, line)}
			}
			lines[name] = child.Line
		}
		if err := checkRepeatedKeys(child); err != nil {
			return err
		}
	}
	return nil
}

// keyAsJSON returns the key that kubectl would send: a bare `on` is "true".
func keyAsJSON(key *yaml.Node) string {
	if yamldoc.TypeOf(key) == yamldoc.String {
		return key.Value
	}
	converted, err := yamldoc.JSON(key)
	if err != nil {
		return key.Value
	}
	return string(converted)
}

// expand copies a tree without its aliases and merge keys, and in block style:
// kubectl takes a stream that starts with a brace for JSON.
func expand(node *yaml.Node) *yaml.Node {
	node = yamldoc.Resolve(node)
	copied := *node
	copied.Anchor = ""
	copied.Content = nil
	if node.Style&yaml.FlowStyle != 0 {
		copied.Style &^= yaml.FlowStyle
		copied.LineComment = "" // It has no line to end once the node is a block.
	}
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		copied.Style = blockStyle(node.Value)
	}
	if node.Kind == yaml.MappingNode {
		for _, field := range yamldoc.Fields(node) {
			copied.Content = append(copied.Content, expand(field.Key), expand(field.Value))
		}
		return &copied
	}
	for _, item := range node.Content {
		copied.Content = append(copied.Content, expand(item))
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
