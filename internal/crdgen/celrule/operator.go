package celrule

import (
	"fmt"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// has rewrites has(parent.name).
func (w *walker) has(e ast.Expr, s scope) operand {
	if e.Kind() != ast.SelectKind {
		return w.fail("has() takes a field, as in has(self.name)")
	}
	name := e.AsSelect().FieldName()
	parent := w.walk(e.AsSelect().Operand(), s)
	if parent.is(kindMap) {
		return w.contains(parent, text(fmt.Sprintf("%q", name)))
	}
	selected := w.selectField(parent, name)
	if selected.isLocated() {
		return text(w.isSet(selected))
	}
	return text("has(" + selected.text + ")")
}

// index rewrites collection[position].
func (w *walker) index(collection, position operand) operand {
	if !collection.is(kindList, kindMap) || collection.isOptional {
		return text(w.value(collection) + "[" + w.value(position) + "]")
	}
	subscript := "[" + w.subscript(collection, position) + "]"
	var selected operand
	for _, place := range collection.locations {
		selected.locations = append(selected.locations, w.element(place, place.path+subscript))
	}
	if len(selected.locations) == 1 {
		// An absent collection is empty, so the index is an error there too.
		return at(selected.locations[0])
	}
	return selected
}

// subscript returns a position in a collection as JSON has it, where every key is a string.
func (w *walker) subscript(collection, position operand) string {
	if position.isLocated() && position.locations[0].schema == nil {
		return position.locations[0].path
	}
	value := w.value(position)
	needsString := w.dialect == protovalidate && collection.is(kindMap) && key(collection.locations[0], "").kind() != kindString
	if needsString {
		return "string(" + value + ")"
	}
	return value
}

// contains rewrites `member in collection`.
func (w *walker) contains(collection, member operand) operand {
	if !collection.is(kindList, kindMap) {
		return text("(" + w.value(member) + " in " + w.value(collection) + ")")
	}
	wanted := w.subscript(collection, member)
	if collection.is(kindList) {
		wanted = w.value(member)
	}
	return text(w.each(collection, w.ifAbsent("false"), func(place location) string {
		item := w.element(place, w.newVariable())
		if place.kind() == kindMap || w.read(item) == item.path {
			return "(" + wanted + " in " + place.path + ")"
		}
		return fmt.Sprintf("%s.exists(%s, %s)", place.path, item.path, w.equals(at(item), member))
	}))
}

// operator rewrites a call of an operator. It returns false for a function.
func (w *walker) operator(call ast.CallExpr, s scope) (operand, bool) {
	args := call.Args()
	switch call.FunctionName() {
	case operators.Index:
		return w.index(w.walk(args[0], s), w.walk(args[1], s)), true
	case operators.OptIndex:
		return text(w.rewrite(args[0], s) + "[?" + w.rewrite(args[1], s) + "]"), true
	case operators.OptSelect:
		return w.selectOptional(w.walk(args[0], s), fmt.Sprint(args[1].AsLiteral().Value())), true
	case operators.In:
		return w.contains(w.walk(args[1], s), w.walk(args[0], s)), true
	case operators.Equals:
		return text(w.equals(w.walk(args[0], s), w.walk(args[1], s))), true
	case operators.NotEquals:
		return text("(!" + w.equals(w.walk(args[0], s), w.walk(args[1], s)) + ")"), true
	case operators.Conditional:
		parts := w.rewriteAll(args, s)
		return text("(" + parts[0] + " ? " + parts[1] + " : " + parts[2] + ")"), true
	}
	symbol, ok := operators.FindReverse(call.FunctionName())
	switch {
	case !ok:
		return operand{}, false
	case len(args) == 1:
		return text("(" + symbol + "(" + w.rewrite(args[0], s) + "))"), true
	default:
		return text("(" + strings.Join(w.rewriteAll(args, s), " "+symbol+" ") + ")"), true
	}
}

// selectOptional rewrites parent.?name.
func (w *walker) selectOptional(parent operand, name string) operand {
	if parent.is(kindMessage) {
		if selected := w.selectField(parent, name); selected.isLocated() {
			selected.isOptional = true
			return selected
		}
	}
	return text(w.value(parent) + ".?" + name)
}
