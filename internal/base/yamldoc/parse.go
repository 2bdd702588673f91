package yamldoc

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// YAML is Text for a file that a YAML parser will read, and may be JSON.
func YAML(data []byte) ([]byte, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	if converted, isJSON := jsonAsYAML(text); isJSON {
		return converted, nil
	}
	return text, nil
}

// Parse returns the root node of each document in data that is not empty.
func Parse(data []byte) ([]*yaml.Node, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	text, err := YAML(data)
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	limits := limiter{anchors: map[*yaml.Node]extent{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, SyntaxError(err)
		}
		root := document.Content[0]
		if _, err := limits.measure(root, 1); err != nil {
			return nil, err
		}
		if err := checkKeys(root); err != nil {
			return nil, err
		}
		if !IsNull(root) {
			roots = append(roots, root)
		}
	}
}
