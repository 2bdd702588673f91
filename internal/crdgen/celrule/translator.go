package celrule

import (
	"cmp"

	"cel.dev/cel-go/common/ast"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/openapi"
)

// Variant is one way to write a rule.
type Variant struct {
	openapi.Validation
	// Reveals has the schemas that must get a type for the rule to compile:
	// openapi.Number or IntOrString.
	Reveals map[*openapi.Schema]string
	// Caveat says what this variant misses, if its author should know.
	Caveat string
}

// IntOrString stands for x-kubernetes-int-or-string among the types in Variant.Reveals.
const IntOrString = "int-or-string"

// keyVariable is the key in a rule on the keys of a map.
const keyVariable = "key"

// Translator rewrites the rules of one CRD. A message is used in many places,
// so it keeps what it has parsed.
type Translator struct {
	// Values says what each schema describes. The schema's builder fills it.
	Values map[*openapi.Schema]Value

	trees  map[string]*ast.AST
	checks map[string]checked
}

// NewTranslator returns a Translator that knows no schema yet.
func NewTranslator() *Translator {
	return &Translator{
		Values: map[*openapi.Schema]Value{},
		trees:  map[string]*ast.AST{},
		checks: map[string]checked{},
	}
}

// start returns a walker for a rule on s, and the place of s.
func (t *Translator) start(s *openapi.Schema, d dialect) (*walker, location) {
	w := &walker{Translator: t, dialect: d, reveals: map[*openapi.Schema]string{}}
	w.reveal(s)
	return w, location{Value: t.Values[s], path: "self", schema: s}
}

// finish tidies a rule's expressions.
func (w *walker) finish(validation openapi.Validation) (Variant, error) {
	if w.isTooLong(validation.Rule) || w.isTooLong(validation.MessageExpression) {
		return Variant{}, w.err
	}
	var err error
	validation.Message = oneLine(validation.Message)
	validation.Rule, err = w.tidy(validation.Rule)
	if err == nil && validation.MessageExpression != "" {
		validation.MessageExpression, err = w.tidy(validation.MessageExpression)
	}
	return Variant{Validation: validation, Reveals: w.reveals}, err
}

// Protovalidate rewrites a buf.validate rule on the value that s describes or,
// with onKeys, on each key of that map.
func (t *Translator) Protovalidate(s *openapi.Schema, rule bufrules.Expression, onKeys bool) ([]Variant, error) {
	w, this := t.start(s, protovalidate)
	if onKeys {
		this = key(this, keyVariable)
	}
	var facts checked
	if !rule.Generated {
		facts = t.check(rule.Text, this.Value)
	}
	tree, err := t.parse(rule.Text)
	if err := cmp.Or(facts.err, err); err != nil {
		return nil, err
	}
	w.constants = facts.constants
	variables := scope{"this": at(this)}
	if rule.Argument != "" {
		variables["rule"] = text(rule.Argument)
	}

	validation := openapi.Validation{Message: rule.Message}
	if facts.givesString {
		validation = w.withComplaints(tree.Expr(), variables, rule.Message)
	} else {
		validation.Rule = w.rewrite(tree.Expr(), variables)
	}
	validation.Message = cmp.Or(oneLine(validation.Message), "must satisfy "+rule.Text)
	if rule.ZeroPasses {
		validation.Rule = "!(" + w.isNonZero(this) + ") || " + validation.Rule
	}
	if onKeys {
		validation.Rule = "self.all(" + keyVariable + ", " + validation.Rule + ")"
		validation.Message = "each key: " + validation.Message
		validation.MessageExpression = ""
	}
	variant, err := w.finish(validation)
	if err != nil || variant.MessageExpression == "" {
		return []Variant{variant}, err
	}
	withFixedMessage := variant
	withFixedMessage.MessageExpression = ""
	return []Variant{variant, withFixedMessage}, nil
}

// withComplaints rewrites a rule that gives a string, which is its own message.
func (w *walker) withComplaints(e ast.Expr, variables scope, message string) openapi.Validation {
	var found complaints
	validation := openapi.Validation{Rule: w.passes(e, variables, &found), Message: message}
	if len(found.literals) == 1 && !found.areComputed {
		validation.Message = found.literals[0]
	} else {
		validation.MessageExpression = w.rewrite(e, variables)
	}
	return validation
}
