package kbld

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/manifest"
)

// rewrite is the work on one object.
type rewrite struct {
	config config
	images []image
	result manifest.Document
	err    error
}

func rewriteObject(c config, doc manifest.Document) rewrite {
	r := rewrite{config: c}
	object, err := doc.Unstructured()
	if err != nil {
		return rewrite{err: err}
	}
	r.visit(c.rules, make([]pathElement, 0, 32), object.Object)
	if r.err != nil {
		return rewrite{err: fmt.Errorf("%s: %w", doc.ID(), r.err)}
	}
	if slices.ContainsFunc(r.images, func(found image) bool { return found.state == pinned }) {
		text, err := annotation(r.images)
		if err == nil {
			err = manifest.SetMetadata(object, "annotations", Annotation, text)
		}
		if err != nil {
			return rewrite{err: err}
		}
	}
	r.result, r.err = manifest.FromUnstructured(object)
	return r
}

// visit returns a node of a parsed document with its images replaced.
func (r *rewrite) visit(rules []searchRule, path []pathElement, node any) any {
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			node[key] = r.visit(rules, append(path, pathElement{key: key}), node[key])
		}
	case []any:
		for i, item := range node {
			node[i] = r.visit(rules, append(path, pathElement{isIndex: true, index: i}), item)
		}
	case string:
		if at := slices.IndexFunc(rules, func(rule searchRule) bool { return rule.matches(path, node) }); at >= 0 {
			return r.update(rules[at], path, node)
		}
	}
	return node
}

func (r *rewrite) update(rule searchRule, path []pathElement, value string) string {
	var err error
	switch strategy := rule.UpdateStrategy; {
	case strategy.None != nil:
	case strategy.JSON != nil:
		value, err = r.updateJSON(strategy.JSON.SearchRules, value)
	case strategy.YAML != nil:
		value, err = r.updateYAML(strategy.YAML.SearchRules, value)
	default:
		found := r.config.resolve(value)
		r.images = append(r.images, found)
		value = found.URL
	}
	if err != nil && len(path) > 0 {
		// The parser's message could quote the value.
		r.err = fmt.Errorf("a search rule reads %q as JSON or YAML, and it is not", path[len(path)-1].key)
	}
	return value
}

func (r *rewrite) updateJSON(rules []searchRule, text string) (string, error) {
	var parsed any
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		return "", err
	}
	updated, err := json.Marshal(r.visit(rules, nil, parsed))
	return string(updated), err
}

func (r *rewrite) updateYAML(rules []searchRule, text string) (string, error) {
	docs, err := manifest.Parse([]byte(text))
	if err != nil {
		return "", err
	}
	for i, doc := range docs {
		data, err := doc.JSON()
		var updated string
		if err == nil {
			updated, err = r.updateJSON(rules, string(data))
		}
		if err == nil {
			docs[i].Text, err = yaml.JSONToYAML([]byte(updated))
		}
		if err != nil {
			return "", err
		}
	}
	return string(docs.YAML()), nil
}
