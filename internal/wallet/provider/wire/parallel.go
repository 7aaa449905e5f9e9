package wire

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

// Width is how many requests one fetch has under way at a time.
const Width = 8

// Map runs get on each item, [Width] at a time, and returns the results in order.
func Map[In, Out any](ctx context.Context, items []In, get func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Width)
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return panics.Run(func() (err error) {
				results[i], err = get(ctx, item)
				return err
			})
		})
	}
	return results, group.Wait()
}
