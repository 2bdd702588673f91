package migrate

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
)

// A step is one change to the cluster. It is planned from what the cluster
// holds now, and is safe to repeat. The zero step has nothing to do.
type step struct {
	what string
	do   func(ctx context.Context) error
}

const concurrency = 8

// forEach stops at the first error.
func forEach[T any](ctx context.Context, items []T, do func(context.Context, *T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, &items[i])
		})
	}
	return group.Wait()
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
