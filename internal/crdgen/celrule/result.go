package celrule

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// complaints is what a rule that gives a string may say. The empty string means
// that the value passes.
type complaints struct {
	literals []string
	// areComputed says that some complaint is no literal.
	areComputed bool
}

// passes turns a rule that gives a string into one that gives a bool, as the
// server demands. It leaves out the strings where it can, since they cost most.
func (w *walker) passes(e ast.Expr, s scope, found *complaints) string {
	if literal, ok := e.AsLiteral().(types.String); ok {
		if literal == "" {
			return "true"
		}
		found.literals = append(found.literals, string(literal))
		return "false"
	}
	if e.Kind() != ast.CallKind || e.AsCall().FunctionName() != operators.Conditional {
		found.areComputed = true
		return "(" + w.rewrite(e, s) + ` == "")`
	}
	args := e.AsCall().Args()
	condition := w.rewrite(args[0], s)
	ifTrue := w.passes(args[1], s, found)
	ifFalse := w.passes(args[2], s, found)
	switch {
	case ifTrue == "true" && ifFalse == "false":
		return condition
	case ifTrue == "false" && ifFalse == "true":
		return "(!" + condition + ")"
	default:
		return "(" + condition + " ? " + ifTrue + " : " + ifFalse + ")"
	}
}
