// Package order decides what each change to a cluster must wait for.
//
// There are two kinds of wait. Built-in ranks only need the earlier ranks of the
// same slot to be written, since a claim may stay pending until its pod exists.
// Edges, from change rules and to an object's namespace and definition, need health.
//
//	order.go  Plan, which gives each change its step
//	rank.go   the built-in ranks and groups
//	rule.go   what a package says of an object's place
//	graph.go  the edges between changes
//	cycle.go  raising ranks along the edges, and finding cycles
package order

import (
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Change is one object to apply or delete.
type Change struct {
	Sequence
	Ref kube.Ref
	// Slot is empty for the default slot. Other slots may wait for that one, and never for each other.
	Slot   string
	Delete bool
	// Awaited is true of an object that something else will create.
	Awaited bool
}

// Step is one change's place in the order.
type Step struct {
	// Rank is never lower than that of a change in After that has the same slot.
	Rank Rank
	// Late steps go after whatever else in their rank can go.
	Late bool
	// After lists, by index, the changes that must be healthy or gone first.
	After []int
}

// Plan returns a step for each change, and an error for each slot whose rules form a cycle.
func Plan(changes []Change) ([]Step, map[string]error) {
	g := newGraph(changes)
	for i := range changes {
		g.addContainers(i)
		g.addRules(i, false)
	}
	// Optional rules come last, so that they are the ones to give way.
	for i := range changes {
		g.addRules(i, true)
	}
	cycles := map[string]error{}
	visits := make([]visit, len(changes))
	for i, change := range changes {
		cycle := g.raise(i, visits, nil)
		if cycle != nil && cycles[change.Slot] == nil {
			cycles[change.Slot] = g.describe(cycle)
		}
	}
	return g.steps, cycles
}
