package celrule

import (
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
)

// overNothing has the macros that loop, and what each gives for an empty collection.
var overNothing = map[string]string{
	"all":           "true",
	"exists":        "false",
	"exists_one":    "false",
	"existsOne":     "false",
	"map":           "[]",
	"filter":        "[]",
	"transformList": "[]",
	"transformMap":  "{}",
	"sortBy":        "[]",
}

// loop is a call of such a macro.
type loop struct {
	macro     string
	variables []string
	body      []ast.Expr
}

func loopOf(call ast.CallExpr) (loop, bool) {
	macro := call.FunctionName()
	args := call.Args()
	if overNothing[macro] == "" || !call.IsMemberFunction() || len(args) < 2 {
		return loop{}, false
	}
	// `map` with three arguments has a filter. The others then have a second variable.
	count := 1
	if len(args) > 2 && macro != "map" {
		count = 2
	}
	l := loop{macro: macro, body: args[count:]}
	for _, variable := range args[:count] {
		if variable.Kind() != ast.IdentKind {
			return loop{}, false
		}
		l.variables = append(l.variables, variable.AsIdent())
	}
	return l, true
}

// loop keeps the test for an absent collection outside the macro, where the
// server can still tell the size of the items and so the cost.
func (w *walker) loop(l loop, collection operand, s scope) operand {
	if !collection.is(kindList, kindMap) || collection.isOptional {
		return text(w.writeLoop(l, w.value(collection), nil, s))
	}
	if l.macro == "filter" && collection.is(kindList) {
		// The result has the same items, so they can stay unread.
		filtered := operand{locations: slices.Clone(collection.locations)}
		for i, place := range collection.locations {
			filtered.locations[i].path = w.writeLoop(l, place.path, &place, s)
		}
		return filtered
	}
	if l.macro == "filter" {
		// The keys that come out must be converted, as `map` would.
		l.macro = "map"
		l.body = append(slices.Clip(l.body), ast.NewExprFactory().NewIdent(0, l.variables[0]))
	}
	return text(w.each(collection, w.ifAbsent(overNothing[l.macro]), func(place location) string {
		return w.writeLoop(l, place.path, &place, s)
	}))
}

// writeLoop loops over target. Its place in the object is nil if it has none.
func (w *walker) writeLoop(l loop, target string, place *location, s scope) string {
	var args []string
	for i, variable := range l.variables {
		name := variable
		if name == "self" || name == "oldSelf" || name == keyVariable && w.dialect == protovalidate {
			name = w.newVariable()
		}
		isSecond := i == 1
		isOnly := len(l.variables) == 1
		bound := text(name)
		switch {
		case place == nil:
		case isSecond, isOnly && place.kind() == kindList:
			bound = at(w.element(*place, name))
		case place.kind() == kindMap:
			bound = at(key(*place, name))
		}
		s = s.with(variable, bound)
		args = append(args, name)
	}
	args = append(args, w.rewriteAll(l.body, s)...)
	return fmt.Sprintf("%s.%s(%s)", target, l.macro, strings.Join(args, ", "))
}
