// Package facts is what a render may know of the cluster, as plain data.
//
//   - facts.go has what the caller supplies: the Cluster, and Answers to Questions.
//   - inquiry.go has the Inquiry through which one step reads them. It notes what was asked.
//   - assumptions.go has those notes, which tell later whether the step must run again.
//   - lookup.go decides which changes to a looked-up object count.
//   - field.go reads one Field of an object, for an objectRef.
package facts

import (
	"cmp"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/buildinfo"
)

// Cluster is the API server's description of itself.
type Cluster struct {
	// Version is the API server's, such as v1.34.0. Empty means the client library's.
	Version string
	// APIs are the served group versions (apps/v1) and kinds (apps/v1/Deployment), sorted.
	APIs []string
}

func (c Cluster) version() string {
	return cmp.Or(c.Version, "v"+buildinfo.Kubernetes)
}

func (c Cluster) serves(api string) bool {
	return slices.Contains(c.APIs, api)
}

// Question asks for one object or, with no name, for a list.
type Question struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Namespace means nothing for a cluster-scoped kind. A list with none covers every namespace.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// IsList reports whether the question asks for every object of its kind.
func (q Question) IsList() bool { return q.Name == "" }

// IsSecret reports whether the answer holds Secret data.
func (q Question) IsSecret() bool { return q.APIVersion == "v1" && q.Kind == "Secret" }

// String returns the question as `v1 Secret demo/db`, with * for the name of a list.
func (q Question) String() string {
	name := cmp.Or(q.Name, "*")
	if q.Namespace != "" {
		name = q.Namespace + "/" + name
	}
	return strings.Join([]string{q.APIVersion, q.Kind, name}, " ")
}

// Sorted returns the questions in order, each once.
func Sorted(questions []Question) []Question {
	sorted := slices.Clone(questions)
	slices.SortFunc(sorted, func(a, b Question) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(sorted)
}

// Answer is what the cluster said. The zero Answer means that the object does not exist.
type Answer struct {
	// Object is the JSON of the object, or of the list.
	Object []byte
	// Error is a lasting refusal, such as a missing permission or a kind that is not served.
	Error string
}

// Found reports whether the cluster returned an object or a list.
func (a Answer) Found() bool { return len(a.Object) > 0 }

// Answers holds the answer to each question that the caller has asked.
type Answers map[Question]Answer
