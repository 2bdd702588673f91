package celrule

import (
	"fmt"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/strformat"
)

func (w *walker) call(call ast.CallExpr, s scope) operand {
	if result, ok := w.operator(call, s); ok {
		return result
	}
	if l, ok := loopOf(call); ok {
		return w.loop(l, w.walk(call.Target(), s), s)
	}
	name := call.FunctionName()
	if name == "has" && !call.IsMemberFunction() && len(call.Args()) == 1 {
		return w.has(call.Args()[0], s)
	}
	if w.dialect == kubernetes {
		if result, ok := w.istioMacro(call, s); ok {
			return result
		}
	}
	// The target of a method counts as its first argument.
	var args []operand
	if call.IsMemberFunction() {
		args = append(args, w.walk(call.Target(), s))
	}
	for _, arg := range call.Args() {
		args = append(args, w.walk(arg, s))
	}
	if name == "size" && len(args) == 1 && args[0].is(kindList, kindMap, kindBytes) {
		return text(w.each(args[0], w.ifAbsent("0"), w.size))
	}
	if w.dialect == protovalidate && len(args) > 0 {
		if result, ok := w.protovalidateFunction(name, args[0], args[1:]); ok {
			return result
		}
	}
	var texts []string
	for _, arg := range args {
		texts = append(texts, w.value(arg))
	}
	if call.IsMemberFunction() {
		return text(fmt.Sprintf("(%s).%s(%s)", texts[0], name, strings.Join(texts[1:], ", ")))
	}
	return text(fmt.Sprintf("%s(%s)", name, strings.Join(texts, ", ")))
}

func (w *walker) size(l location) string {
	if l.kind() == kindBytes && w.dialect == protovalidate {
		// Four digits of base64 hold three bytes.
		return "(" + l.path + `.replace("=", "").size() * 3 / 4)`
	}
	return l.path + ".size()"
}

// formatFunctions has the rule that each of protovalidate's tests of a string is the same as.
var formatFunctions = map[string]string{
	"isEmail":    "email",
	"isHostname": "hostname",
	"isUri":      "uri",
	"isUriRef":   "uri_ref",
}

// protovalidateFunction rewrites the functions that protovalidate adds to CEL.
func (w *walker) protovalidateFunction(name string, target operand, args []operand) (operand, bool) {
	if rule, ok := formatFunctions[name]; ok {
		return w.matches(target, strformat.Named(rule)), true
	}
	switch name {
	case "isIp", "isIpPrefix", "isHostAndPort":
		return w.networkTest(name, target, args), true
	case "getField":
		if len(args) == 1 && args[0].constant != nil {
			return w.selectField(target, fmt.Sprint(args[0].constant.Value())), true
		}
	case "unique":
		list := w.value(target)
		return text(fmt.Sprintf("%[1]s.all(%[2]s, %[1]s.exists_one(%[3]s, %[2]s == %[3]s))", list, w.newVariable(), w.newVariable())), true
	case "isNan":
		return text(fmt.Sprintf("(%[1]s != %[1]s)", w.value(target))), true
	case "isInf":
		sign := "0"
		if len(args) == 1 {
			sign = w.value(args[0])
		}
		return text(fmt.Sprintf(`(%[2]s >= 0 && %[1]s == double("Inf") || %[2]s <= 0 && %[1]s == double("-Inf"))`, w.value(target), sign)), true
	}
	return operand{}, false
}

// networkTest rewrites a test whose arguments are an IP version, a flag, or both.
func (w *walker) networkTest(name string, target operand, args []operand) operand {
	family := "ip"
	flag := false
	for _, arg := range args {
		switch constant := arg.constant.(type) {
		case types.Bool:
			flag = bool(constant)
		case types.Int:
			if constant != 0 {
				family = fmt.Sprint("ipv", int64(constant))
			}
		default:
			return w.fail("%s() needs constants as its arguments", name)
		}
	}
	switch {
	case name == "isHostAndPort":
		return w.matches(target, strformat.HostAndPort(flag))
	case strformat.Named(family) == nil:
		return text("false")
	case name == "isIp":
		return w.matches(target, strformat.Named(family))
	}
	hasLength := w.matches(target, strformat.Named(family+"_with_prefixlen"))
	if !flag {
		return hasLength
	}
	return text("(" + hasLength.text + " && " + strformat.IsPrefix(w.value(target)) + ")")
}

func (w *walker) matches(target operand, format *openapi.Schema) operand {
	return text(strformat.Expression(format, "("+w.value(target)+")"))
}
