package celrule

import (
	"fmt"
	"maps"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"
	servercel "k8s.io/apiserver/pkg/cel"

	"berth.dev/berth/internal/crdgen/openapi"
)

// dialect says what a rule's author had in view.
type dialect int

const (
	// protovalidate sees a protobuf message, as `this`.
	protovalidate dialect = iota
	// kubernetes sees JSON, as `self` and `oldSelf`.
	kubernetes
)

// walker makes one Variant of a rule. It puts parentheses around every
// compound result, and tidy removes the needless ones at the end.
type walker struct {
	*Translator
	dialect dialect
	// isExact asks a marker to know an enum's numbers, and to compare values and not their text.
	isExact bool
	// isRaw asks a marker to convert nothing.
	isRaw bool
	// oneSpelling asks for each field under one name alone.
	oneSpelling     bool
	skippedSpelling bool
	// constants finds the value of a name such as `demo.Mode.FAST`. It may be nil.
	constants types.Provider

	reveals   map[*openapi.Schema]string
	variables int
	steps     int
	// err is the first reason why the rule cannot be carried.
	err error
}

// scope has what the variables stand for.
type scope map[string]operand

func (s scope) with(name string, value operand) scope {
	inner := maps.Clone(s)
	inner[name] = value
	return inner
}

func (w *walker) fail(format string, args ...any) operand {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
	return text("false")
}

// These limits stop a rule that doubles at each spelling and each nested loop.
const (
	longestRule = 32 << 10
	mostSteps   = 20_000
)

func (w *walker) isTooLong(result string) bool {
	w.steps++
	if len(result) > longestRule || w.steps > mostSteps {
		w.fail("it would take more than %d KiB of CEL; split it, or move it nearer to its fields", longestRule>>10)
	}
	return w.err != nil
}

// newVariable returns a name that no other variable of the rule has.
func (w *walker) newVariable() string {
	w.variables++
	return fmt.Sprint("_", w.variables)
}

// rewrite returns an expression as finished text.
func (w *walker) rewrite(e ast.Expr, s scope) string { return w.value(w.walk(e, s)) }

func (w *walker) rewriteAll(expressions []ast.Expr, s scope) []string {
	var texts []string
	for _, e := range expressions {
		texts = append(texts, w.rewrite(e, s))
	}
	return texts
}

func (w *walker) walk(e ast.Expr, s scope) operand {
	if w.isTooLong("") {
		return text("false")
	}
	switch e.Kind() {
	case ast.LiteralKind:
		literal, err := parser.Unparse(e, ast.NewSourceInfo(nil))
		if err != nil {
			return w.fail("%w", err)
		}
		return operand{text: literal, constant: e.AsLiteral()}
	case ast.IdentKind:
		return w.identifier(e.AsIdent(), s)
	case ast.SelectKind:
		return w.selectField(w.walk(e.AsSelect().Operand(), s), e.AsSelect().FieldName())
	case ast.CallKind:
		return w.call(e.AsCall(), s)
	case ast.ListKind:
		items := w.rewriteAll(e.AsList().Elements(), s)
		for _, i := range e.AsList().OptionalIndices() {
			items[i] = "?" + items[i]
		}
		return text("[" + strings.Join(items, ", ") + "]")
	case ast.MapKind:
		return w.mapLiteral(e.AsMap(), s)
	default:
		return w.fail("the server's CEL cannot build a message; compare its fields")
	}
}

func (w *walker) identifier(name string, s scope) operand {
	if bound, ok := s[name]; ok {
		return bound
	}
	switch {
	case w.dialect == protovalidate && name == "now":
		return w.fail("the server's CEL has no clock")
	case w.dialect == protovalidate && (name == "rules" || name == "rule"):
		return w.fail("it reads `%s`, and only a `rule` that is a scalar, a time or a list of them can be filled in", name)
	default:
		return text(name)
	}
}

func (w *walker) selectField(parent operand, name string) operand {
	if parent.is(kindMap) {
		return w.index(parent, text(fmt.Sprintf("%q", name)))
	}
	if parent.is(kindMessage) {
		property := name
		if unescaped, ok := servercel.Unescape(name); ok && w.dialect == kubernetes {
			property = unescaped
		}
		if selected, ok := w.field(parent, property); ok {
			return selected
		}
		if w.dialect == protovalidate {
			return w.fail("the schema has no property for %s, which is client-only, inline or below a cut; for a cut, raise recursion-depth or max-depth", name)
		}
	}
	// This is a name such as `demo.Mode.FAST` or `self.metadata.name`, or else a fault that the server names.
	path := w.value(parent) + "." + name
	if w.constants != nil {
		value, _ := w.constants.FindIdent(strings.TrimPrefix(path, "."))
		if number, ok := value.(types.Int); ok {
			return operand{text: fmt.Sprint(int64(number)), constant: number}
		}
	}
	return text(path)
}

func (w *walker) mapLiteral(literal ast.MapExpr, s scope) operand {
	var entries []string
	for _, entry := range literal.Entries() {
		pair := entry.AsMapEntry()
		prefix := ""
		if pair.IsOptional() {
			prefix = "?"
		}
		entries = append(entries, prefix+w.rewrite(pair.Key(), s)+": "+w.rewrite(pair.Value(), s))
	}
	return text("{" + strings.Join(entries, ", ") + "}")
}
