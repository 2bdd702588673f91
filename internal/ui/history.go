package ui

import (
	"context"
	"fmt"
	"slices"

	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// historyView is an install's stored revisions, newest first.
type historyView struct {
	comparison

	Rows []historyRow
}

// comparison is the form that picks two revisions.
type comparison struct {
	Install fleet.Key
	Numbers []int
	From    int
	To      int
}

type historyRow struct {
	revision.Record
	// Previous is the number of the stored revision before it, or zero.
	Previous int
}

func (s *Server) history(ctx context.Context, r request) (content, error) {
	store, err := s.source.Revisions(ctx, r.key)
	if err != nil {
		return nil, err
	}
	history, err := historyIn(ctx, store)
	if err != nil {
		return nil, err
	}
	v := historyView{comparison: newComparison(r.key, history)}
	for i, record := range slices.Backward(history) {
		row := historyRow{Record: record}
		if i > 0 {
			row.Previous = history[i-1].Number
		}
		v.Rows = append(v.Rows, row)
	}
	return v, nil
}

// historyIn returns at least one record.
func historyIn(ctx context.Context, store *revision.Store) (revision.History, error) {
	listing, err := store.List(ctx)
	if err != nil {
		return nil, err
	}
	if len(listing.History) == 0 {
		return nil, emptyError("This install has no stored revision. A render that succeeds stores one, if the install may write Secrets.")
	}
	return listing.History, nil
}

// newComparison starts with the last two revisions.
func newComparison(key fleet.Key, history revision.History) comparison {
	c := comparison{Install: key}
	for _, record := range slices.Backward(history) {
		c.Numbers = append(c.Numbers, record.Number)
	}
	c.To = c.Numbers[0]
	c.From = c.Numbers[min(1, len(c.Numbers)-1)]
	return c
}

func manifestsOf(stored *revision.Revision) Manifests {
	return Manifests{Origin: fmt.Sprintf("revision %d", stored.Record.Number), Objects: stored.Objects, Masker: stored.Masker}
}
