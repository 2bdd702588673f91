package ui

import (
	"context"
	"slices"

	"berth.dev/berth/internal/fleet"
)

// missingState is the state of a dependency that is not among the installs.
const missingState = "Missing"

// The most installs that are drawn, beyond which a picture helps nobody.
const (
	maxAround  = 60
	maxInGraph = 300
)

// graph is the installs that dependsOn joins.
type graph struct {
	installs   map[fleet.Key]fleet.Install
	dependents map[fleet.Key][]fleet.Key
	// order has the failing installs first.
	order []fleet.Key
}

// newGraph leaves out the installs that have no edge. Those in fresher replace their namesakes in all.
func newGraph(all []fleet.Install, fresher ...fleet.Install) graph {
	g := graph{installs: map[fleet.Key]fleet.Install{}, dependents: map[fleet.Key][]fleet.Key{}}
	for i := range all {
		for _, dependency := range all[i].DependsOn {
			g.dependents[dependency] = append(g.dependents[dependency], all[i].Key)
		}
	}
	for i := range all {
		install := &all[i]
		if len(install.DependsOn) > 0 || len(g.dependents[install.Key]) > 0 {
			g.installs[install.Key] = *install
			g.order = append(g.order, install.Key)
		}
	}
	for _, install := range fresher {
		g.installs[install.Key] = install
	}
	return g
}

// install returns a stand-in for a dependency that does not exist.
func (g graph) install(key fleet.Key) fleet.Install {
	if install, ok := g.installs[key]; ok {
		return install
	}
	return fleet.Install{Key: key, State: missingState, Cause: "There is no such install, or you may not read it."}
}

func (g graph) dependenciesOf(key fleet.Key) []fleet.Key { return g.installs[key].DependsOn }

func (g graph) dependentsOf(key fleet.Key) []fleet.Key { return g.dependents[key] }

// reach returns start and what next leads to from there, nearest first, up to a limit.
func reach(start fleet.Key, limit int, next func(fleet.Key) []fleet.Key) (keys []fleet.Key, cut bool) {
	keys = []fleet.Key{start}
	seen := map[fleet.Key]bool{start: true}
	for i := 0; i < len(keys); i++ {
		for _, key := range next(keys[i]) {
			if seen[key] {
				continue
			}
			if len(keys) >= limit {
				return keys, true
			}
			seen[key] = true
			keys = append(keys, key)
		}
	}
	return keys, false
}

// blocker returns the nearest dependency that is not ready for a reason of its own. A cycle has none.
func (g graph) blocker(key fleet.Key) *fleet.Install {
	throughWaits := func(key fleet.Key) []fleet.Key {
		if g.install(key).State != fleet.Waiting {
			return nil
		}
		return g.dependenciesOf(key)
	}
	keys, _ := reach(key, len(g.installs)+maxAround, throughWaits)
	for _, key := range keys {
		if install := g.install(key); install.State != fleet.Ready && install.State != fleet.Waiting {
			return &install
		}
	}
	return nil
}

// around draws what an install needs and what needs it, or returns nil if there is neither.
func (g graph) around(key fleet.Key) *drawing {
	needed, cutNeeded := reach(key, maxAround/2, g.dependenciesOf)
	needing, cutNeeding := reach(key, maxAround/2, g.dependentsOf)
	keys := needed
	for _, dependent := range needing {
		if !slices.Contains(keys, dependent) {
			keys = append(keys, dependent)
		}
	}
	if len(keys) == 1 && len(g.dependenciesOf(key)) == 0 {
		return nil
	}
	d := g.draw(keys, key)
	d.Cut = cutNeeded || cutNeeding
	return &d
}

// graphView is a drawing for each group of installs that depend on each other.
type graphView struct {
	Drawings []drawing
	// Cut is true when there are more installs with dependencies than are drawn.
	Cut   bool
	Stale string
}

func (s *Server) graph(ctx context.Context, _ request) (content, error) {
	snapshot, stale, err := s.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	g := newGraph(snapshot.Installs)
	if len(g.order) == 0 {
		return nil, emptyError("No install depends on another. Give one spec.dependsOn to have it wait for others.")
	}
	neighbours := func(key fleet.Key) []fleet.Key { return slices.Concat(g.dependenciesOf(key), g.dependentsOf(key)) }

	v := graphView{Stale: stale}
	drawn := map[fleet.Key]bool{}
	for _, start := range g.order {
		if drawn[start] {
			continue
		}
		if len(drawn) >= maxInGraph {
			v.Cut = true
			break
		}
		group, cut := reach(start, maxInGraph-len(drawn), neighbours)
		v.Cut = v.Cut || cut
		for _, key := range group {
			drawn[key] = true
		}
		v.Drawings = append(v.Drawings, g.draw(group, fleet.Key{}))
	}
	return v, nil
}
