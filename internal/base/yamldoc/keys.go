package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// checkKeys refuses the keys that Fields could not report, as the engines' parsers do.
func checkKeys(node *yaml.Node) error {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if isKey {
			if fault := keyFault(Resolve(child), Resolve(node.Content[i+1])); fault != "" {
				return &Error{Line: child.Line, Message: "not valid YAML: " + fault}
			}
		}
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}

func keyFault(key, value *yaml.Node) string {
	notMap := func(source *yaml.Node) bool { return TypeOf(source) != Object }
	switch {
	case key.Kind != yaml.ScalarNode:
		return "a map or a list cannot be a key; quote a value that starts with {{"
	case key.ShortTag() == "!!merge" && slices.ContainsFunc(mergeSources(value), notMap):
		return "<< takes a map or a list of maps, as in `<<: *anchor`"
	}
	return ""
}
