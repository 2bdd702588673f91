package manifest

import (
	"bytes"
	"encoding/json"
)

// Format is a way to print objects, and the extension of their files.
type Format string

// The formats.
const (
	YAML Format = "yaml"
	JSON Format = "json"
)

// Print returns the stream as YAML documents, or as one JSON List.
func (s Stream) Print(format Format) ([]byte, error) {
	if format == YAML {
		return s.YAML(), nil
	}
	list := struct {
		APIVersion string            `json:"apiVersion"`
		Kind       string            `json:"kind"`
		Items      []json.RawMessage `json:"items"`
	}{"v1", "List", make([]json.RawMessage, len(s))}
	for i, doc := range s {
		var err error
		if list.Items[i], err = doc.JSON(); err != nil {
			return nil, err
		}
	}
	data, err := json.Marshal(list)
	if err != nil {
		return nil, err
	}
	return indent(data)
}

// Print returns the document alone.
func (d Document) Print(format Format) ([]byte, error) {
	if format == YAML {
		return d.Text, nil
	}
	data, err := d.JSON()
	if err != nil {
		return nil, err
	}
	return indent(data)
}

func indent(data []byte) ([]byte, error) {
	var out bytes.Buffer
	err := json.Indent(&out, data, "", "  ")
	return append(out.Bytes(), '\n'), err
}
