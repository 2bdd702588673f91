package apiserver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/crdgen/celrule"
	"berth.dev/berth/internal/crdgen/openapi"
)

// Bounds has the words with which a rule's author limits a size.
type Bounds struct{ List, Map, String string }

// These are the words of buf.validate, and those of markers.
var (
	RuleBounds   = Bounds{List: "repeated.max_items", Map: "map.max_pairs", String: "string.max_len"}
	MarkerBounds = Bounds{List: "MaxItems", Map: "MaxProperties", String: "MaxLength"}
)

func (b Bounds) of(s *openapi.Schema) string {
	switch {
	case s.Items != nil:
		return b.List
	case s.Element() != nil:
		return b.Map
	default:
		return b.String
	}
}

// advice names the bounds that would make a variant cheaper: those of the
// collections around the rule, and of the collections and strings that it reads.
func advice(c *candidate, variant celrule.Variant) string {
	var read []placed
	visit(viewOf(c.Schema, variant), nesting{path: c.path}, func(s *openapi.Schema, n nesting) {
		lastStep := strings.TrimRight(n.path[strings.LastIndex(n.path, ".")+1:], "[*]")
		isRead := !strings.Contains(strings.TrimPrefix(n.path, c.path), ".") || mentions(variant, lastStep)
		isFreeText := s.Type == openapi.String && s.Enum == nil
		if isRead && (isFreeText || s.Element() != nil) {
			read = append(read, placed{s, n.path})
		}
	})
	// The collections come first, since they matter most.
	slices.SortFunc(read, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.path, b.path))
	})
	var missing, present []string
	for _, sized := range slices.Concat(c.collections, read) {
		bound := fmt.Sprintf("%s on %s", c.Bounds.of(sized.Schema), sized.path)
		if limitOf(sized.Schema) == nil {
			missing = append(missing, bound)
		} else {
			present = append(present, bound)
		}
	}
	const mostNamed = 4
	switch {
	case missing != nil:
		return "add " + strings.Join(missing[:min(len(missing), mostNamed)], ", ")
	case present != nil:
		return "lower " + strings.Join(present[:min(len(present), mostNamed)], " or ")
	default:
		return "make it or the CRD's other rules simpler"
	}
}
