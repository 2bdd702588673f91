package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/routing"
)

// Result is what a render made.
type Result struct {
	// Questions are open. While there are any, the Result holds nothing else: the
	// caller adds their answers to Inputs.Answers, and renders again.
	Questions []Question

	// Objects is the last step's output as it is, with duplicates, Lists and kapp's Config.
	Objects  manifest.Stream
	Warnings []string
	// Slots lists default and then the others by name. It is empty for an App with no slots.
	Slots []SlotResult
	// Releases has an entry for each run of a helm step, in order.
	Releases []HelmRelease
	// UnresolvedImages are tags that no lock covers, sorted. See Inputs.Images.
	UnresolvedImages []string
	// Masker hides the App's secrets in later messages: those that it names, decrypts, looks up or generates.
	Masker mask.Masker
	// Memo is for the App's next render. Beside an error it has Assumptions
	// alone, which say when the same inputs might give another result.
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
	// Address is the URL that the slot answers at, if it has one.
	Address string
	// Canary is set for a slot that has a weight. Objects has the routes without it; see routing.Split.
	Canary *routing.Canary
	// Digest identifies the slot's objects and all that they were made from. It
	// is empty when a later step could have mixed in other slots' objects.
	Digest string
}

// HelmRelease is one chart in one slot.
type HelmRelease struct {
	engine.Release

	// Step is the index of the helm step, and Slot a slug.
	Step int
	Slot string
	// These are the step's settings in effect.
	Lifecycle, SlotHooks, Test bool
}

func (r *run) result(f flow) Result {
	slices.Sort(f.unresolved)
	result := Result{
		Objects:          f.stream,
		Releases:         f.releases,
		UnresolvedImages: slices.Compact(f.unresolved),
		Masker:           r.masker,
		Memo:             r.nextMemo(f.stream),
		StepRuns:         r.stepRuns,
	}
	if len(r.slots) > 1 {
		result.Slots = r.slotResults(f.stream)
		f.warnings = append(f.warnings, r.selectorWarnings(f.stream)...)
	}
	result.Warnings = distinct(append(f.warnings, r.regenerateWarnings(result.Memo)...))
	if r.Trace {
		result.Trace = &Trace{Steps: f.trace}
	}
	return result
}

func (r *run) checkOutput(f flow) error {
	if !f.hasStream {
		return errors.New("no step makes any output; add one after sops, such as `ytt: {}`")
	}
	at := slices.IndexFunc(f.stream, func(doc manifest.Document) bool { return doc.Kind == "" })
	if at < 0 {
		return nil
	}
	return fmt.Errorf("%s: document %d of the output has no kind, so it is no Kubernetes object%s\n  "+
		"if it is values given to ytt as a file, start it with #@data/values and ---",
		r.steps.Title(f.producer), at+1, describe(f.stream[at]))
}

// describe helps to find a document without showing its values.
func describe(doc manifest.Document) string {
	const mostKeys = 8
	var clues string
	if source, ok := strings.CutPrefix(string(doc.Text), "# Source: "); ok {
		file, _, _ := strings.Cut(source, "\n")
		clues = "; it comes from " + file
	}
	var keys []string
	if roots, _ := yamldoc.Parse(doc.Text); len(roots) > 0 {
		for _, field := range yamldoc.Fields(roots[0]) {
			keys = append(keys, field.Name)
		}
	}
	if len(keys) > 0 {
		clues += "; its keys are " + strings.Join(keys[:min(len(keys), mostKeys)], ", ")
	}
	return clues
}

func listSome(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// distinct returns each text once, where it first stood.
func distinct(texts []string) []string {
	var first []string
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			first = append(first, text)
		}
	}
	return first
}
