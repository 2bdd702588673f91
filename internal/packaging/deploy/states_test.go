package deploy

import (
	"errors"
	"maps"
	"slices"
	"testing"
)

// walk returns every path from a phase to a final one that repeats no phase.
func walk(from phase, trail []phase) (paths [][]phase) {
	trail = append(slices.Clone(trail), from)
	if from.final() {
		return [][]phase{trail}
	}
	for _, next := range transitions[from] {
		if !slices.Contains(trail, next) {
			paths = append(paths, walk(next, trail)...)
		}
	}
	return paths
}

func TestEveryPhaseIsReachedAndLeadsToAnEnd(t *testing.T) {
	reached := map[phase]bool{}
	for _, path := range slices.Concat(walk(rolloutPlanned, nil), walk(objectUnchecked, nil)) {
		for _, p := range path {
			reached[p] = true
		}
	}
	for _, p := range slices.Sorted(maps.Keys(transitions)) {
		if !reached[p] {
			t.Errorf("no path to an end leads through %s", p)
		}
	}
}

func TestARolloutRecordsBeforeItWritesAndCompletesOnlyAfterHealth(t *testing.T) {
	for _, path := range walk(rolloutPlanned, nil) {
		writing := slices.Index(path, rolloutWriting)
		if writing >= 0 && !slices.Contains(path[:writing], rolloutBeforeWrites) {
			t.Errorf("%v writes before it records", path)
		}
		end := path[len(path)-1]
		if end == rolloutAborted && writing >= 0 {
			t.Errorf("%v writes, and does not save its progress", path)
		}
		health := slices.Index(path, rolloutCheckingHealth)
		afterHealth := slices.Index(path, rolloutAfterHealth)
		inOrder := 0 < writing && writing < health && health < afterHealth
		if end == rolloutComplete && !inOrder {
			t.Errorf("%v completes early", path)
		}
		for _, p := range path[1 : len(path)-1] {
			if rolloutWork[p] == nil {
				t.Errorf("the phase %s has no work", p)
			}
		}
	}
}

func TestAnObjectHoldsBackOthersUntilItsChangeIsMade(t *testing.T) {
	for _, c := range []struct {
		events     []event
		want       phase
		unfinished bool
	}{
		{[]event{foundNothing}, objectIdle, false},
		{[]event{readFailed}, objectUnreadable, false},
		{[]event{failed}, objectRefused, true},
		{[]event{foundChange, heldBack, heldBack}, objectBlocked, true},
		{[]event{foundChange, heldBack, released, succeeded}, objectIdle, false},
		{[]event{foundChange, mustWait}, objectWaiting, true},
		{[]event{foundChange, failed}, objectRefused, true},
		{[]event{foundChange, removed}, objectGone, false},
		{[]event{foundChange, heldBack, deferred}, objectDeferred, false},
		// A change that skips its turn is a fault of berth's, and must show.
		{[]event{foundChange, heldBack, succeeded}, objectRefused, true},
	} {
		obj := &managedObject{phase: objectUnchecked}
		for _, e := range c.events {
			obj.fire(e)
		}
		if obj.phase != c.want || obj.unfinished() != c.unfinished {
			t.Errorf("%q led to %s (unfinished: %t), want %s", c.events, obj.phase, obj.unfinished(), c.want)
		}
	}
}

func TestAPlanIsAppliedOnlyOnce(t *testing.T) {
	plan := &Plan{rollout: &rollout{phase: rolloutComplete}}
	if _, err := (App{}).Apply(t.Context(), plan); !errors.Is(err, errPlanUsed) {
		t.Errorf("got %v", err)
	}
}
