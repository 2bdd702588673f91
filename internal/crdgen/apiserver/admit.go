package apiserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"berth.dev/berth/internal/crdgen/celrule"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
)

// These are the server's limits on estimated cost. The package that declares
// them links client-go, which the plugin does without.
const (
	ruleCostLimit   = 10_000_000
	schemaCostLimit = 100_000_000
)

// mostRules bounds the time that Admit takes.
const mostRules = 5000

// Rule is a rule that waits for the whole schema, on which its cost depends.
type Rule struct {
	// Schema is where the rule goes.
	Schema *openapi.Schema
	At     diag.Position
	// Name is the subject of a warning, such as "the buf.validate rule cel on port".
	Name   string
	Bounds Bounds
	// Priority says which rules get the budget first. Lower is earlier.
	Priority int
	// Variants returns the ways to write the rule, from the best to the cheapest.
	Variants func() ([]celrule.Variant, error)
}

// candidate is a Rule during Admit.
type candidate struct {
	Rule
	nesting
	variants []celrule.Variant
	// chosen is an index into variants, or -1. The rule has paid price for it.
	chosen int
	price  price
	// refusal says why the best variant was not chosen.
	refusal error
}

// price is what a rule takes of a schema's two budgets.
type price struct {
	cost  uint64
	bytes int
}

// admission is one run of Admit.
type admission struct {
	*Checker
	root *openapi.Schema
	left price
}

// Admit adds to the schema the rules that a server will take, in up to room
// bytes of JSON. It returns a warning for each rule that it leaves out or weakens.
func (c *Checker) Admit(root *openapi.Schema, rules []Rule, room int) []diag.Diagnostic {
	a := admission{Checker: c, root: root, left: price{cost: schemaCostLimit, bytes: room}}
	candidates := candidatesOf(root, rules)
	// Every rule gets its cheapest variant before any gets a better one.
	for i, rule := range candidates {
		if i < mostRules {
			rule.variants, rule.refusal = rule.Variants()
		} else {
			rule.refusal = fmt.Errorf("a CRD gets at most %d rules, counting each use of a message; lower max-depth", mostRules)
		}
		if rule.refusal != nil {
			continue
		}
		for variant := len(rule.variants) - 1; variant >= 0 && rule.chosen < 0; variant-- {
			a.try(rule, variant)
		}
	}
	for _, rule := range candidates {
		for variant := 0; variant < rule.chosen; variant++ {
			a.try(rule, variant)
		}
	}
	for _, rule := range candidates {
		rule.write()
	}
	return warningsOf(candidates)
}

func candidatesOf(root *openapi.Schema, rules []Rule) []*candidate {
	if len(rules) == 0 {
		return nil
	}
	nestings := map[*openapi.Schema]nesting{}
	visit(root, nesting{}, func(s *openapi.Schema, n nesting) { nestings[s] = n })
	var candidates []*candidate
	for _, rule := range rules {
		candidates = append(candidates, &candidate{Rule: rule, nesting: nestings[rule.Schema], chosen: -1})
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return a.Priority - b.Priority })
	return candidates
}

// try chooses a variant in the place of the rule's present one, if the server would take it.
func (a *admission) try(rule *candidate, index int) {
	available := price{cost: a.left.cost + rule.price.cost, bytes: a.left.bytes + rule.price.bytes}
	asked, err := a.priceOf(rule, rule.variants[index], available)
	if err != nil {
		// Of a rule that is left out, the fault of the cheapest variant is the one to mend.
		if rule.refusal == nil {
			rule.refusal = err
		}
		return
	}
	a.left = price{cost: available.cost - asked.cost, bytes: available.bytes - asked.bytes}
	rule.chosen = index
	rule.price = asked
}

func (a *admission) priceOf(rule *candidate, variant celrule.Variant, available price) (price, error) {
	e := a.estimate(rule.Schema, variant, rule.Schema == a.root)
	if e.err != nil {
		return price{}, e.err
	}
	if e.usesOldSelf && rule.uncorrelated != "" {
		return price{}, fmt.Errorf("the server cannot match the old and new items of %s; make that list KT_MAP", rule.uncorrelated)
	}
	cost := times(e.cost, rule.runs(e.mostRuns))
	if cost > ruleCostLimit || e.messageCost > ruleCostLimit {
		return price{}, errors.New("its estimated cost is over the server's limit for one rule; " + advice(rule, variant))
	}
	text, _ := json.Marshal(variant.Validation) // A Validation always encodes.
	asked := price{cost: cost + e.messageCost, bytes: len(text) + len(`"x-kubernetes-validations":[],`)}
	if asked.cost > available.cost {
		return price{}, errors.New("the CRD's rules together are over the server's limit on cost; " + advice(rule, variant))
	}
	if asked.bytes > available.bytes {
		return price{}, errors.New("the CRD would grow too large to store; trim it with no-descriptions or max-depth=N")
	}
	return asked, nil
}

func (c *candidate) write() {
	if c.chosen < 0 {
		return
	}
	variant := c.variants[c.chosen]
	c.Schema.Validations = append(c.Schema.Validations, variant.Validation)
	for s, revealed := range variant.Reveals {
		reveal(s, revealed)
	}
}

// warningsOf warns once of each rule, however many places it failed in.
func warningsOf(candidates []*candidate) []diag.Diagnostic {
	var warnings []diag.Diagnostic
	warned := map[diag.Diagnostic]bool{}
	for _, c := range candidates {
		subject := diag.Diagnostic{Position: c.At, Message: c.Name}
		shortfall := c.shortfall()
		if shortfall != "" && !warned[subject] {
			warned[subject] = true
			warnings = append(warnings, diag.Diagnostic{Position: c.At, Message: c.Name + " " + shortfall})
		}
	}
	return warnings
}

// shortfall says what the schema lacks of the rule, or "".
func (c *candidate) shortfall() string {
	if c.chosen < 0 {
		place := "at the root"
		if c.path != "" {
			place = "at " + c.path
		}
		return fmt.Sprintf("is left out %s: %v", place, c.refusal)
	}
	caveat := c.variants[c.chosen].Caveat
	if caveat == "" || c.refusal == nil {
		return caveat
	}
	return fmt.Sprintf("%s; in its exact form, %v", caveat, c.refusal)
}
