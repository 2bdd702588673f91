package order

import (
	"fmt"
	"slices"
	"strings"
)

// visit is how far a depth-first search has come with one change. To meet an open one again is a cycle.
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
		// Ranks count within a slot, and the default slot never waits for another.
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

// describe names the changes of a cycle, each of which waits for the next.
func (g *graph) describe(cycle []int) error {
	var names []string
	for _, i := range cycle {
		names = append(names, g.changes[i].Ref.String())
	}
	return fmt.Errorf("change rules form a cycle: %s; remove one of the rules", strings.Join(names, " waits for "))
}
