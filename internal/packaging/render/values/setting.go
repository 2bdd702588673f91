package values

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"berth.dev/berth/internal/base/yamldoc"
)

// Path is the keys that lead to a value.
type Path []string

var plainKey = regexp.MustCompile(`^[\w-]+$`)

// String joins the keys with dots, and quotes a key that needs it.
func (p Path) String() string {
	keys := make([]string, len(p))
	for i, key := range p {
		keys[i] = key
		if !plainKey.MatchString(key) {
			keys[i] = strconv.Quote(key)
		}
	}
	return strings.Join(keys, ".")
}

// Child returns a new path that is one key longer.
func (p Path) Child(key string) Path { return append(slices.Clip(p), key) }

// Setting is one value that one file sets: a scalar, a whole list or an empty map.
type Setting struct {
	Path  Path
	Value json.RawMessage
	// Source is the file's name. Line is 0 for values that were never in a file.
	Source string
	Line   int
	Secret bool
}

// Position returns the setting's file, with its line if it has one.
func (s Setting) Position() string {
	if s.Line == 0 {
		return s.Source
	}
	return s.Source + ":" + strconv.Itoa(s.Line)
}

// Settings returns what the file sets, in order, below the keys in prefix.
func (f File) Settings(prefix Path) ([]Setting, error) {
	roots, err := f.Parse()
	var settings []Setting
	var walk func(path Path, fields []yamldoc.Field)
	walk = func(path Path, fields []yamldoc.Field) {
		for _, field := range fields {
			if inner := yamldoc.Fields(field.Value); len(inner) > 0 {
				walk(path.Child(field.Name), inner)
				continue
			}
			value, jsonErr := yamldoc.JSON(field.Value)
			if jsonErr != nil {
				value, _ = json.Marshal(field.Value.Value)
			}
			settings = append(settings, Setting{path.Child(field.Name), value, f.Name, f.line(field.Key), f.Secret})
		}
	}
	for _, root := range roots {
		walk(prefix, yamldoc.Fields(root))
	}
	return settings, err
}

// Resolved is a setting that is in effect, with those that it overrode, latest first.
type Resolved struct {
	Setting
	Overrode []Setting
}

// Resolve merges settings as Helm and ytt do: maps merge, and anything else
// replaces. The result is sorted by path.
func Resolve(settings []Setting) []Resolved {
	root := &branch{}
	for _, setting := range settings {
		root.set(setting.Path, setting)
	}
	resolved := root.collect(nil)
	slices.SortFunc(resolved, func(a, b Resolved) int { return slices.Compare(a.Path, b.Path) })
	return resolved
}

// branch holds either a value or children.
type branch struct {
	value    *Resolved
	children map[string]*branch
}

// set puts a value at a path, and notes what it replaces: a value on the way there, or all that was below.
func (b *branch) set(path Path, setting Setting) {
	var replaced []Setting
	for _, key := range path {
		if b.value != nil {
			replaced = b.value.history()
			b.value = nil
		}
		if b.children == nil {
			b.children = map[string]*branch{}
		}
		if b.children[key] == nil {
			b.children[key] = &branch{}
		}
		b = b.children[key]
	}
	// An empty map merges into a filled one, and changes nothing.
	if string(setting.Value) == "{}" && len(b.children) > 0 {
		return
	}
	earlier := b.collect(nil)
	slices.SortFunc(earlier, func(x, y Resolved) int { return slices.Compare(x.Path, y.Path) })
	for _, old := range earlier {
		replaced = append(replaced, old.history()...)
	}
	// Filling an empty map overrides nothing.
	replaced = slices.DeleteFunc(replaced, func(old Setting) bool { return string(old.Value) == "{}" && len(old.Path) < len(path) })
	b.value = &Resolved{setting, replaced}
	b.children = nil
}

func (r Resolved) history() []Setting { return append([]Setting{r.Setting}, r.Overrode...) }

func (b *branch) collect(into []Resolved) []Resolved {
	if b.value != nil {
		return append(into, *b.value)
	}
	for _, child := range b.children {
		into = child.collect(into)
	}
	return into
}
