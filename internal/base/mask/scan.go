package mask

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/yamldoc"
)

// contents is what a set of secret files holds.
type contents struct {
	scalars []string
	keys    []string
	lines   map[string]bool
}

// scanner collects contents as sets.
type scanner struct {
	scalars, keys, lines map[string]bool
}

func scan(secrets [][]byte) contents {
	s := scanner{
		scalars: map[string]bool{},
		keys:    map[string]bool{},
		lines:   map[string]bool{},
	}
	for _, secret := range secrets {
		s.file(secret)
	}
	delete(s.scalars, "")
	delete(s.lines, "")
	return contents{
		scalars: slices.Collect(maps.Keys(s.scalars)),
		keys:    slices.Collect(maps.Keys(s.keys)),
		lines:   s.lines,
	}
}

var (
	// These find values in files that are templates, or are not valid YAML.
	afterKey      = regexp.MustCompile(`^[\w."' -]*[:=-]\s*(.*)$`)
	stringLiteral = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
)

// file records a secret whole, then its values if it is YAML, or else its lines.
func (s scanner) file(data []byte) {
	s.scalars[base64.StdEncoding.EncodeToString(data)] = true
	if text, err := yamldoc.Text(data); err == nil {
		data = text
	}
	s.scalars[strings.TrimSpace(string(data))] = true
	roots, err := yamldoc.Parse(data)
	structured := err == nil
	for _, root := range roots {
		s.node(root)
		structured = structured && root.Kind != yaml.ScalarNode
	}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		s.lines[line] = true
		if !structured {
			s.spellings(line)
			s.spellings(strings.Trim(afterKey.ReplaceAllString(line, "$1"), `"',[]{}`))
		}
		if !structured || strings.Contains(line, "#@") {
			s.literals(line)
		}
	}
}

// literals records the quoted strings of a line of code, except the names of ytt's modules.
func (s scanner) literals(line string) {
	if strings.Contains(line, "load(") {
		return
	}
	for _, literal := range stringLiteral.FindAllStringSubmatch(line, -1) {
		text := literal[1] + literal[2]
		if !strings.HasPrefix(text, "@ytt:") {
			s.spellings(text)
		}
	}
}

func (s scanner) node(node *yaml.Node) {
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			s.keys[node.Content[i].Value] = true
			s.node(node.Content[i+1])
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			s.node(item)
		}
	case yaml.ScalarNode:
		s.scalar(node)
	}
}

func (s scanner) scalar(node *yaml.Node) {
	if yamldoc.IsNull(node) {
		return
	}
	s.spellings(node.Value)
	for line := range strings.Lines(node.Value) {
		s.spellings(strings.TrimSpace(line))
	}
	if kind := yamldoc.TypeOf(node); kind == yamldoc.Integer || kind == yamldoc.Number {
		// Engines print 0x1F as 31, and Helm prints 12345678 as 1.2345678e+07.
		var number float64
		canonical, err := yamldoc.JSON(node)
		if err == nil && node.Decode(&number) == nil {
			s.spellings(string(canonical))
			s.spellings(strconv.FormatFloat(number, 'g', -1, 64))
		}
	}
}

// spellings records the ways in which programs print a value.
func (s scanner) spellings(value string) {
	asJSON, _ := json.Marshal(value)
	singleQuoted := "'" + strings.ReplaceAll(value, "'", `\'`) + "'"
	for _, quoted := range []string{strconv.Quote(value), string(asJSON), singleQuoted} {
		s.scalars[quoted[1:len(quoted)-1]] = true
	}
	s.scalars[value] = true
	s.scalars[base64.StdEncoding.EncodeToString([]byte(value))] = true
	// The YAML library cuts a long value to its first seven bytes.
	if len(value) > 10 {
		s.scalars[value[:7]+"..."] = true
	}
}
