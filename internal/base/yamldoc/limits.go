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
	if mayAlias := bytes.IndexByte(data, '*') >= 0 && anchor.Match(data); !mayAlias && !hasDeepBrackets(data) {
		return nil
	}
	_, err := Parse(data)
	if fault, ok := errors.AsType[*Error](err); ok && (strings.Contains(fault.Message, "the limit") || strings.Contains(fault.Message, "max depth")) {
		return fault
	}
	return nil
}

func hasDeepBrackets(data []byte) bool {
	depth := 0
	for _, c := range data {
		switch c {
		case '[', '{':
			if depth++; depth > MaxDepth {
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

type bounds struct {
	anchors map[*yaml.Node]extent
	aliased extent
}

func (b *bounds) measure(node *yaml.Node, depth int) (extent, error) {
	size := extent{nodes: 1, depth: 1, bytes: len(node.Value)}
	if node.Kind == yaml.AliasNode {
		var complete bool
		if size, complete = b.anchors[node.Alias]; !complete {
			return size, &Error{Line: node.Line, Message: "an alias refers to the node that contains it"}
		}
		b.aliased.nodes += size.nodes
		b.aliased.bytes += size.bytes
		if b.aliased.nodes > MaxAliasNodes || b.aliased.bytes > MaxSize {
			return size, &Error{Line: node.Line, Message: fmt.Sprintf("aliases expand past the limit of %d nodes or %d MiB", MaxAliasNodes, MaxSize>>20)}
		}
	}
	if depth+size.depth-1 > MaxDepth {
		return size, &Error{Line: node.Line, Message: fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth)}
	}
	for _, child := range node.Content {
		inner, err := b.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{size.nodes + inner.nodes, max(size.depth, inner.depth+1), size.bytes + inner.bytes}
	}
	if node.Anchor != "" {
		b.anchors[node] = size
	}
	return size, nil
}
