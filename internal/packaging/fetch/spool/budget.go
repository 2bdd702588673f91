package spool

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// The budget has two lanes, so that an ordinary source never waits behind a huge one.
const (
	largeLane = 96 << 20
	smallLane = 32 << 20
	// largestSmall is the most that one claim on the small lane may ask for.
	largestSmall = 8 << 20
)

// Budget is the memory that fetches share. A fetch claims some only for work on
// what it has already downloaded, so one that waits for a server holds none.
// A nil Budget has no bound.
type Budget struct {
	large *semaphore.Weighted
	small *semaphore.Weighted
}

// NewBudget returns a budget of 128 MiB.
func NewBudget() *Budget {
	return &Budget{large: semaphore.NewWeighted(largeLane), small: semaphore.NewWeighted(smallLane)}
}

// Reserve waits until about this many bytes are free. A claim on more than the
// whole budget runs alone. The caller must release one claim before it makes another.
func (b *Budget) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	if b == nil {
		return func() {}, nil
	}
	lane := b.large
	if bytes <= largestSmall {
		lane = b.small
	}
	bytes = min(bytes, largeLane)
	if lane.Acquire(ctx, bytes) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { lane.Release(bytes) }, nil
}
