package app

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// follow walks the table through some events, and returns the states that it passes.
func follow(t *testing.T, events ...event) []state {
	t.Helper()
	var passed []state
	last, err := walk(func(current state) (event, error) {
		if len(events) == 0 {
			t.Fatalf("after %v the App is %s, which still has work", passed, current)
		}
		passed = append(passed, current)
		next := events[0]
		events = events[1:]
		return next, nil
	})
	if err != nil || len(events) > 0 {
		t.Fatalf("stopped at %s with %v left: %v", last, events, err)
	}
	return append(passed, last)
}

func TestTheLivesOfAnApp(t *testing.T) {
	for name, life := range map[string]struct {
		events []event
		states []state
	}{
		"an install": {
			[]event{done, done, syncDue, done, done, done},
			[]state{observed, checkingDependencies, connecting, fetching, rendering, deploying, ready},
		},
		"drift needs no fetch": {
			[]event{done, done, done, done},
			[]state{observed, checkingDependencies, connecting, deploying, ready},
		},
		"a source that is down does not stop repairs": {
			[]event{done, done, syncDue, faulted, faulted},
			[]state{observed, checkingDependencies, connecting, fetching, repairing, failed},
		},
		"nor does one that hangs": {
			[]event{done, done, syncDue, mustWait, mustWait},
			[]state{observed, checkingDependencies, connecting, fetching, repairing, postponed},
		},
		"a failed upgrade goes back": {
			[]event{done, done, syncDue, done, done, rejected, done, wentBack},
			[]state{observed, checkingDependencies, connecting, fetching, rendering, deploying, rollingBack, deploying, rolledBack},
		},
		"a lost revision is rendered again": {
			[]event{done, done, done, revisionLost, done, done, mustWait},
			[]state{observed, checkingDependencies, connecting, deploying, fetching, rendering, deploying, progressing},
		},
		"a new App makes no request while it waits for another": {
			[]event{done, dependencyAwaited},
			[]state{observed, checkingDependencies, waiting},
		},
		"a running one is repaired meanwhile": {
			[]event{done, done, stillBlocked, dependencyAwaited},
			[]state{observed, checkingDependencies, connecting, repairing, waiting},
		},
		"a pause": {
			[]event{pauseRequested},
			[]state{observed, paused},
		},
		"a slow deletion": {
			[]event{deletionRequested, mustWait},
			[]state{observed, deleting, terminating},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := follow(t, life.events...); !slices.Equal(got, life.states) {
				t.Errorf("passed %v, want %v", got, life.states)
			}
		})
	}
}

// reachable returns the states that some events lead to from one, without passing through avoided.
func reachable(from, avoided state) []state {
	found := []state{from}
	for i := 0; i < len(found); i++ {
		for _, next := range transitions[found[i]] {
			if next != avoided && !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return found
}

func TestEveryStateIsReachedAndCanComeToRest(t *testing.T) {
	rests := func(s state) bool { return transitions[s] == nil }
	for current := range transitions {
		if !slices.Contains(reachable(observed, ""), current) {
			t.Errorf("nothing leads to %s", current)
		}
		if !slices.ContainsFunc(reachable(current, ""), rests) {
			t.Errorf("an App that is %s never comes to rest", current)
		}
	}
}

func TestAnAppIsReadyOnlyByWayOfADeploy(t *testing.T) {
	if slices.Contains(reachable(observed, deploying), ready) {
		t.Error("Ready can be reached without Deploying")
	}
	if slices.Contains(reachable(repairing, ""), ready) {
		t.Error("an App that is kept from its next revision can be Ready")
	}
	if got := reachable(deleting, ""); slices.Contains(got, deploying) || slices.Contains(got, repairing) {
		t.Errorf("an App that is being deleted can be written: %v", got)
	}
}

func TestAWalkStopsAtAnErrorAndAtAnImpossibleEvent(t *testing.T) {
	interrupted := errors.New("interrupted")
	if last, err := walk(func(state) (event, error) { return done, interrupted }); last != observed || !errors.Is(err, interrupted) {
		t.Errorf("got %s, %v", last, err)
	}
	if _, err := walk(func(state) (event, error) { return rejected, nil }); err == nil || !strings.Contains(err.Error(), "cannot happen") {
		t.Errorf("got %v", err)
	}
}
