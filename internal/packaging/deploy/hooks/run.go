package hooks

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/health"
)

// Run is the hooks that one slot runs for one revision, or for its deletion. It is stored in the App's inventory.
type Run struct {
	// Revision is the number of the revision that has the hooks, and Digest is that revision's.
	Revision int    `json:"revision,omitempty"`
	Digest   string `json:"digest,omitempty"`
	// Text is a digest of the slot's objects and hooks. AmongSlots says that the App had other slots too.
	Text       string `json:"text,omitempty"`
	AmongSlots bool   `json:"amongSlots,omitempty"`
	// HasDeleteHooks says that the revision must be read before the slot is deleted.
	HasDeleteHooks bool `json:"hasDeleteHooks,omitempty"`
	// Deleting is true of the run of those hooks.
	Deleting bool `json:"deleting,omitempty"`
	// Steps are in the order in which they run.
	Steps []Step `json:"steps,omitempty"`
}

// Step is one hook at one event.
type Step struct {
	kube.Ref
	Event Event `json:"event"`
	// Hook is its place among the slot's hooks.
	Hook  int   `json:"hook"`
	Phase Phase `json:"phase,omitempty"`
	// Token is stored before the object is created, and is put on it. After a crash
	// it tells this step's object from one of the same name that an earlier run left.
	Token string `json:"token,omitempty"`
	// UID and ResourceVersion are those of the object as it was created.
	UID             types.UID `json:"uid,omitempty"`
	ResourceVersion string    `json:"resourceVersion,omitempty"`
	// NeedsCleanup is true while something may remain to be done to the object after its end.
	NeedsCleanup bool `json:"needsCleanup,omitempty"`
	// Message says why the step failed or is held up. Secrets in it are masked.
	Message string `json:"message,omitempty"`
}

// Phase is how far a step has come.
type Phase string

// The phases.
const (
	Pending Phase = ""
	// Starting may or may not have an object yet.
	Starting Phase = "Starting"
	// Refused could not be created. Nothing has run, so each call tries again.
	Refused   Phase = "Refused"
	Running   Phase = "Running"
	Succeeded Phase = "Succeeded"
	// Failed runs again only after Run.Retry.
	Failed Phase = "Failed"
)

// Stage is where a step stands in relation to the slot's own objects.
type Stage int

// The stages, in order.
const (
	BeforeObjects Stage = iota
	AfterObjects
	Testing
)

// Stage returns the stage of the step's event.
func (s Step) Stage() Stage {
	switch {
	case s.Event == Test:
		return Testing
	case strings.HasPrefix(string(s.Event), "pre-"):
		return BeforeObjects
	}
	return AfterObjects
}

// Health returns the step's state and, unless it is Ready, the reason.
func (s Step) Health() (health.State, string) {
	subject := "the " + string(s.Event) + " hook "
	switch {
	case s.Phase == Failed:
		return health.Failed, subject + "failed: " + s.Message
	case s.Phase == Refused:
		return health.Failed, subject + "cannot be created: " + s.Message
	case s.Message != "":
		return health.Progressing, subject + "is held up: " + s.Message
	case s.Phase == Succeeded:
		return health.Ready, ""
	case s.Phase == Running:
		return health.Progressing, subject + "is running"
	}
	return health.Progressing, subject + "has not started"
}

// Clone returns a copy that may be changed.
func (r Run) Clone() Run {
	r.Steps = slices.Clone(r.Steps)
	return r
}

// Unfinished returns the first step of a stage that has not succeeded, or else
// one that is yet to be cleaned up. It returns nil once the stage is over.
func (r Run) Unfinished(stage Stage) *Step {
	var uncleaned *Step
	for i, step := range r.Steps {
		switch {
		case step.Stage() != stage:
		case step.Phase != Succeeded:
			return &r.Steps[i]
		case step.NeedsCleanup:
			uncleaned = &r.Steps[i]
		}
	}
	return uncleaned
}

// Current returns the step that the run is at, or nil if all have succeeded.
func (r Run) Current() *Step {
	for stage := BeforeObjects; stage <= Testing; stage++ {
		if step := r.Unfinished(stage); step != nil {
			return step
		}
	}
	return nil
}

// Ended reports whether the run will do nothing more by itself.
func (r Run) Ended() bool {
	step := r.Current()
	return step == nil || step.Phase == Failed && !step.NeedsCleanup
}

// Owes reports whether a hook of an event has yet to succeed.
func (r Run) Owes(event Event) bool {
	return slices.ContainsFunc(r.Steps, func(step Step) bool { return step.Event == event && step.Phase != Succeeded })
}

// Retry makes a step that has failed due again. Those that have succeeded stay so.
func (r *Run) Retry() {
	if step := r.Current(); step != nil && step.Phase == Failed {
		*step = Step{Ref: step.Ref, Event: step.Event, Hook: step.Hook}
	}
}
