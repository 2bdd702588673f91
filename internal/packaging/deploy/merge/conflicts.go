package merge

import (
	"context"
	"fmt"
	"strings"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// maxConflictTrials bounds the search for one object. It finds one conflict among a thousand fields in about 25.
const maxConflictTrials = 64

// dropConflicts looks for the fields of others that make the server refuse the
// render, such as the other member of a one-of. Only the server knows which fields
// exclude each other. So it starts with none of them, and puts back all that it can.
// It returns refused if they are not the cause.
func (p *Plan) dropConflicts(ctx context.Context, client *kube.Client, refused *trial) (*trial, error) {
	suspects := p.extrasFrom(foreign)
	if len(suspects) == 0 {
		return refused, nil
	}
	best, err := p.tryHolding(ctx, client, selection{}.with(p.extrasFrom(pinned)...))
	if err != nil || best.refusal != nil {
		return refused, err
	}
	search := conflictSearch{plan: p, client: client, best: best}
	for {
		suspects = filter(suspects, func(e *extra) bool { return !search.best.kept[e] })
		before := search.best
		if err := search.putBack(ctx, suspects); err != nil {
			return nil, err
		}
		if search.trials > maxConflictTrials {
			return refused, nil
		}
		// A field may pass now that another is back, as a mount does once it has its volume.
		if search.best == before {
			break
		}
	}
	p.warnOfConflicts(suspects)
	return search.best, nil
}

type conflictSearch struct {
	plan   *Plan
	client *kube.Client
	// best is the trial that has passed with the most extras.
	best   *trial
	trials int
}

// putBack adds as many of the extras as the server takes, by halves.
func (s *conflictSearch) putBack(ctx context.Context, extras []*extra) error {
	if len(extras) == 0 {
		return nil
	}
	s.trials++
	if s.trials > maxConflictTrials {
		return nil
	}
	t, err := s.plan.try(ctx, s.client, s.best.kept.with(extras...))
	if err != nil {
		return err
	}
	if t.refusal == nil {
		s.best = t
		return nil
	}
	if len(extras) == 1 {
		return nil
	}
	half := len(extras) / 2
	if err := s.putBack(ctx, extras[:half]); err != nil {
		return err
	}
	return s.putBack(ctx, extras[half:])
}

func (p *Plan) warnOfConflicts(dropped []*extra) {
	for _, e := range dropped {
		owners := e.claims.by(other)
		if len(owners) == 0 {
			continue
		}
		path := strings.TrimPrefix(e.path.String(), ".")
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s, which %s set, is removed: the server refuses the render beside it", path, owners[0].Manager))
	}
}
