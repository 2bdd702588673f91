package deploy

import "fmt"

// phase is the state of a rollout, or of one of its objects. A rollout lasts
// for one call. The next call starts a new one from what the inventory says.
type phase string

// The phases of a rollout.
const (
	// rolloutPlanned has written nothing, and may be shown to a person first.
	rolloutPlanned phase = "Planned"
	// rolloutBeforeWrites does what must precede the first change to an object.
	rolloutBeforeWrites phase = "BeforeWrites"
	// rolloutWriting creates, updates and deletes objects, as far as their order allows.
	rolloutWriting phase = "Writing"
	// rolloutCheckingHealth has no change left to make.
	rolloutCheckingHealth phase = "CheckingHealth"
	// rolloutAfterHealth does what must follow once every object is ready, or gone.
	rolloutAfterHealth phase = "AfterHealth"

	// rolloutComplete has nothing left to do.
	rolloutComplete phase = "Complete"
	// rolloutSuspended waits for the cluster, and the caller is to call again.
	rolloutSuspended phase = "Suspended"
	// rolloutFailed did what it could, and something was refused or is broken.
	rolloutFailed phase = "Failed"
	// rolloutAborted stopped before it could record its plan, and so has no progress to save.
	rolloutAborted phase = "Aborted"
)

// The phases of an object.
const (
	// objectUnchecked has not been compared with the cluster.
	objectUnchecked phase = "Unchecked"
	// objectDue has a change that is yet to be tried.
	objectDue phase = "Due"
	// objectBlocked has a change whose turn has not come.
	objectBlocked phase = "Blocked"
	// objectDeferred is to be deleted after the App's records, and holds back nothing.
	objectDeferred phase = "Deferred"

	// objectIdle has nothing, or nothing more, for this rollout to do.
	objectIdle phase = "Idle"
	// objectWaiting has had its turn, and the cluster has yet to do its part.
	objectWaiting phase = "Waiting"
	// objectGone has left the App, so its entry can be dropped.
	objectGone phase = "Gone"
	// objectRefused has a change that failed, which holds back those after it.
	objectRefused phase = "Refused"
	// objectUnreadable has no change, and could not be checked for drift or health.
	objectUnreadable phase = "Unreadable"
)

// event is what moves a rollout or an object on.
type event string

const (
	started   event = "started"
	succeeded event = "succeeded"
	mustWait  event = "must wait"
	failed    event = "failed"

	foundChange  event = "found a change"
	foundNothing event = "found nothing to do"
	readFailed   event = "could not be read"
	heldBack     event = "held back"
	released     event = "released"
	deferred     event = "deferred"
	removed      event = "removed"
)

// transitions is every move that there is. A phase with no row ends the call.
var transitions = map[phase]map[event]phase{
	rolloutPlanned:        {started: rolloutBeforeWrites},
	rolloutBeforeWrites:   {succeeded: rolloutWriting, failed: rolloutAborted},
	rolloutWriting:        {succeeded: rolloutCheckingHealth, mustWait: rolloutSuspended, failed: rolloutFailed},
	rolloutCheckingHealth: {succeeded: rolloutAfterHealth, mustWait: rolloutSuspended, failed: rolloutFailed},
	rolloutAfterHealth:    {succeeded: rolloutComplete, failed: rolloutFailed},

	objectUnchecked: {foundChange: objectDue, foundNothing: objectIdle, readFailed: objectUnreadable, failed: objectRefused},
	objectDue: {
		heldBack:  objectBlocked,
		deferred:  objectDeferred,
		succeeded: objectIdle,
		removed:   objectGone,
		mustWait:  objectWaiting,
		failed:    objectRefused,
	},
	objectBlocked:  {heldBack: objectBlocked, deferred: objectDeferred, released: objectDue},
	objectDeferred: {removed: objectGone},
}

// after returns the phase that an event leads to.
func (p phase) after(e event) (phase, error) {
	next, allowed := transitions[p][e]
	if !allowed {
		return p, fmt.Errorf("internal error: the event %q cannot happen in the phase %s", e, p)
	}
	return next, nil
}

// final reports whether nothing more happens in this call.
func (p phase) final() bool { return len(transitions[p]) == 0 }
