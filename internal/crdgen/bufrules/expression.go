package bufrules

import (
	"cmp"
	"slices"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
)

// Expression is a rule in protovalidate's CEL, about the value `this`.
type Expression struct {
	// Name is the rule's name in a warning, such as "cel" or "duration.gt".
	Name string
	// ID is the name that its author gave it, if any.
	ID      string
	Text    string
	Message string
	// Generated says that Text stands for a standard rule. It gives a bool, and
	// may call the API server's functions.
	Generated bool
	// Argument is the value of a predefined rule in CEL. Its text calls that `rule`.
	Argument string
	// ZeroPasses exempts the zero value.
	ZeroPasses bool
}

// Demand notes that a standard rule takes CEL. The rule's name may be empty.
func (g Group) Demand(rule protoreflect.Name, text, message string) {
	g.rules.generated = append(g.rules.generated, Expression{
		Name:      strings.TrimSuffix(string(g.name+"."+rule), "."),
		Text:      text,
		Message:   message,
		Generated: true,
	})
}

// Expressions takes all the CEL of the rules: what was demanded for standard
// rules, what their author wrote, and what predefined rules stand for.
func (r *Rules) Expressions() []Expression {
	r.taken["cel"] = true
	r.taken["cel_expression"] = true
	all := slices.Concat(r.generated, Written(r.source.GetCel(), r.source.GetCelExpression()), r.predefined())
	for i := range all {
		all[i].ZeroPasses = r.ZeroPasses
	}
	return all
}

// Written returns the `cel` and `cel_expression` rules of a field or a message.
func Written(rules []*validate.Rule, bare []string) []Expression {
	var expressions []Expression
	for _, rule := range rules {
		expressions = append(expressions, Expression{Name: "cel", ID: rule.GetId(), Text: rule.GetExpression(), Message: rule.GetMessage()})
	}
	for _, text := range bare {
		expressions = append(expressions, Expression{Name: "cel_expression", ID: text, Text: text})
	}
	return expressions
}

// predefined takes the rules that extend a group, such as `string.(my_rule)`.
func (r *Rules) predefined() []Expression {
	source := r.source.ProtoReflect()
	chosen := source.WhichOneof(source.Descriptor().Oneofs().ByName("type"))
	if chosen == nil {
		return nil
	}
	var expressions []Expression
	source.Get(chosen).Message().Range(func(rule protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if !rule.IsExtension() {
			return true
		}
		name := string(chosen.Name() + "." + rule.Name())
		r.taken[name] = true
		for _, expression := range Written(annotation.PredefinedRules(rule).GetCel(), nil) {
			expression.Name = name
			expression.Argument = literalOf(rule, value)
			expressions = append(expressions, expression)
		}
		return true
	})
	// Range has no fixed order.
	slices.SortStableFunc(expressions, func(a, b Expression) int { return cmp.Compare(a.Name, b.Name) })
	return expressions
}
