package openapi

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// OwnSize returns the bytes of JSON that s takes without its properties, items
// or map values.
func (s *Schema) OwnSize() int {
	own := *s
	own.Properties = nil
	own.Items = nil
	own.Additional = nil
	text, _ := json.Marshal(&own) // Every field of a Schema encodes.
	return len(text)
}

// Weight is about how many bytes of JSON the schema of one field takes.
type Weight struct {
	Path  string
	Bytes int
	parts []Weight
}

// Heaviest returns the n largest fields that are each a third of s or less, or
// cannot be split. Those are the ones worth trimming: "spec" is always largest.
func (s *Schema) Heaviest(n int) []Weight {
	whole := s.weigh("")
	var found []Weight
	for pending := whole.parts; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; next.Bytes > whole.Bytes/3 && len(next.parts) > 0 {
			pending = append(pending, next.parts...)
		} else {
			found = append(found, next)
		}
	}
	slices.SortFunc(found, func(a, b Weight) int { return cmp.Or(b.Bytes-a.Bytes, cmp.Compare(a.Path, b.Path)) })
	return found[:min(n, len(found))]
}

func (s *Schema) weigh(path string) Weight {
	weight := Weight{Path: path}
	if element := s.Element(); element != nil {
		weight = element.weigh(path)
	}
	weight.Bytes += s.OwnSize()
	for name, property := range s.Properties {
		part := property.weigh(strings.TrimPrefix(path+"."+name, "."))
		weight.Bytes += len(name) + part.Bytes
		weight.parts = append(weight.parts, part)
	}
	return weight
}
