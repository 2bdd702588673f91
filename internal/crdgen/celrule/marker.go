package celrule

import (
	"cmp"
	"slices"

	"berth.dev/berth/internal/crdgen/openapi"
)

// Marker rewrites the rule of an XValidation marker on s. The last variant is
// nearly as written, and so costs what it would under controller-gen.
func (t *Translator) Marker(s *openapi.Schema, rule openapi.Validation) ([]Variant, error) {
	var variants []Variant
	var failure error
	for _, mode := range []struct{ isExact, oneSpelling bool }{{isExact: true}, {}, {oneSpelling: true}} {
		w, self := t.start(s, kubernetes)
		w.oneSpelling = mode.oneSpelling
		// An optional oldSelf cannot be converted, so nothing that it is compared with may be.
		w.isRaw = rule.OptionalOldSelf
		w.isExact = mode.isExact && !w.isRaw
		variant, err := w.marker(self, rule)
		isRepeat := slices.ContainsFunc(variants, func(v Variant) bool { return v.Validation == variant.Validation })
		if err == nil && !isRepeat {
			variants = append(variants, variant)
		}
		failure = err
	}
	if variants == nil {
		return nil, failure
	}
	if rule.MessageExpression == "" {
		return variants, nil
	}
	// A rule is worth having without its computed message.
	rule.MessageExpression = ""
	plain, err := t.Marker(s, rule)
	for i := range plain {
		plain[i].Caveat = cmp.Or(plain[i].Caveat, "has lost its messageExpression")
	}
	return append(variants, plain...), err
}

func (w *walker) marker(self location, rule openapi.Validation) (Variant, error) {
	variables := scope{"self": at(self)}
	if !rule.OptionalOldSelf {
		variables["oldSelf"] = at(before(self))
	}
	if rule.MessageExpression == "" {
		// The server would quote the rewritten rule, which its author never saw.
		rule.Message = cmp.Or(oneLine(rule.Message), "failed rule: "+rule.Rule)
	}
	for _, source := range []*string{&rule.Rule, &rule.MessageExpression} {
		if *source == "" {
			continue
		}
		tree, err := w.parse(*source)
		if err != nil {
			return Variant{}, err
		}
		*source = w.rewrite(tree.Expr(), variables)
	}
	variant, err := w.finish(rule)
	if w.skippedSpelling {
		variant.Caveat = "sees each field under one spelling alone"
	}
	return variant, err
}

// before returns the place of a value in the object before an update.
func before(self location) location {
	self.path = "oldSelf"
	return self
}
