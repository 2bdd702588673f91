package values

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/yamldoc"
)

// Under returns the contents of a top-level key. A missing key gives an empty file.
func (f File) Under(key string) (File, error) {
	return f.part(func(fields []yamldoc.Field) ([]yamldoc.Field, error) {
		at := slices.IndexFunc(fields, func(field yamldoc.Field) bool { return isKey(field, key) })
		if at < 0 {
			return nil, nil
		}
		value := fields[at].Value
		if kind := yamldoc.TypeOf(value); kind != yamldoc.Object && kind != yamldoc.Null {
			return nil, fmt.Errorf("%s: key %q is not a map but of type %s; the package sends its contents to a step, so it must hold keys", f.Position(fields[at].Key), key, kind)
		}
		return yamldoc.Fields(value), nil
	})
}

// Without returns the file less some top-level keys.
func (f File) Without(keys []string) (File, error) {
	return f.part(func(fields []yamldoc.Field) ([]yamldoc.Field, error) {
		return slices.DeleteFunc(fields, func(field yamldoc.Field) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return isKey(field, key) })
		}), nil
	})
}

// Keys returns the top-level keys of all the file's documents.
func (f File) Keys() ([]yamldoc.Field, error) {
	roots, err := f.Parse()
	var fields []yamldoc.Field
	for _, root := range roots {
		fields = append(fields, yamldoc.Fields(root)...)
	}
	return fields, err
}

func isKey(field yamldoc.Field, key string) bool { return field.Key.Value == key }

// part returns the file with the chosen top-level fields of each document.
func (f File) part(choose func([]yamldoc.Field) ([]yamldoc.Field, error)) (File, error) {
	roots, err := f.Parse()
	if err != nil {
		return File{}, err
	}
	p := printer{line: 1}
	for _, root := range roots {
		fields, err := choose(yamldoc.Fields(root))
		if err != nil {
			return File{}, err
		}
		p.document(fields)
	}
	f.Text = p.out.Bytes()
	// The assignment spells the whole file, and no longer this part of it.
	f.Assignment = ""
	return f, nil
}

// printer writes each key and item on the line that it came from, so that an
// engine's error points into the user's file. The YAML library's encoder cannot,
// and it leaves aliases dangling when their anchor is not in the chosen part.
type printer struct {
	out  bytes.Buffer
	line int
}

func (p *printer) document(fields []yamldoc.Field) {
	if len(fields) == 0 {
		return
	}
	if p.out.Len() > 0 {
		p.out.WriteString("--- ")
	}
	p.fields(fields)
	p.out.WriteByte('\n')
	p.line++
}

func (p *printer) advanceTo(node *yaml.Node) {
	for ; p.line < node.Line; p.line++ {
		p.out.WriteString("\n ")
	}
}

func (p *printer) fields(fields []yamldoc.Field) {
	p.out.WriteByte('{')
	for i, field := range fields {
		if i > 0 {
			p.out.WriteString(", ")
		}
		p.advanceTo(field.Key)
		p.node(field.Key)
		p.out.WriteString(": ")
		p.node(field.Value)
	}
	p.out.WriteByte('}')
}

func (p *printer) node(node *yaml.Node) {
	node = yamldoc.Resolve(node)
	switch yamldoc.TypeOf(node) {
	case yamldoc.Object:
		p.fields(yamldoc.Fields(node))
	case yamldoc.Array:
		p.out.WriteByte('[')
		for i, item := range node.Content {
			if i > 0 {
				p.out.WriteString(", ")
			}
			p.advanceTo(item)
			p.node(item)
		}
		p.out.WriteByte(']')
	case yamldoc.Null:
		p.out.WriteString("null")
	case yamldoc.String:
		p.out.WriteString(spellString(node))
	default:
		p.out.WriteString(node.Value)
	}
}

// spellString keeps a plain word plain, because engines differ on what 1e3 or a date is.
func spellString(node *yaml.Node) string {
	if node.Style == 0 && plainWord.MatchString(node.Value) {
		return node.Value
	}
	return strconv.QuoteToASCII(node.Value)
}

var plainWord = regexp.MustCompile(`^\w[\w./+-]*$`)
