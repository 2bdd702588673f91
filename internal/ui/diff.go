package ui

import (
	"context"
	"strconv"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// maxDiffLines is the most lines shown of one comparison. `berth history --diff` has no limit.
const maxDiffLines = 10_000

// diffView is what changed between two revisions.
type diffView struct {
	comparison

	Changes []changeView
}

type changeView struct {
	ID     manifest.ID
	Action deploy.Action
	// Lines is empty when only hidden values differ, or when Cut is true.
	Lines []diffLine
	Cut   bool
}

type diffLine struct {
	Text string
	Tone string
}

func (s *Server) diff(ctx context.Context, r request) (content, error) {
	store, err := s.source.Revisions(ctx, r.key)
	if err != nil {
		return nil, err
	}
	history, err := historyIn(ctx, store)
	if err != nil {
		return nil, err
	}
	before, err := loadRevision(ctx, store, history, r.query.Get("from"))
	if err != nil {
		return nil, err
	}
	after, err := loadRevision(ctx, store, history, r.query.Get("to"))
	if err != nil {
		return nil, err
	}
	v := diffView{comparison: newComparison(r.key, history)}
	v.From = before.Record.Number
	v.To = after.Record.Number
	v.Changes, err = compare(before, after)
	return v, before.Masker.With(after.Masker).Error(err)
}

func loadRevision(ctx context.Context, store *revision.Store, history revision.History, text string) (*revision.Revision, error) {
	number, err := strconv.Atoi(text)
	if err != nil || history.Find(number) == nil {
		return nil, notFoundError("This install has no revision " + text + ". Old ones are removed.")
	}
	return store.Load(ctx, number)
}

// compare is stricter than the command line's diff, which shows a value that a
// template has copied out of a Secret. The real objects say which have changed,
// and copies with such values hidden say how.
func compare(before, after *revision.Revision) ([]changeView, error) {
	changes, err := deploy.Compare(before, after)
	if err != nil {
		return nil, err
	}
	diffs, err := hiddenDiffs(before, after)
	if err != nil {
		return nil, err
	}
	var views []changeView
	room := maxDiffLines
	for _, change := range changes {
		view := changeView{ID: change.ID, Action: change.Action, Lines: diffLines(diffs[change.ID])}
		if len(view.Lines) > room {
			view.Lines = nil
			view.Cut = true
		}
		room -= len(view.Lines)
		views = append(views, view)
	}
	return views, nil
}

func hiddenDiffs(before, after *revision.Revision) (map[manifest.ID]string, error) {
	hide, err := hider(manifestsOf(before), manifestsOf(after))
	if err != nil {
		return nil, err
	}
	hiddenBefore, err := hiddenRevision(before, hide)
	if err != nil {
		return nil, err
	}
	hiddenAfter, err := hiddenRevision(after, hide)
	if err != nil {
		return nil, err
	}
	changes, err := deploy.Compare(hiddenBefore, hiddenAfter)
	diffs := map[manifest.ID]string{}
	for _, change := range changes {
		diffs[change.ID] = change.Diff
	}
	return diffs, err
}

// hiddenRevision leaves a Secret's own data to the diff, which masks it and still shows which keys changed.
func hiddenRevision(stored *revision.Revision, hide func(string) string) (*revision.Revision, error) {
	objects, err := stored.Objects.Flatten()
	if err != nil {
		return nil, err
	}
	hidden := &revision.Revision{Slots: stored.Slots}
	for _, object := range objects {
		// kapp's Config is never shown, and says what else to mask.
		isConfig := object.Kind == "Config" && object.ID().Group == "kapp.k14s.io"
		if isConfig || !object.IsObject() {
			hidden.Objects = append(hidden.Objects, object)
			continue
		}
		parsed, err := hiddenObject(object, hide)
		if err != nil {
			return nil, err
		}
		document, err := manifest.FromUnstructured(parsed)
		if err != nil {
			return nil, err
		}
		hidden.Objects = append(hidden.Objects, document)
	}
	return hidden, nil
}

func diffLines(diff string) []diffLine {
	tones := map[byte]string{'+': "good", '-': "bad", '@': "faint"}
	var lines []diffLine
	for line := range strings.Lines(diff) {
		lines = append(lines, diffLine{Text: strings.TrimSuffix(line, "\n"), Tone: tones[line[0]]})
	}
	return lines
}
