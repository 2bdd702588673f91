// Package generated keeps the random values that templates put in Secrets.
//
// A draw is one call of a function such as randAlphaNum or genCA. Its identity
// is the Secret field that it ends up in, and never its place in a template:
// one helper draws for many fields, and files, subcharts and loop items come
// and go. The field is known only after rendering, so Settle renders more than once:
//
//  1. A first pass draws everything afresh, and records the calls (pass.go, draw.go, sketch.go, functions.go).
//  2. Each draw is located in the Secrets: by its text (tokens.go, regions.go), or
//     else by changing it and seeing which fields follow (locate.go, probe.go,
//     difference.go, loops.go).
//  3. A located draw gets the value that was kept for its field (match.go). If
//     there is none, it gets the one in the live Secret (live.go, adopt.go, align.go,
//     verify.go, workloads.go).
//  4. A draw that only repeats a Secret's template for a checksum gets the same value (twins.go).
//  5. A last pass hands out those values (settle.go).
//
// This file has the Value that a revision stores. secrets.go reads Secrets' fields, and
// standins.go has the live texts that replace what cannot be traced back to a draw.
package generated

import (
	"fmt"
	"slices"
	"time"

	"berth.dev/berth/internal/base/manifest"
)

// MaxUnused is how many values a slot keeps that its templates no longer ask
// for. A subchart that is switched off and on again then finds its password.
const MaxUnused = 1000

// Value is one kept result.
type Value struct {
	// Function is the template function that made it.
	Function string `json:"function"`
	// Parts is its text or, for a certificate, the certificate and the key.
	Parts [][]byte `json:"parts"`
	// Arguments is the digest of the call's arguments, where the result depends on them.
	Arguments string `json:"arguments,omitempty"`
	// Places are the fields that it reached. A value with none is a stand-in: a
	// text from the cluster, such as a hash, that replaces the function's own
	// result for these Arguments, since what it was made from is lost.
	Places []Place `json:"places,omitempty"`
	// Serial stays the same when the value is renewed.
	Serial string `json:"serial,omitempty"`
	// Repeat counts the earlier calls with a stand-in's Arguments. Two workloads
	// that hash the same Secret each have a live checksum of their own.
	Repeat int `json:"repeat,omitempty"`
	// Idle says that the last render did not ask for the value.
	Idle bool `json:"idle,omitempty"`
	// Due is when a certificate has lived two thirds of its life.
	Due time.Time `json:"due,omitzero"`
	// FromCluster says that the value was taken from a live object.
	FromCluster bool `json:"fromCluster,omitempty"`
	// Partial says that the cluster held only one part of a certificate, so the key cannot sign.
	Partial bool `json:"partial,omitempty"`

	// isSketch marks a likeness of a key, which no last pass hands out.
	isSketch bool
}

// Field is one key of one Secret.
type Field struct {
	Namespace string `json:"namespace"`
	Secret    string `json:"secret"`
	Key       string `json:"key"`
}

// Place is where in a field a value stands.
type Place struct {
	Field

	// Whole says that the field holds no other text.
	Whole bool `json:"whole,omitempty"`
	// The field has Of draws of this sort, and this is the one at Index.
	Index int `json:"index,omitempty"`
	Of    int `json:"of"`
	// Before and After are the words around it, which tell a file's passwords apart.
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

// Request is what Settle needs to know of the App.
type Request struct {
	// Keep is false for a render that nobody stores. Its templates then run once.
	Keep bool
	// Kept are the slot's values, latest first.
	Kept []Value
	// Regenerate names Secrets that get new values.
	Regenerate Names
	// Rendered names the Secrets whose contents the last render decided. A new
	// draw in one of them replaces what a user gave, so it is not taken from the cluster.
	Rendered map[string]bool
	// Running says that the App's objects exist, and that no revision tells of them.
	Running bool
	// Landing returns the namespace in which an object with the given one is applied.
	Landing func(namespace string) string
	// Later returns what the following steps make of a stream. It is nil if they change no Secret.
	Later func(manifest.Stream) manifest.Stream
}

// Names are Secrets, each as NAME or NAMESPACE/NAME.
type Names []string

// Has reports whether a Secret is among the names.
func (n Names) Has(namespace, name string) bool {
	return slices.Contains(n, name) || slices.Contains(n, namespace+"/"+name)
}

// Holds reports whether a value stands in one of the Secrets.
func (n Names) Holds(value Value) bool {
	return slices.ContainsFunc(value.Places, func(place Place) bool { return n.Has(place.Namespace, place.Secret) })
}

// Unused returns the earlier values that none of the current ones continues, up to MaxUnused.
func Unused(earlier, current []Value) []Value {
	type identity struct {
		serial string
		field  Field
	}
	identities := func(value Value) []identity {
		if len(value.Places) == 0 {
			return []identity{{serial: fmt.Sprint(value.Function, value.Arguments, value.Repeat)}}
		}
		var all []identity
		for _, place := range value.Places {
			all = append(all, identity{value.Serial, place.Field})
		}
		return all
	}
	inUse := map[identity]bool{}
	for _, value := range current {
		for _, id := range identities(value) {
			inUse[id] = true
		}
	}
	unused := slices.DeleteFunc(slices.Clone(earlier), func(value Value) bool {
		return slices.ContainsFunc(identities(value), func(id identity) bool { return inUse[id] })
	})
	for i := range unused {
		unused[i].Idle = true
	}
	return unused[:min(len(unused), MaxUnused)]
}

// AreWhole reports whether each stored value has as many parts as its function returns.
func AreWhole(values []Value) bool {
	return !slices.ContainsFunc(values, func(value Value) bool {
		family := functions[value.Function].family
		if family == "certificate" || family == "authority" {
			return len(value.Parts) != certificateParts
		}
		return len(value.Parts) != 1
	})
}

// Secrets returns the texts of the values that are long enough to be masked
// without hiding ordinary words.
func Secrets(values []Value) [][]byte {
	var texts [][]byte
	for _, value := range values {
		for _, part := range value.Parts {
			if len(value.Places) > 0 && value.Function != "now" && len(part) >= shortestToken {
				texts = append(texts, part)
			}
		}
	}
	return texts
}
