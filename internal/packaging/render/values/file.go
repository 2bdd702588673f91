// Package values is the files of values that a step receives, with where each came from.
//
//   - file.go has the File.
//   - part.go cuts out the keys that a package routes to one step.
//   - setting.go lists what files set, and what overrides what.
//   - schema/ checks them against a valuesSchema.
package values

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/yamldoc"
)

// File is one file of values, as UTF-8 text.
type File struct {
	// Name says where the file came from, as messages and `berth explain` show it.
	Name string
	Text []byte
	// Secret marks text that must be masked.
	Secret bool
	// Generated marks text that nobody wrote, whose line numbers mean nothing.
	Generated bool
	// Assignment is the KEY=VALUE of a --set flag that Text spells as YAML.
	// Helm needs it to change one item of a list that an earlier file gave.
	Assignment string
	// Integers gives a chart whole numbers as such, as --set does.
	Integers bool
	// Syntax says how the value of the Assignment is read.
	Syntax Syntax
}

// Syntax tells Helm's flags for a single value apart.
type Syntax string

// These are --set, --set-string and --set-json.
const (
	Typed  Syntax = ""
	String Syntax = "string"
	JSON   Syntax = "json"
)

// Checked returns the file with clean text, or says why it is no values file.
func (f File) Checked() (File, error) {
	text, err := yamldoc.YAML(f.Text)
	if err != nil {
		return f, yamldoc.In(f.Name, err)
	}
	f.Text = text
	_, err = f.Parse()
	return f, err
}

// Parse returns the file's documents, each of which is a map.
func (f File) Parse() ([]*yaml.Node, error) {
	roots, err := yamldoc.Parse(f.Text)
	if err != nil {
		return nil, yamldoc.In(f.Name, err)
	}
	for _, root := range roots {
		if kind := yamldoc.TypeOf(root); kind != yamldoc.Object {
			return nil, fmt.Errorf("%s: values must be a map of keys, and this is of type %s; write `key: value`", f.Position(root), kind)
		}
	}
	return roots, nil
}

// Position returns the file's name with a node's line.
func (f File) Position(node *yaml.Node) string {
	if f.line(node) == 0 {
		return f.Name
	}
	return fmt.Sprintf("%s:%d", f.Name, node.Line)
}

func (f File) line(node *yaml.Node) int {
	if f.Generated {
		return 0
	}
	return node.Line
}
