package app

import "fmt"

// state is where one reconcile of an App stands. A reconcile starts at observed,
// does the work of each state that it enters, and stops at one that has no way out.
type state string

const (
	// observed: the App has been read.
	observed state = "Observed"
	// checkingDependencies: the Apps that it depends on are looked up in the cache.
	checkingDependencies state = "CheckingDependencies"
	// connecting: its cluster is reached, and its inventory and current revision are read.
	connecting state = "Connecting"
	// fetching: its sources are fetched, in the background if they are slow.
	fetching state = "Fetching"
	// rendering: if the inputs are new, they become the next revision, which is stored.
	rendering state = "Rendering"
	// deploying: the objects are brought to the current revision. Hooks run here too.
	deploying state = "Deploying"
	// repairing: the same, while something keeps the App from its next revision.
	repairing state = "Repairing"
	// rollingBack: a revision that takes back the failed slots is stored.
	rollingBack state = "RollingBack"
	// deleting: the objects are removed.
	deleting state = "Deleting"

	// A reconcile stops at these. It goes on from observed when the App is next woken.
	ready       state = "Ready"
	progressing state = "Progressing"
	failed      state = "Failed"
	rolledBack  state = "RolledBack"
	paused      state = "Paused"
	// waiting: an App that it depends on is not ready.
	waiting state = "Waiting"
	// postponed: there is nothing to report yet.
	postponed state = "Postponed"
	// terminating: some objects have yet to go.
	terminating state = "Terminating"
	deleted     state = "Deleted"
)

// event is how the work of a state ended.
type event string

const (
	done     event = "done"
	mustWait event = "must wait"
	faulted  event = "faulted"

	deletionRequested event = "deletion requested"
	pauseRequested    event = "pause requested"
	// syncDue: the App, one of its inputs or its period asks for a fetch.
	syncDue event = "sync due"
	// stillBlocked: no sync can begin, and the App is not at the revision that its spec describes.
	stillBlocked event = "still blocked"
	// dependencyAwaited: an App that it depends on is not ready, and nothing else is left to do.
	dependencyAwaited event = "dependency awaited"
	// revisionLost: the current revision is needed, and cannot be read.
	revisionLost event = "revision lost"
	// rejected: a slot has failed, and has a good revision to go back to.
	rejected event = "rejected"
	// wentBack: the current revision is a rollback of the default slot.
	wentBack event = "went back"
)

// transitions is the whole life of an App.
var transitions = map[state]map[event]state{
	observed:             {done: checkingDependencies, mustWait: postponed, pauseRequested: paused, deletionRequested: deleting},
	checkingDependencies: {done: connecting, mustWait: postponed, dependencyAwaited: waiting},
	connecting:           {done: deploying, syncDue: fetching, stillBlocked: repairing, faulted: failed},
	fetching:             {done: rendering, mustWait: repairing, faulted: repairing},
	rendering:            {done: deploying, faulted: repairing},
	deploying:            {done: ready, mustWait: progressing, faulted: failed, revisionLost: fetching, rejected: rollingBack, wentBack: rolledBack},
	repairing:            {mustWait: postponed, faulted: failed, dependencyAwaited: waiting},
	rollingBack:          {done: deploying, faulted: failed},
	deleting:             {done: deleted, mustWait: terminating},
}

// walk does the work of one state after another, and returns the one at which it stops.
// An error means that the work was interrupted, and that nothing was learnt.
func walk(work func(state) (event, error)) (state, error) {
	current := observed
	for transitions[current] != nil {
		happened, err := work(current)
		if err != nil {
			return current, err
		}
		next, allowed := transitions[current][happened]
		if !allowed {
			return current, fmt.Errorf("internal error: %q cannot happen to an App that is %s", happened, current)
		}
		current = next
	}
	return current, nil
}
