package order

import (
	"slices"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// group is a change group within one slot. Its deletions are a group apart from its upserts.
type group struct {
	slot, name string
	deleted    bool
}

// slotRule is a change rule within one slot.
type slotRule struct {
	slot string
	rule Rule
}

// graph holds the changes and their steps, which have the same indexes.
type graph struct {
	changes []Change
	steps   []Step
	members map[group][]int
	slots   []string
	// holders says which slots have an object with a given rule.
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

// addContainers has an object wait for its namespace and for the definition of its kind.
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

// addRules adds the edges of a change's optional rules, or of its others.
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
			inherited := change.Slot == "" && !g.holders[slotRule{slot, rule}]
			if slot == change.Slot || inherited {
				for _, member := range g.members[group{slot, rule.Group, rule.GroupDeleted}] {
					g.link(member, i, optional)
				}
			}
		}
	}
}

// link has one change wait for another, unless the edge is optional and would close a cycle.
func (g *graph) link(later, earlier int, optional bool) {
	if later == earlier {
		return
	}
	if optional && g.reaches(earlier, later, map[int]bool{}) {
		return
	}
	g.steps[later].After = append(g.steps[later].After, earlier)
}

// reaches reports whether one change waits for another, directly or not.
func (g *graph) reaches(from, to int, seen map[int]bool) bool {
	if from == to {
		return true
	}
	if seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(g.steps[from].After, func(next int) bool { return g.reaches(next, to, seen) })
}
