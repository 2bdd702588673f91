package apiserver

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	servercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"berth.dev/berth/internal/crdgen/celrule"
	"berth.dev/berth/internal/crdgen/openapi"
)

// serverEnv is the CEL that a 1.34 server allows in a new rule. A server keeps
// to the release before its own, so that it can be rolled back.
var serverEnv = sync.OnceValue(func() *environment.EnvSet {
	return environment.MustBaseEnvSet(version.MajorMinor(1, 33))
})

// estimate is what the server's compiler says of one rule.
type estimate struct {
	// cost is for one run of the rule, and messageCost for its messageExpression.
	cost        uint64
	messageCost uint64
	// mostRuns is how many of the rule's values fit in one request.
	mostRuns    uint64
	usesOldSelf bool
	err         error
}

// estimate compiles a variant of a rule on s.
func (c *Checker) estimate(s *openapi.Schema, variant celrule.Variant, isRoot bool) estimate {
	view := viewOf(s, variant)
	view.Validations = []openapi.Validation{variant.Validation}
	// CEL sees the root as it sees an embedded resource: with a kind and a name.
	view.EmbeddedResource = view.EmbeddedResource || isRoot
	text, err := json.Marshal(view)
	if err != nil {
		return estimate{err: err}
	}
	if _, ok := c.estimates[string(text)]; !ok {
		if c.estimates == nil {
			c.estimates = map[string]estimate{}
		}
		c.estimates[string(text)] = compile(text, variant.Validation)
	}
	return c.estimates[string(text)]
}

func compile(schema []byte, rule openapi.Validation) estimate {
	structural, err := structuralOf(schema)
	if err != nil {
		return estimate{err: err}
	}
	selfType := model.SchemaDeclType(structural, structural.XEmbeddedResource)
	results, err := cel.Compile(structural, selfType, celconfig.PerCallLimit, serverEnv(), cel.NewExpressionsEnvLoader())
	if err != nil {
		return estimate{err: err}
	}
	result := results[0]
	e := estimate{
		cost:        result.MaxCost,
		messageCost: result.MessageExpressionMaxCost,
		mostRuns:    result.MaxCardinality,
		usesOldSelf: result.UsesOldSelf,
	}
	switch {
	case result.Error != nil:
		e.err = compileError(result.Error)
	case result.MessageExpressionError != nil:
		e.err = compileError(result.MessageExpressionError)
	case rule.FieldPath != "" && result.NormalizedRuleFieldPath == "":
		e.err = errors.New("its fieldPath names no property; spell it as the schema does")
	case rule.OptionalOldSelf && !result.UsesOldSelf:
		e.err = errors.New("it sets optionalOldSelf and has no oldSelf; remove one or add the other")
	}
	return e
}

// compileError keeps the first fault, without its place in a text that the rule's author never saw.
func compileError(fault *servercel.Error) error {
	detail, _, _ := strings.Cut(fault.Detail, "\n")
	if _, positioned, ok := strings.Cut(detail, "<input>:"); ok {
		_, detail, _ = strings.Cut(positioned, " ")
	}
	return errors.New("the server cannot compile it: " + detail)
}

// viewOf returns the part of s that decides a rule's types and cost. That keeps
// the compiler's work small, and the same wherever a message is used.
func viewOf(s *openapi.Schema, variant celrule.Variant) *openapi.Schema {
	view := &openapi.Schema{
		Type:             s.Type,
		Format:           s.Format,
		IntOrString:      s.IntOrString,
		EmbeddedResource: s.EmbeddedResource,
		Default:          s.Default,
		Enum:             s.Enum,
		MaxLength:        s.MaxLength,
		MaxItems:         s.MaxItems,
		MaxProperties:    s.MaxProperties,
		Required:         s.Required,
	}
	if revealed, ok := variant.Reveals[s]; ok {
		reveal(view, revealed)
	}
	if s.Items != nil {
		view.Items = viewOf(s.Items, variant)
	} else if values := s.Element(); values != nil {
		view.Additional = &openapi.Additional{Schema: viewOf(values, variant)}
	}
	for name, property := range s.Properties {
		// A required property makes each value larger, and so their number smaller.
		if mentions(variant, name) || slices.Contains(s.Required, name) {
			view.Set(name, viewOf(property, variant))
		}
	}
	return view
}

// mentions reports whether a rule may read a property of the name.
func mentions(variant celrule.Variant, name string) bool {
	identifier, ok := servercel.Escape(name)
	if !ok {
		return false
	}
	for _, step := range []string{"." + identifier, ".?" + identifier} {
		if strings.Contains(variant.Rule, step) || strings.Contains(variant.MessageExpression, step) {
			return true
		}
	}
	return strings.Contains(variant.FieldPath, name)
}

// reveal gives a type to a schema that had none.
func reveal(s *openapi.Schema, revealed string) {
	s.PreserveUnknown = false
	if revealed == celrule.IntOrString {
		s.IntOrString = true
		return
	}
	s.Type = revealed
	s.Pattern = ""
}
