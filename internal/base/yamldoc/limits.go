package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on one file of YAML or JSON.
const (
	MaxSize  = 128 << 20
	MaxDepth = 200
	// MaxAliasNodes is how many nodes the aliases of one file may add to it.
	MaxAliasNodes = 1_000_000
)

// ErrTooLarge is the error of a file past MaxSize.
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB; split it", MaxSize>>20)

var anchor = regexp.MustCompile(`&[\w-]+\s`)

// CheckLimits is for YAML that another parser will read. It refuses text that
// is past the limits, leaves other faults to that parser, and costs little for
// text that has neither anchors nor deep brackets.
func CheckLimits(data []byte) *Error {
	mayHaveAliases := bytes.IndexByte(data, '*') >= 0 && anchor.Match(data)
	if !mayHaveAliases && !hasDeepBrackets(data) {
		return nil
	}
	_, err := Parse(data)
	if fault, ok := errors.AsType[*Error](err); ok && isPastLimit(fault) {
		return fault
	}
	return nil
}

// isPastLimit knows this package's limits, and the YAML parser's own on depth.
func isPastLimit(fault *Error) bool {
	return strings.Contains(fault.Message, "the limit") || strings.Contains(fault.Message, "max depth")
}

// hasDeepBrackets also counts the brackets in strings, so it can only rule depth out.
func hasDeepBrackets(data []byte) bool {
	depth := 0
	for _, character := range data {
		switch character {
		case '[', '{':
			depth++
			if depth > MaxDepth {
				return true
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}

// extent is the size of a node once its aliases are expanded.
type extent struct{ nodes, depth, bytes int }

// limiter holds the documents of one file to the limits, without expanding an alias.
type limiter struct {
	// anchors has the extent of each anchored node that has been read to its end.
	anchors map[*yaml.Node]extent
	// aliased is what the file's aliases have added so far.
	aliased extent
}

// measure returns the extent of a node that stands at a depth.
func (l *limiter) measure(node *yaml.Node, depth int) (extent, error) {
	size, err := l.ownExtent(node)
	if err != nil {
		return size, err
	}
	if depth+size.depth-1 > MaxDepth {
		return size, &Error{Line: node.Line, Message: fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth)}
	}
	for _, child := range node.Content {
		inner, err := l.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size.nodes += inner.nodes
		size.bytes += inner.bytes
		size.depth = max(size.depth, inner.depth+1)
	}
	if node.Anchor != "" {
		l.anchors[node] = size
	}
	return size, nil
}

// ownExtent leaves out a node's children. An alias counts as all that it stands for.
func (l *limiter) ownExtent(node *yaml.Node) (extent, error) {
	if node.Kind != yaml.AliasNode {
		return extent{nodes: 1, depth: 1, bytes: len(node.Value)}, nil
	}
	size, complete := l.anchors[node.Alias]
	if !complete {
		return size, &Error{Line: node.Line, Message: "an alias refers to the node that contains it"}
	}
	l.aliased.nodes += size.nodes
	l.aliased.bytes += size.bytes
	if l.aliased.nodes > MaxAliasNodes || l.aliased.bytes > MaxSize {
		message := fmt.Sprintf("aliases expand past the limit of %d nodes or %d MiB", MaxAliasNodes, MaxSize>>20)
		return size, &Error{Line: node.Line, Message: message}
	}
	return size, nil
}
