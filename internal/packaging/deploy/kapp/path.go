package kapp

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Path leads to fields of an object. A step may stand for several keys or indexes.
type Path []Step

// Step is a map's key, a list's index, or a pattern for either.
type Step struct {
	key     string
	index   *int
	every   bool
	pattern *regexp.Regexp
}

// NewPath reads keys between dots, where * is every index of a list and + every key of a map.
func NewPath(dotted string) Path {
	var path Path
	for key := range strings.SplitSeq(dotted, ".") {
		step := Step{key: key, every: key == "*"}
		if key == "+" {
			step.pattern = regexp.MustCompile("")
		}
		path = append(path, step)
	}
	return path
}

// UnmarshalJSON reads kapp's spelling: a key, {index: N}, {allIndexes: true} or {regex: PATTERN}.
func (s *Step) UnmarshalJSON(data []byte) (err error) {
	if json.Unmarshal(data, &s.key) == nil {
		return nil
	}
	var form struct {
		Index      *int    `json:"index"`
		AllIndexes bool    `json:"allIndexes"`
		Regex      *string `json:"regex"`
	}
	err = json.Unmarshal(data, &form)
	hasField := form.Index != nil || form.AllIndexes || form.Regex != nil
	if err != nil || !hasField {
		return errors.New("a step of a path must be a key, {index: N}, {allIndexes: true} or {regex: PATTERN}")
	}
	s.index = form.Index
	s.every = form.AllIndexes
	if form.Regex != nil {
		s.pattern, err = regexp.Compile(*form.Regex)
	}
	return err
}

// Expand returns the single fields that the path stands for in root. Plain keys need not be there.
func (p Path) Expand(root any) []Path {
	if len(p) == 0 {
		return []Path{nil}
	}
	var paths []Path
	for _, step := range p[0].choices(root) {
		child, _ := step.in(root)
		for _, rest := range p[1:].Expand(child) {
			paths = append(paths, append(Path{step}, rest...))
		}
	}
	return paths
}

// choices returns the single keys or indexes that a step stands for in node.
func (s Step) choices(node any) (steps []Step) {
	switch {
	case s.every:
		list, _ := node.([]any)
		for i := range list {
			steps = append(steps, Step{index: &i})
		}
	case s.pattern != nil:
		fields, _ := node.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if s.pattern.MatchString(key) {
				steps = append(steps, Step{key: key})
			}
		}
	default:
		steps = []Step{s}
	}
	return steps
}

// in returns what a single key or index leads to in node.
func (s Step) in(node any) (child any, found bool) {
	if s.index == nil {
		fields, _ := node.(map[string]any)
		child, found = fields[s.key]
		return child, found
	}
	list, _ := node.([]any)
	if *s.index >= 0 && *s.index < len(list) {
		return list[*s.index], true
	}
	return nil, false
}

// child returns the path of a key in the map at p.
func (p Path) child(key string) Path { return append(slices.Clip(p), Step{key: key}) }

// Get returns the value at a path from Expand. A null is no value.
func (p Path) Get(node any) (value any, found bool) {
	for _, step := range p {
		node, _ = step.in(node)
	}
	return node, node != nil
}

// Set stores a value at a path from Expand. It makes missing maps, but never a list's item.
func (p Path) Set(node, value any) bool {
	if len(p) == 0 {
		return false
	}
	child, found := p[0].in(node)
	fields, isMap := node.(map[string]any)
	missingItem := p[0].index != nil && !found
	notAMap := p[0].index == nil && !isMap
	if missingItem || notAMap {
		return false
	}
	if len(p) > 1 {
		if child == nil {
			child = map[string]any{}
		}
		if !p[1:].Set(child, value) {
			return false
		}
		value = child
	}
	if p[0].index != nil {
		node.([]any)[*p[0].index] = value
	} else {
		fields[p[0].key] = value
	}
	return true
}

// Remove deletes the key at a path from Expand.
func (p Path) Remove(root any) {
	if len(p) > 0 && p[len(p)-1].index == nil {
		parent, _ := p[:len(p)-1].Get(root)
		fields, _ := parent.(map[string]any)
		delete(fields, p[len(p)-1].key)
	}
}
