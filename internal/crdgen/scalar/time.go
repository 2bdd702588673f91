package scalar

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/intset"
	"berth.dev/berth/internal/crdgen/openapi"
)

func (v value) timestamp() *openapi.Schema {
	compareTimes(v.rules.Group("timestamp"))
	return dateTime(`(\.\d{1,9})?`, v.dialect)
}

// dateTime takes RFC 3339 with the given pattern for a fraction of a second.
func dateTime(fraction openapi.Prose, dialect Dialect) *openapi.Schema {
	const (
		year = `([1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])`
		zone = `(Z|[-+]([01]\d|2[0-3]):[0-5]\d)`
	)
	s := &openapi.Schema{Type: openapi.String, Pattern: `^` + year + `-\d\d-\d\dT\d\d:\d\d:\d\d` + fraction + zone + `$`}
	LimitFormat(s, "date-time", dialect)
	return s
}

func (v value) duration() *openapi.Schema {
	compareTimes(v.rules.Group("duration"))
	const tenThousandYears = 315_576_000_000
	seconds := intset.Between(new(big.Int), big.NewInt(tenThousandYears)).Pattern()
	return &openapi.Schema{Type: openapi.String, Pattern: `^[-+]?(` + openapi.Prose(seconds) + `(\.\d{0,9})?|\.\d{1,9})s$`}
}

// timeBound is a rule that compares a duration or a timestamp with a constant.
type timeBound struct {
	rule protoreflect.Name
	// test is the rule in CEL, and words is the rule in a message.
	test  string
	words string
	// instant orders bounds. A duration counts from 1970.
	instant time.Time
}

var comparisons = map[protoreflect.Name]struct{ operator, words string }{
	"const": {"==", "exactly"},
	"gt":    {">", "greater than"},
	"gte":   {">=", "at least"},
	"lt":    {"<", "less than"},
	"lte":   {"<=", "at most"},
}

// compareTimes turns the rules on a duration or a timestamp into CEL.
func compareTimes(rules bufrules.Group) {
	bounds := takeTimeBounds(rules, "gt", "gte", "lt", "lte")
	if len(bounds) == 2 && bounds[0].instant.After(bounds[1].instant) {
		// Crossed bounds mean the outside.
		bounds = []timeBound{{
			rule:  bounds[0].rule,
			test:  bounds[0].test + " || " + bounds[1].test,
			words: bounds[0].words + " or " + bounds[1].words,
		}}
	}
	for _, bound := range append(bounds, takeTimeBounds(rules, "const")...) {
		rules.Demand(bound.rule, bound.test, "must be "+bound.words)
	}
	if list, words := takeTimeList(rules, "in"); list != "" {
		rules.Demand("in", "this in "+list, "must be one of "+words)
	}
	if list, words := takeTimeList(rules, "not_in"); list != "" {
		rules.Demand("not_in", "!(this in "+list+")", "must not be one of "+words)
	}
}

func takeTimeBounds(rules bufrules.Group, names ...protoreflect.Name) []timeBound {
	var bounds []timeBound
	for _, name := range names {
		constant, ok := rules.Take(name)
		if !ok {
			continue
		}
		t := bufrules.TimeOf(constant.Message())
		bounds = append(bounds, timeBound{
			rule:    name,
			test:    fmt.Sprintf("this %s %s", comparisons[name].operator, t.CEL),
			words:   comparisons[name].words + " " + t.JSON,
			instant: t.Instant,
		})
	}
	return bounds
}

// takeTimeList returns a rule's values as a CEL list and as words, or nothing.
func takeTimeList(rules bufrules.Group, rule protoreflect.Name) (list, words string) {
	var literals, texts []string
	for _, constant := range rules.List(rule) {
		t := bufrules.TimeOf(constant.Message())
		literals = append(literals, t.CEL)
		texts = append(texts, t.JSON)
	}
	if literals == nil {
		return "", ""
	}
	return "[" + strings.Join(literals, ", ") + "]", strings.Join(texts, ", ")
}
