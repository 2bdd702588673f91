package apiserver

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"berth.dev/berth/internal/crdgen/openapi"
)

// nesting is what the schemas around a value mean for a rule on it.
type nesting struct {
	path string
	// collections are the lists and maps that the value is in.
	collections []placed
	// uncorrelated is the path of what keeps the server from finding the value's
	// earlier self, or "".
	uncorrelated string
}

// placed is a schema and its path.
type placed struct {
	*openapi.Schema
	path string
}

// visit calls found for s and for each schema below it.
func visit(s *openapi.Schema, n nesting, found func(*openapi.Schema, nesting)) {
	found(s, n)
	isUnkeyedList := s.Items != nil && s.ListType != "map"
	if n.uncorrelated == "" && isUnkeyedList {
		n.uncorrelated = n.path
	}
	if element := s.Element(); element != nil {
		inner := n
		inner.path += "[*]"
		inner.collections = append(slices.Clip(n.collections), placed{s, n.path})
		visit(element, inner, found)
	}
	for name, property := range s.Properties {
		inner := n
		inner.path = strings.TrimPrefix(n.path+"."+name, ".")
		visit(property, inner, found)
	}
}

// runs returns how often the server reckons that a rule may run on one object.
// Inside an unbounded collection, that is as often as the value fits in a request.
func (n nesting) runs(unbounded uint64) uint64 {
	product := uint64(1)
	for _, collection := range n.collections {
		limit := limitOf(collection.Schema)
		if limit == nil {
			return unbounded
		}
		product = times(product, uint64(*limit))
	}
	return product
}

// limitOf returns the most items, pairs or characters that s allows, or nil.
func limitOf(s *openapi.Schema) *int64 {
	switch {
	case s.Items != nil:
		return s.MaxItems
	case s.Element() != nil:
		return s.MaxProperties
	default:
		return s.MaxLength
	}
}

// times multiplies, and stops at the largest number.
func times(a, b uint64) uint64 {
	overflow, product := bits.Mul64(a, b)
	if overflow != 0 {
		return math.MaxUint64
	}
	return product
}
