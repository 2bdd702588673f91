package yamldoc

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// JSON returns a node from Parse as kubectl would send it: scalars follow YAML 1.1.
func JSON(node *yaml.Node) ([]byte, error) { return appendJSON(nil, node) }

func appendJSON(out []byte, node *yaml.Node) ([]byte, error) {
	node = Resolve(node)
	switch TypeOf(node) {
	case Object:
		return appendObject(out, node)
	case Array:
		return appendArray(out, node)
	case Null:
		return append(out, "null"...), nil
	case Boolean:
		return strconv.AppendBool(out, booleans[node.Value]), nil
	case String:
		return appendString(out, node.Value), nil
	default:
		return appendNumber(out, node)
	}
}

func appendObject(out []byte, node *yaml.Node) ([]byte, error) {
	out = append(out, '{')
	for i, field := range Fields(node) {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendString(out, field.Name)
		out = append(out, ':')
		var err error
		out, err = appendJSON(out, field.Value)
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func appendArray(out []byte, node *yaml.Node) ([]byte, error) {
	out = append(out, '[')
	for i, item := range node.Content {
		if i > 0 {
			out = append(out, ',')
		}
		var err error
		out, err = appendJSON(out, item)
		if err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

// appendNumber keeps every digit of an integer that fits in 64 bits.
func appendNumber(out []byte, node *yaml.Node) ([]byte, error) {
	if TypeOf(node) == Integer {
		var signed int64
		if node.Decode(&signed) == nil {
			return strconv.AppendInt(out, signed, 10), nil
		}
		var unsigned uint64
		if node.Decode(&unsigned) == nil {
			return strconv.AppendUint(out, unsigned, 10), nil
		}
	}
	var number float64
	err := node.Decode(&number)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil, &Error{Line: node.Line, Message: "JSON cannot hold this number; quote it to make it a string"}
	}
	text, err := json.Marshal(number)
	return append(out, text...), err
}

func appendString(out []byte, value string) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	// People read this too, so < and & stay as they are.
	encoder.SetEscapeHTML(false)
	// A string always encodes, and a buffer takes every write.
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
