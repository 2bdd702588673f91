package v1alpha1

const (
	// DefaultRevisionHistoryLimit is how many revisions an App keeps unless it says otherwise.
	DefaultRevisionHistoryLimit = 10

	// RegenerateAnnotation, on an App or an install, lists Secrets that are to get new
	// generated values. Each entry is NAME or NAME@ANYTHING, and is acted on once.
	RegenerateAnnotation = "berth.dev/regenerate"

	// RolledBack is the reason of a Ready condition that is False because an
	// earlier revision runs in place of the one that the spec describes.
	RolledBack = "RolledBack"
)

// Rollback says when an App goes back to an earlier revision by itself.
type Rollback struct {
	// When a deploy fails or times out, each slot that failed goes back to its last good revision.
	// The rejected inputs are not tried again until they change.
	OnFailure bool `json:"onFailure,omitempty"`
}

// HistoryLimit returns how many revisions are kept.
func (s Settings) HistoryLimit() int {
	if s.RevisionHistoryLimit == nil {
		return DefaultRevisionHistoryLimit
	}
	return int(*s.RevisionHistoryLimit)
}

// RollsBackOnFailure reports whether a failed deploy is taken back.
func (s Settings) RollsBackOnFailure() bool { return s.Rollback != nil && s.Rollback.OnFailure }
