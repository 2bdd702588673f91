package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/generated"
)

// Kept is a generated value in one key of a Secret. It never holds the value itself.
type Kept struct {
	Namespace string `json:"namespace"`
	Secret    string `json:"secret"`
	Key       string `json:"key"`
	// Function is the template function that draws it.
	Function string `json:"function"`
	// FromCluster says that it was taken from the live Secret.
	FromCluster bool `json:"fromCluster,omitempty"`
	// RenewAt is set for a certificate.
	RenewAt time.Time `json:"renewAt,omitzero"`
}

func keptValues(values []generated.Value) []Kept {
	var kept []Kept
	for _, value := range values {
		for _, place := range value.Places {
			kept = append(kept, Kept{
				Namespace:   place.Namespace,
				Secret:      place.Secret,
				Key:         place.Key,
				Function:    value.Function,
				FromCluster: value.FromCluster,
				RenewAt:     value.Due,
			})
		}
	}
	slices.SortStableFunc(kept, func(a, b Kept) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Secret, b.Secret), cmp.Compare(a.Key, b.Key))
	})
	// A file with a password for each of its users is listed once.
	return slices.Compact(kept)
}

// Lookup is one of a chart's questions to the cluster, with its answer.
type Lookup struct {
	facts.Question

	// Found names what came back. It is empty when nothing did.
	Found []string `json:"found"`
	// Object is the answer, if that is one object. It is absent when Masked.
	Object json.RawMessage `json:"object,omitempty"`
	Masked bool            `json:"masked,omitempty"`
}

func (o Options) lookups(asked []engine.Lookup) []Lookup {
	var lookups []Lookup
	for _, each := range asked {
		lookup := Lookup{Question: each.Question, Found: append([]string{}, each.Found...), Object: each.Object}
		// All of a Secret is left out, since kubectl copies its data into an annotation.
		if each.IsSecret() && len(each.Found) > 0 && !o.ShowSecrets {
			lookup.Object = nil
			lookup.Masked = true
		}
		lookups = append(lookups, lookup)
	}
	return lookups
}

func (w *textWriter) kept(all []Kept) {
	if len(all) > 0 {
		w.line(1, "generated values, drawn once and kept:")
	}
	for _, kept := range all {
		origin := "from " + kept.Function
		if kept.FromCluster {
			origin += ", taken from the cluster"
		}
		if !kept.RenewAt.IsZero() {
			origin += ", renewed on " + kept.RenewAt.Format(time.DateOnly)
		}
		w.line(2, "Secret %s, key %s  %s", kept.Secret, kept.Key, w.Aside(origin))
	}
}

func (w *textWriter) lookups(all []Lookup) {
	if len(all) > 0 {
		w.line(1, "lookups:")
	}
	for _, lookup := range all {
		w.line(2, "%s = %s", lookup.Question, lookup.shown())
	}
}

func (l Lookup) shown() string {
	switch {
	case len(l.Found) == 0:
		return "nothing"
	case l.IsList():
		return shortened(fmt.Sprintf("%d found: %s", len(l.Found), strings.Join(l.Found, ", ")))
	case l.Masked:
		return mask.Hidden
	case l.Object == nil:
		return "an object that is too large to show"
	}
	return shortened(string(l.Object))
}
