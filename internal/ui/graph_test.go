package ui

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"berth.dev/berth/internal/fleet"
)

func key(number int) fleet.Key { return fleet.Key{Namespace: "demo", Name: fmt.Sprint("app", number)} }

// Half of the random graphs have cycles and dependencies that do not exist.
func TestADrawingHasEveryEdgeAndNoTwoNodesInOnePlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		acyclic := round%2 == 0
		installs := make([]fleet.Install, 1+random.IntN(12))
		edges := 0
		for i := range installs {
			installs[i].Key = key(i)
			for j := range len(installs) + 1 {
				if random.IntN(4) == 0 && (j < i || !acyclic) {
					installs[i].DependsOn = append(installs[i].DependsOn, key(j))
					edges++
				}
			}
		}
		var keys []fleet.Key
		for i := range len(installs) + 1 {
			keys = append(keys, key(i))
		}
		g := newGraph(installs)
		d := g.draw(keys, key(0))

		places := map[[2]int]bool{}
		columns := map[fleet.Key]int{}
		for _, n := range d.Nodes {
			places[[2]int{n.X, n.Y}] = true
			columns[n.Key] = n.X
			if n.X < 0 || n.X+nodeWidth > d.Width || n.Y+nodeHeight > d.Height {
				t.Fatalf("round %d: %s is outside the drawing", round, n.Key)
			}
		}
		if len(places) != len(keys) || len(d.Edges) != edges {
			t.Fatalf("round %d: %d places for %d nodes, and %d of %d edges", round, len(places), len(keys), len(d.Edges), edges)
		}
		for _, install := range installs {
			for _, dependency := range install.DependsOn {
				if acyclic && columns[dependency] >= columns[install.Key] {
					t.Fatalf("round %d: %s is not to the right of %s", round, install.Key, dependency)
				}
			}
		}
	}
}

func TestAWaitComesDownToTheInstallThatFails(t *testing.T) {
	g := newGraph([]fleet.Install{
		{Key: key(0), State: fleet.Waiting, DependsOn: []fleet.Key{key(1), key(2)}},
		{Key: key(1), State: fleet.Ready, DependsOn: []fleet.Key{key(9)}},
		{Key: key(2), State: fleet.Waiting, DependsOn: []fleet.Key{key(3)}},
		{Key: key(3), State: fleet.Failed},
		{Key: key(4), State: fleet.Waiting, DependsOn: []fleet.Key{key(4)}},
		{Key: key(5), State: fleet.Waiting, DependsOn: []fleet.Key{key(9)}},
	})
	if got := g.blocker(key(0)); got == nil || got.Key != key(3) {
		t.Errorf("through a chain: %+v", got)
	}
	if got := g.blocker(key(4)); got != nil {
		t.Errorf("in a cycle: %+v", got)
	}
	if got := g.blocker(key(5)); got == nil || got.State != missingState {
		t.Errorf("for a missing dependency: %+v", got)
	}
}
