package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/render/values"
)

type fault struct {
	path     values.Path
	expected string
	advisory bool
}

// faults words each error from the schema alone. The validator's own messages quote the value.
func (s *Schema) faults(err *jsonschema.ValidationError) (faults []fault) {
	path := values.Path(err.InstanceLocation)
	node := s.nodeAt(err.SchemaURL)
	switch cause := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, inner := range err.Causes {
			faults = append(faults, s.faults(inner)...)
		}
	case *kind.AdditionalProperties:
		properties, _ := node["properties"].(map[string]any)
		for _, key := range cause.Properties {
			hint := suggest.Hint(key, slices.Collect(maps.Keys(properties)))
			faults = append(faults, fault{path.Child(key), "unknown key" + hint, node[advisoryMark] == true})
		}
	case *kind.Required:
		for _, key := range cause.Missing {
			faults = append(faults, fault{path: path.Child(key), expected: "is required"})
		}
	case *kind.Type:
		return []fault{{path: path, expected: fmt.Sprintf("expected %s, got %s", strings.Join(cause.Want, " or "), cause.Got)}}
	default:
		return []fault{{path: path, expected: ruleOf(node, cause.KeywordPath())}}
	}
	return faults
}

// ruleOf quotes the rule that a value breaks, if it is short enough to help.
func ruleOf(node map[string]any, keywords []string) string {
	const longest = 300
	keyword := "not"
	if len(keywords) > 0 {
		keyword = keywords[0]
	}
	expected := "breaks the rule "
	if name, ok := node["type"].(string); ok {
		expected = "expected " + name + " that meets the rule "
	}
	if rule, err := json.Marshal(node[keyword]); err == nil && node[keyword] != nil && len(rule) <= longest {
		return fmt.Sprintf("%s%s: %s", expected, keyword, rule)
	}
	return expected + keyword
}

func (s *Schema) nodeAt(schemaURL string) map[string]any {
	_, pointer, _ := strings.Cut(schemaURL, "#")
	at := s.root
	for _, token := range strings.Split(pointer, "/")[1:] {
		token, _ = url.PathUnescape(token)
		switch node := at.(type) {
		case map[string]any:
			at = node[strings.NewReplacer("~1", "/", "~0", "~").Replace(token)]
		case []any:
			if index, err := strconv.Atoi(token); err == nil && index < len(node) {
				at = node[index]
			}
		}
	}
	node, _ := at.(map[string]any)
	return node
}
