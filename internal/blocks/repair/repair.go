// Package repair compares stored heights with the chain, and replaces them.
// It is safe beside running indexers.
package repair

import (
	"context"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/pipeline"
	"github.com/basalt-indexer/basalt/internal/pipeline/bisect"
	"github.com/basalt-indexer/basalt/internal/pipeline/commit"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
)

const replaceTries = 10

// Runner works on a prepared source.
type Runner struct {
	pipeline.Source
	Workers  int
	Batch    int64
	Progress func(done, total int64) // in heights
}

// fetch decodes the heights that each handler wants, and hands over the resolved rows,
// one call at a time.
func (r Runner) fetch(ctx context.Context, wanted []span.Set, each func(handler int, heights span.Set, rows *events.Rows) error) (bisect.Missed, error) {
	var (
		all  span.Set
		mu   sync.Mutex
		done int64
	)
	for _, heights := range wanted {
		all = all.Union(heights)
	}
	total := all.Len()
	return bisect.New(r.Client).Walk(ctx, bisect.Walk{
		Heights: all, Workers: r.Workers, Batch: r.Batch,
		Filter: func(heights span.Range) cosmos.Filter {
			var wanting []events.Handler
			for i, h := range r.Handlers {
				if wanted[i].Overlaps(heights) {
					wanting = append(wanting, h)
				}
			}
			return events.FilterOf(wanting)
		},
		Visit: func(heights span.Range, batch *cosmos.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			for i, h := range r.Handlers {
				if own := wanted[i].Within(heights); len(own) > 0 {
					rows := events.Decode(h, batch.Blocks, own)
					if err := rows.Resolve(ctx, r.DB); err != nil {
						return err
					}
					if err := each(i, own, rows); err != nil {
						return err
					}
				}
			}
			done += heights.Len()
			r.Progress(done, total)
			return nil
		},
	})
}

// spools is a spool for each handler.
type spools []*commit.Spool

func (r Runner) newSpools() (all spools, err error) {
	for _, h := range r.Handlers {
		spool, err := commit.NewSpool(h)
		if err != nil {
			all.close()
			return nil, err
		}
		all = append(all, spool)
	}
	return all, nil
}

func (s spools) close() {
	for _, spool := range s {
		spool.Close()
	}
}

// replace tries again when a running indexer stores some of the same heights meanwhile.
func (r Runner) replace(ctx context.Context, all spools) (count commit.Count, err error) {
	for range replaceTries {
		count, err = commit.Writer{DB: r.DB, Handlers: r.Handlers}.Replace(ctx, all)
		if !store.IsContention(err) {
			break
		}
	}
	return count, err
}

// Reindexed is the outcome of Reindex.
type Reindexed struct {
	Heights span.Range `json:"heights"`
	Blocks  int64      `json:"blocks"`
	Rows    int64      `json:"rows"`
	// Missed is set if some heights could not be fetched. Then nothing was changed.
	Missed bisect.Missed `json:"missed,omitzero"`
}

// Reindex fetches a range and replaces what is stored for it in one transaction,
// so readers see all of the old rows or all of the new.
func (r Runner) Reindex(ctx context.Context, heights span.Range) (Reindexed, error) {
	out, fetcher := Reindexed{Heights: heights}, bisect.New(r.Client)
	for _, h := range r.Handlers {
		if unheld := (span.Set{heights}).Subtract(fetcher.Held(h.Filter())); len(unheld) > 0 {
			out.Missed = bisect.Missed{Heights: unheld, Reason: "no endpoint holds them for " + h.Name()}
			return out, nil
		}
	}
	all, err := r.newSpools()
	if err != nil {
		return out, err
	}
	defer all.close()
	wanted := slices.Repeat([]span.Set{{heights}}, len(r.Handlers))
	out.Missed, err = r.fetch(ctx, wanted, func(handler int, heights span.Set, rows *events.Rows) error {
		return all[handler].Add(heights, rows)
	})
	if err != nil || len(out.Missed.Heights) > 0 {
		return out, err
	}
	count, err := r.replace(ctx, all)
	out.Blocks, out.Rows = count.Blocks, count.Rows
	return out, err
}
