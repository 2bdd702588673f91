package render

import (
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Result is what a render made.
type Result struct {
	// Objects is the last step's output as it is, with duplicates, Lists and kapp's Config.
	Objects  manifest.Stream
	Warnings []string
	// Slots lists default and then the others by name. It is empty for an App with no slots.
	Slots []SlotResult
	// UnresolvedImages are tags that no lock covers, sorted. See Inputs.Images.
	UnresolvedImages []string
	// Masker hides the App's secrets, decrypted files included, in later messages.
	Masker mask.Masker
	// Memo is nil for an App with no perSlot step.
	Memo Memo
	// StepRuns counts the times that an engine ran.
	StepRuns int
	Trace    *Trace
}

// SlotResult is how one slot fared.
type SlotResult struct {
	Name, Slug string
	// Error is set when the slot failed. Its objects are then absent.
	Error string
	// Digest identifies all that the slot's objects were made from. It is empty
	// when a later step could have mixed in other slots' objects.
	Digest string
}

// Memo holds the output of step runs by the digest of their inputs. It holds
// Secret data, so it stays in memory and with its App.
type Memo map[string]engine.Output

// Size returns about how many bytes the memo holds.
func (m Memo) Size() (size int) {
	for _, output := range m {
		for _, doc := range output.Stream {
			size += len(doc.Text)
		}
	}
	return size
}
