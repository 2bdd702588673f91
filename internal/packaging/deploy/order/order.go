// Package order decides what each change to a cluster must wait for.
//
// There are two kinds of wait. Built-in ranks only need the earlier ranks of the
// same slot to be written, since a claim may stay pending until its pod exists.
// Edges, from change rules and to an object's namespace and definition, need health.
package order

import (
	"fmt"
	"slices"
	"strings"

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
	for i := range changes {
		g.addRules(i, true)
	}
	cycles := map[string]error{}
	visits := make([]visit, len(changes))
	for i, change := range changes {
		if cycle := g.raise(i, visits, nil); cycle != nil && cycles[change.Slot] == nil {
			cycles[change.Slot] = g.describe(cycle)
		}
	}
	return g.steps, cycles
}

type group struct {
	slot, name string
	deleted    bool
}

type slotRule struct {
	slot string
	rule Rule
}

type graph struct {
	changes []Change
	steps   []Step
	members map[group][]int
	slots   []string
	holders map[slotRule]bool
}

// The groups for namespaces and definitions have a space, so no rule can name them.
func namespaceGroup(name string) string  { return "namespace " + name }
func definitionGroup(kind string) string { return "definition " + kind }

func newGraph(changes []Change) *graph {
	g := &graph{changes: changes, members: map[group][]int{}, holders: map[slotRule]bool{}}
	for i, change := range changes {
		g.steps = append(g.steps, Step{Rank: change.rank(), Late: change.late()})
		names := append(change.builtinGroups(), change.Groups...)
		if change.Ref.GroupKind() == kube.Namespace {
			names = append(names, namespaceGroup(change.Ref.Name))
		} else if change.Defines != "" {
			names = append(names, definitionGroup(change.Defines))
		}
		for _, name := range names {
			key := group{change.Slot, name, change.Delete}
			g.members[key] = append(g.members[key], i)
		}
		for _, rule := range change.Rules {
			g.holders[slotRule{change.Slot, rule}] = true
		}
		g.slots = append(g.slots, change.Slot)
	}
	g.slots = slices.Compact(slices.Sorted(slices.Values(g.slots)))
	return g
}

// nearest returns a group's members in a slot, or else in the default slot.
func (g *graph) nearest(key group) []int {
	if members := g.members[key]; len(members) > 0 {
		return members
	}
	key.slot = ""
	return g.members[key]
}

func (g *graph) addContainers(i int) {
	change := g.changes[i]
	if change.Delete || change.Unranked {
		return
	}
	for _, name := range []string{namespaceGroup(change.Ref.Namespace), definitionGroup(change.Ref.GroupKind().String())} {
		for _, container := range g.nearest(group{slot: change.Slot, name: name}) {
			g.link(i, container, false)
		}
	}
}

func (g *graph) addRules(i int, optional bool) {
	change := g.changes[i]
	for _, rule := range change.Rules {
		if rule.OnDelete != change.Delete || rule.Optional != optional {
			continue
		}
		if !rule.Before {
			for _, member := range g.nearest(group{change.Slot, rule.Group, rule.GroupDeleted}) {
				g.link(i, member, optional)
			}
			continue
		}
		for _, slot := range g.slots {
			// A shared object goes before a slot's members, unless that slot has its own copy of the rule.
			if slot == change.Slot || change.Slot == "" && !g.holders[slotRule{slot, rule}] {
				for _, member := range g.members[group{slot, rule.Group, rule.GroupDeleted}] {
					g.link(member, i, optional)
				}
			}
		}
	}
}

func (g *graph) link(later, earlier int, optional bool) {
	if later != earlier && (!optional || !g.reaches(earlier, later, map[int]bool{})) {
		g.steps[later].After = append(g.steps[later].After, earlier)
	}
}

func (g *graph) reaches(from, to int, seen map[int]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(g.steps[from].After, func(next int) bool { return g.reaches(next, to, seen) })
}

type visit int

const (
	unvisited visit = iota
	open
	closed
)

// raise lifts a step to the rank of what it waits for, so that a change rule
// wins over the built-in order. It returns a cycle if it meets one.
func (g *graph) raise(i int, visits []visit, trail []int) (cycle []int) {
	switch visits[i] {
	case open:
		return append(trail[slices.Index(trail, i):], i)
	case closed:
		return nil
	}
	visits[i] = open
	defer func() { visits[i] = closed }()
	for _, earlier := range g.steps[i].After {
		if g.changes[earlier].Slot != g.changes[i].Slot {
			continue
		}
		if cycle := g.raise(earlier, visits, append(trail, i)); cycle != nil {
			return cycle
		}
		g.steps[i].Rank = max(g.steps[i].Rank, g.steps[earlier].Rank)
	}
	return nil
}

func (g *graph) describe(cycle []int) error {
	var names []string
	for _, i := range cycle {
		names = append(names, g.changes[i].Ref.String())
	}
	return fmt.Errorf("change rules form a cycle: %s; remove one of the rules", strings.Join(names, " waits for "))
}
