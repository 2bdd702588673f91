package input

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/yamldoc"
)

// document is where an object was written.
type document struct {
	file string
	node *yaml.Node
	// content is the object as JSON.
	content []byte
}

func (d document) position() string { return d.at(d.node.Line) }

func (d document) at(line int) string { return fmt.Sprintf("%s:%d", d.file, line) }

// LocateInline returns FILE:LINE of the last inline value at a path in the object of an ID,
// such as "PackageInstall demo/shop". It returns "" if there is none.
func (s *Set) LocateInline(id string, path []string) string {
	found := s.documents[id]
	line := lastInline(found.node, path)
	if line == 0 {
		return ""
	}
	return found.at(line)
}

func lastInline(node *yaml.Node, path []string) (line int) {
	if node == nil {
		return 0
	}
	if value := yamldoc.Lookup(node, "inline"); value != nil {
		for i := 0; i < len(path) && value != nil; i++ {
			value = yamldoc.Lookup(value, path[i])
		}
		if value != nil {
			return value.Line
		}
	}
	for _, child := range node.Content {
		line = max(line, lastInline(child, path))
	}
	return line
}

// LocateData returns FILE:LINE of a line of one key of a Secret or ConfigMap, such as "Secret demo/values".
// It returns "" if that is not among the files.
func (s *Set) LocateData(id, key string, line int) string {
	found := s.documents[id]
	if found.node == nil {
		return ""
	}
	for _, field := range []string{"stringData", "data"} {
		value := yamldoc.Lookup(yamldoc.Lookup(found.node, field), key)
		if value == nil {
			continue
		}
		// Only a literal block has the lines of its text, and a Secret's data is in base64.
		if value.Style == yaml.LiteralStyle && (field == "stringData" || !strings.HasPrefix(id, "Secret ")) {
			return found.at(value.Line + line)
		}
		return found.at(value.Line)
	}
	return found.position()
}
