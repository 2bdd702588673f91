// Package schedule decides when a resource is next synced.
package schedule

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Schedule is one resource's. The zero value is due.
type Schedule struct {
	inputs    string
	next      time.Time
	notBefore time.Time
	failures  int
}

// Due reports whether it is time for a sync, or inputs differ from the last one's.
func (s *Schedule) Due(inputs string) bool {
	return inputs != s.inputs || !time.Now().Before(s.next)
}

// Begin notes that a sync of inputs starts. New inputs get a fresh backoff.
func (s *Schedule) Begin(inputs string, period time.Duration) {
	if inputs != s.inputs {
		s.inputs = inputs
		s.failures = 0
	}
	// Jitter spreads out the resources that were created together.
	s.next = time.Now().Add(wait.Jitter(period, 0.05))
}

// Begun reports whether there has been a sync, or Resume has told of one.
func (s *Schedule) Begun() bool { return s.inputs != "" }

// longestCatchUp bounds how much longer an overdue sync waits after a restart.
const longestCatchUp = 5 * time.Minute

// Resume notes a sync of inputs that an earlier controller made. Those that
// are overdue are spread out, so that a restart does not fetch every source at once.
func (s *Schedule) Resume(inputs string, lastSync time.Time, period time.Duration) {
	s.inputs = inputs
	untilDue := min(period-time.Since(lastSync), period)
	catchUp := wait.Jitter(min(period, longestCatchUp)/2, 1)
	s.next = time.Now().Add(max(untilDue, catchUp))
}

// Succeed ends the backoff.
func (s *Schedule) Succeed() { s.failures = 0 }

// Fail brings the next sync forward: to a second from now, and twice as long after each further failure.
func (s *Schedule) Fail() {
	const longestDoubling = 16
	if retry := time.Now().Add(time.Second << min(s.failures, longestDoubling)); retry.Before(s.next) {
		s.next = retry
	}
	s.failures++
}

// Expire makes the schedule due, with a fresh backoff. The attempts during an outage
// of the API server must not put off the retry of the first one that is heard of.
func (s *Schedule) Expire() {
	s.next = time.Time{}
	s.failures = 0
}

// arrivalGrace is ample for one `kubectl apply` to create the rest of its files.
const arrivalGrace = 4 * time.Second

// GraceLeft returns how much longer a new resource may wait for what it names before it fails for the lack of it.
func GraceLeft(resource metav1.Object) time.Duration {
	// The server's clock may be ahead of ours.
	return min(time.Until(resource.GetCreationTimestamp().Add(arrivalGrace)), arrivalGrace)
}

// kctrlHeadStart is ample for kctrl to open a watch.
const kctrlHeadStart = time.Second

// WaitForKctrl postpones the next sync a moment. After a kick kctrl opens a
// watch and waits for the status to change, for ever if it has changed already.
func (s *Schedule) WaitForKctrl() { s.notBefore = time.Now().Add(kctrlHeadStart) }

// Postponed returns how long WaitForKctrl still holds the resource.
func (s *Schedule) Postponed() time.Duration { return max(0, time.Until(s.notBefore)) }

// Result requeues the resource for its next sync, or after poll if that is
// positive and sooner. Either yields to resources that someone has just changed.
func (s *Schedule) Result(poll time.Duration) reconcile.Result {
	after := max(time.Until(s.next), time.Millisecond)
	if poll > 0 {
		after = min(after, poll)
	}
	return reconcile.Result{RequeueAfter: after, Priority: new(handler.LowPriority)}
}
