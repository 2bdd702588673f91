package objects

import (
	"encoding/json"
	"regexp"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// asJSON converts a node as kubectl would, by YAML 1.1, where a bare `on` is true.
func asJSON(node *yaml.Node) ([]byte, error) {
	if isSurelyText(node) {
		return json.Marshal(node.Value)
	}
	source, err := yaml.Marshal(node)
	if err != nil {
		return nil, err
	}
	return kubeyaml.YAMLToJSON(source)
}

// keyAsJSON returns the key that kubectl would send.
func keyAsJSON(key *yaml.Node) string {
	converted, err := asJSON(key)
	if err != nil || converted[0] == '"' {
		return key.Value
	}
	return string(converted)
}

var oldBoolean = regexp.MustCompile(`^(?i:y|n|yes|no|on|off)$`)

// isSurelyText spares most keys and values a trip through two YAML libraries.
func isSurelyText(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!str" && (node.Style != 0 || !oldBoolean.MatchString(node.Value))
}
