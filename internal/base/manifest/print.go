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

// jsonList is how kubectl prints several objects as JSON.
type jsonList struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Items      []json.RawMessage `json:"items"`
}

// Print returns the stream as YAML documents, or as one JSON List.
func (s Stream) Print(format Format) ([]byte, error) {
	if format == YAML {
		return s.YAML(), nil
	}
	list := jsonList{APIVersion: "v1", Kind: "List", Items: []json.RawMessage{}}
	for _, doc := range s {
		item, err := doc.JSON()
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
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
