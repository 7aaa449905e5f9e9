// Package repair compares stored heights with the chain, and replaces them.
// It is safe beside running indexers.
package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/blocks/blame"
	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const replaceTries = 10

// Runner works on a prepared index.
type Runner struct {
	pipeline.Index
	Workers  int
	Batch    int64
	Progress func(done, total int64) // in heights
}

// fetch decodes the heights that each handler wants, and hands over the resolved rows with their
// blocks, one call at a time.
func (r Runner) fetch(ctx context.Context, wanted []span.Set, each func(handler int, rows *events.Rows, blocks []cosmos.Block) error) (blame.Missed, error) {
	var (
		all  span.Set
		mu   sync.Mutex
		done int64
	)
	for _, heights := range wanted {
		all = all.Union(heights)
	}
	total := all.Len()
	return blame.New(r.Source).Walk(ctx, blame.Walk{
		Heights: all, Workers: r.Workers, Batch: r.Batch,
		Filter: func(heights span.Range) cosmos.Filter { return events.FilterFor(r.Handlers, wanted, heights) },
		Visit: func(heights span.Range, batch *source.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			for i, rows := range events.Decode(r.Handlers, wanted, heights, batch.Blocks) {
				if rows != nil {
					if err := rows.Resolve(ctx, r.DB); err != nil {
						return err
					}
					if err := each(i, rows, batch.Blocks); err != nil {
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
func (r Runner) replace(ctx context.Context, all spools, marks []cosmos.Mark) (count commit.Count, err error) {
	for range replaceTries {
		count, err = commit.Writer{DB: r.DB, Handlers: r.Handlers}.Replace(ctx, all, marks...)
		if !commit.IsContention(err) {
			break
		}
	}
	if errors.As(err, new(*hashes.UnlinkedError)) {
		err = fmt.Errorf("nothing was changed, since %w; the chain may just have forked, so run it again", err)
	}
	return count, err
}

// worthKeeping returns the marks of a batch's ends, of blocks with unchecked results, and of those above a height.
func worthKeeping(blocks []cosmos.Block, above int64) []cosmos.Mark {
	first, last := blocks[0].Height, blocks[len(blocks)-1].Height
	return slices.DeleteFunc(cosmos.Marks(blocks), func(m cosmos.Mark) bool {
		return m.Height != first && m.Height != last && m.Height <= above && !m.UncheckedResults.Known()
	})
}

// Reindexed is the outcome of Reindex.
type Reindexed struct {
	Heights span.Range `json:"heights"`
	Blocks  int64      `json:"blocks"`
	Rows    int64      `json:"rows"`
	// Expired is the heights that were left out, for one handler at least, since retention has removed them.
	Expired span.Set `json:"expired,omitempty"`
	// Missed is set if some heights could not be fetched. Then nothing was changed.
	Missed blame.Missed `json:"missed,omitzero"`
}

// Reindex fetches a range and replaces what is stored for it in one transaction,
// so readers see all of the old rows or all of the new.
func (r Runner) Reindex(ctx context.Context, heights span.Range) (Reindexed, error) {
	out := Reindexed{Heights: heights}
	removed, err := expired.ByHandler(ctx, r.DB.Pool)
	if err != nil {
		return out, err
	}
	fetcher := blame.New(r.Source)
	wanted := make([]span.Set, len(r.Handlers))
	widest := 0
	for i, h := range r.Handlers {
		wanted[i] = span.NewSet(span.Range{From: max(heights.From, events.StartOf(h)), To: heights.To}).Subtract(removed[h.Name()])
		out.Expired = out.Expired.Union(removed[h.Name()].Within(heights))
		if wanted[i].Len() > wanted[widest].Len() {
			widest = i
		}
		if unheld := wanted[i].Subtract(fetcher.Held(h.Filter())); len(unheld) > 0 {
			out.Missed = blame.Missed{Heights: unheld, Reason: "no endpoint holds them for " + h.Name()}
			return out, nil
		}
	}
	all, err := r.newSpools()
	if err != nil {
		return out, err
	}
	defer all.close()
	var marks []cosmos.Mark
	out.Missed, err = r.fetch(ctx, wanted, func(handler int, rows *events.Rows, blocks []cosmos.Block) error {
		if handler == widest {
			marks = append(marks, worthKeeping(blocks, heights.To-hashes.Depth)...)
		}
		return all[handler].Add(rows.Heights, rows)
	})
	if err != nil || len(out.Missed.Heights) > 0 {
		return out, err
	}
	count, err := r.replace(ctx, all, marks)
	out.Blocks, out.Rows = count.Blocks, count.Rows
	return out, err
}
