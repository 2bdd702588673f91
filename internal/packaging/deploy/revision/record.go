package revision

import (
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Record is a revision's entry in the history. It holds no Secret's value.
type Record struct {
	// Number counts from 1.
	Number    int       `json:"revision"`
	Time      time.Time `json:"time"`
	Operation Operation `json:"operation"`
	// Cause says in a few words why there is a new revision.
	Cause string `json:"cause"`
	// Berth is the version of berth that made it.
	Berth string `json:"berth"`
	// Package and Version are set for the App of an install.
	Package string   `json:"package,omitempty"`
	Version string   `json:"version,omitempty"`
	Sources []Source `json:"sources,omitempty"`
	// Rollback is set when the Operation is one.
	Rollback *Rollback `json:"rollback,omitempty"`

	// Outcome is stored apart, since it alone changes.
	Outcome Outcome `json:"-"`
}

// Operation is what a revision does to its App, in Helm's words.
type Operation string

// The operations.
const (
	Install  Operation = "Install"
	Upgrade  Operation = "Upgrade"
	RollBack Operation = "Rollback"
)

// Source is where one fetch's files came from.
type Source struct {
	Kind string `json:"kind"`
	// Description gives the address, the version and the signer.
	Description string `json:"description"`
	// Digest identifies the files.
	Digest string `json:"digest,omitempty"`
	// Empty says that no file had any content.
	Empty bool `json:"empty,omitempty"`
}

// Rollback says what a revision took back.
type Rollback struct {
	// To is the revision that the default slot went back to. It is zero if only other slots did.
	To int `json:"to,omitempty"`
	// Errors gives the first error of each slot that went back by itself, by
	// name. It is empty when a person asked for the rollback.
	Errors map[string]string `json:"errors,omitempty"`
}

// Automatic reports whether a failed deploy caused the rollback.
func (r *Rollback) Automatic() bool { return r != nil && len(r.Errors) > 0 }

// Outcome is how the deploy of a revision went. What happens to its objects later does not change it.
type Outcome struct {
	State State `json:"state"`
	// Message is the first error.
	Message string `json:"message,omitempty"`
	// Ready names the slots that became ready, in order. A rollback goes to one of those.
	Ready []string `json:"ready,omitempty"`
}

// State is the outcome of the default slot, which speaks for the App.
type State string

// The states.
const (
	Deploying State = "Deploying"
	Succeeded State = "Succeeded"
	Failed    State = "Failed"
	// Superseded is never stored. It stands for Deploying once there is a later revision.
	Superseded State = "Superseded"
)

// Good reports whether a slot became ready.
func (o Outcome) Good(slot string) bool { return slices.Contains(o.Ready, slot) }

// History is the revisions of one App that are stored, oldest first.
type History []Record

// Latest returns the newest record, or nil.
func (h History) Latest() *Record {
	if len(h) == 0 {
		return nil
	}
	return &h[len(h)-1]
}

// Find returns the record with a number, or nil.
func (h History) Find(number int) *Record {
	at := slices.IndexFunc(h, func(record Record) bool { return record.Number == number })
	if at < 0 {
		return nil
	}
	return &h[at]
}

// Before returns the records that are older than a number.
func (h History) Before(number int) History {
	return slices.DeleteFunc(slices.Clone(h), func(record Record) bool { return record.Number >= number })
}

// LastGood returns the newest record in which a slot became ready, or nil.
func (h History) LastGood(slot string) *Record {
	for i, record := range slices.Backward(h) {
		if record.Outcome.Good(slot) {
			return &h[i]
		}
	}
	return nil
}

// expired returns the numbers of the revisions that a limit no longer keeps.
// The latest and the last good one always stay.
func (h History) expired(limit int) []int {
	good := h.LastGood(kappctrl.DefaultSlot)
	excess := max(len(h)-max(limit, 1), 0)
	var numbers []int
	for _, record := range h[:excess] {
		if good == nil || record.Number != good.Number {
			numbers = append(numbers, record.Number)
		}
	}
	return numbers
}
