package facts

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Assumptions are the facts that a render read. They hold names and digests
// alone, so a controller can keep those of every App in memory.
type Assumptions struct {
	// Version is the API server's, if the render asked for it.
	Version string `json:"version,omitempty"`
	// Served and NotServed are the single APIs that the render asked about, sorted.
	Served    []string `json:"served,omitempty"`
	NotServed []string `json:"notServed,omitempty"`
	// AllAPIs is the digest of the whole list, if the render read that.
	AllAPIs string   `json:"allAPIs,omitempty"`
	Lookups []Lookup `json:"lookups,omitempty"`
	// Until is when the first generated certificate is due for renewal. Zero means never.
	Until time.Time `json:"until,omitzero"`
}

// Questions returns what the caller must answer before it calls Hold.
func (a Assumptions) Questions() []Question {
	var questions []Question
	for _, lookup := range a.Lookups {
		questions = append(questions, lookup.Question)
	}
	return Sorted(questions)
}

// NeedsAPIs reports whether Hold reads Cluster.APIs.
func (a Assumptions) NeedsAPIs() bool {
	return a.AllAPIs != "" || len(a.Served)+len(a.NotServed) > 0
}

// Hold reports whether every fact is as it was and no certificate is due. It runs no template.
func (a Assumptions) Hold(cluster Cluster, answers Answers, now time.Time) bool {
	return a.Change(cluster, answers, now) == ""
}

// Change describes the first assumption that no longer holds, or returns "".
func (a Assumptions) Change(cluster Cluster, answers Answers, now time.Time) string {
	if !a.Until.IsZero() && !now.Before(a.Until) {
		return "a generated certificate is due for renewal"
	}
	if a.Version != "" && a.Version != cluster.version() {
		return "the cluster's version is now " + cluster.version()
	}
	for _, api := range a.Served {
		if !cluster.serves(api) {
			return "the cluster no longer serves " + api
		}
	}
	for _, api := range a.NotServed {
		if cluster.serves(api) {
			return "the cluster now serves " + api
		}
	}
	if a.AllAPIs != "" && a.AllAPIs != digestOf(cluster.APIs) {
		return "the cluster's list of APIs changed"
	}
	for _, lookup := range a.Lookups {
		answer, answered := answers[lookup.Question]
		if !answered || lookup.digest(answer) != lookup.Digest {
			return fmt.Sprintf("the lookup of %s has another answer", lookup.Question)
		}
	}
	return ""
}

// Add makes a hold only while other does too.
func (a *Assumptions) Add(other Assumptions) {
	a.Version = cmp.Or(a.Version, other.Version)
	a.AllAPIs = cmp.Or(a.AllAPIs, other.AllAPIs)
	for _, api := range other.Served {
		a.Served = withName(a.Served, api)
	}
	for _, api := range other.NotServed {
		a.NotServed = withName(a.NotServed, api)
	}
	for _, lookup := range other.Lookups {
		if !slices.ContainsFunc(a.Lookups, lookup.equals) {
			a.Lookups = append(a.Lookups, lookup)
		}
	}
	a.EndBy(other.Until)
}

// Sort puts the lookups in order.
func (a *Assumptions) Sort() {
	slices.SortStableFunc(a.Lookups, func(x, y Lookup) int { return cmp.Compare(x.String()+x.FieldPath, y.String()+y.FieldPath) })
}

// EndBy makes the assumptions lapse at a time, unless that is zero or they lapse sooner.
func (a *Assumptions) EndBy(due time.Time) {
	if due.IsZero() {
		return
	}
	if a.Until.IsZero() || due.Before(a.Until) {
		a.Until = due
	}
}

// digestOf hashes plain data by its JSON, in which the keys of a map are sorted.
func digestOf[T any](value T) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value)
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
