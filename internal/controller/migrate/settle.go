package migrate

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

func (m Migration) settleAll(ctx context.Context, c cluster, found findings) ([]Outcome, error) {
	if len(found.apps) == 0 {
		return nil, nil
	}
	installs, err := m.readInstalls(ctx, c, found.copies)
	if err != nil {
		return nil, err
	}
	var outcomes []Outcome
	var due []pendingApp
	for _, p := range found.apps {
		if m.skips(p) {
			outcomes = append(outcomes, Outcome{App: key(p.app), Verdict: Skipped, Held: true})
		} else {
			due = append(due, p)
		}
	}
	m.Announce("compare " + counted(len(due), "App") + " with the live objects")
	var mu sync.Mutex
	err = forEach(ctx, due, func(ctx context.Context, p *pendingApp) error {
		outcome, err := m.settle(ctx, c, *p, m.compare(ctx, installs, p.app))
		mu.Lock()
		defer mu.Unlock()
		outcomes = append(outcomes, outcome)
		return err
	})
	slices.SortFunc(outcomes, func(a, b Outcome) int { return cmp.Compare(a.App.String(), b.App.String()) })
	return outcomes, err
}

// skips spares an operator who accepts one App the diffs of all the others.
func (m Migration) skips(p pendingApp) bool {
	judged := p.hold == holdDiffers || p.hold == holdFailed
	return judged && len(m.Accept) > 0 && !m.AcceptAll && !slices.Contains(m.Accept, key(p.app))
}

// settle releases an App, or records why it stays held.
func (m Migration) settle(ctx context.Context, c cluster, p pendingApp, result comparison) (Outcome, error) {
	named := slices.Contains(m.Accept, result.App)
	result.Held = !named && (result.Verdict == Failed || result.Verdict == Differs && !m.AcceptAll)
	if m.DryRun || ctx.Err() != nil {
		return result.Outcome, ctx.Err()
	}
	if !result.Held && result.inventory != nil {
		if _, err := result.target.Adopt(ctx, result.inventory); err != nil {
			result.Verdict, result.Err, result.Held = Failed, err, !named
		}
	}
	switch {
	case !result.Held:
		return result.Outcome, setHold(ctx, c, p.app, nil)
	case result.Verdict == Failed && p.hold != holdFailed:
		return result.Outcome, setHold(ctx, c, p.app, new(holdFailed))
	case result.Verdict == Differs && p.hold != holdDiffers:
		return result.Outcome, setHold(ctx, c, p.app, new(holdDiffers))
	}
	return result.Outcome, nil
}
