package celrule

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
)

// istioMacro expands the three macros that Istio's generator allows in a marker:
//
//	default(self.a, 0)     self.a, or 0 if that is absent
//	oneof(self.a, self.b)  at most one of them is there
//	self.index({}, a, b)   self.a.b, or {} if any step is absent
func (w *walker) istioMacro(call ast.CallExpr, s scope) (operand, bool) {
	args := call.Args()
	isMethod := call.IsMemberFunction()
	switch name := call.FunctionName(); {
	case name == "default" && !isMethod && len(args) == 2:
		return w.orDefault(w.walk(args[0], s), w.rewrite(args[1], s)), true
	case name == "index" && isMethod && len(args) > 1:
		selected := w.walk(call.Target(), s)
		for _, step := range args[1:] {
			selected = w.selectField(selected, step.AsIdent())
		}
		return w.orDefault(selected, w.rewrite(args[0], s)), true
	case name == "oneof" && !isMethod && len(args) > 0:
		var counts []string
		for _, member := range args {
			// Istio lists both spellings of one field, which must count once.
			count := "(" + w.has(member, s).text + " ? 1 : 0)"
			if !slices.Contains(counts, count) {
				counts = append(counts, count)
			}
		}
		return text("(" + strings.Join(counts, " + ") + " <= 1)"), true
	default:
		return operand{}, false
	}
}

func (w *walker) orDefault(field operand, otherwise string) operand {
	if !field.isLocated() {
		return text("(has(" + field.text + ") ? " + field.text + " : " + otherwise + ")")
	}
	return text(w.each(field, otherwise, w.read))
}
