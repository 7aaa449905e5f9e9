package repair

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// pollHeights is how many heights the nodes are asked for, and their rows held, at a time.
	pollHeights = 20
	pollTries   = 4
	pollRest    = 250 * time.Millisecond
)

// reading is what one node gave for some heights.
type reading struct {
	node    string
	parts   []*events.Rows
	marks   []cosmos.Mark
	digests map[int64][sha256.Size]byte // of the rows of each height that it gave
	silent  span.Set                    // heights that it may hold, and did not give
}

// mend replaces the heights that differ, where every node that holds them gives the same rows.
// A node that does not answer stands in the way only at heights where a row would go or change.
func (r Runner) mend(ctx context.Context, handler int, into *Findings) error {
	all, err := r.newSpools()
	if err != nil {
		return err
	}
	defer all.close()
	var (
		mu    sync.Mutex
		tally = tally{left: map[string][]span.Range{}, asked: map[string]bool{}}
		marks []cosmos.Mark
		gone  sync.Map // the nodes that have stopped answering
	)
	settle := func(ctx context.Context, heights span.Range) error {
		readings, err := r.poll(ctx, r.Handlers[handler], heights, &gone)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		agreed := tally.count(heights, readings, into.losing)
		for _, read := range readings {
			marks = append(marks, read.marks...)
			for _, rows := range read.parts {
				if err := all[handler].Add(rows.Heights.Intersect(agreed), rows); err != nil {
					return err
				}
				agreed = agreed.Subtract(rows.Heights)
			}
		}
		return nil
	}
	group, polling := errgroup.WithContext(ctx)
	group.SetLimit(max(1, r.Workers))
	for _, rest := range into.Mismatched {
		for ; !rest.Empty() && polling.Err() == nil; rest.From += pollHeights {
			heights := rest.Head(pollHeights)
			group.Go(func() error {
				return panics.Run(func() error { return settle(polling, heights) })
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if len(tally.agreed) > 0 {
		_, err = r.replace(ctx, all, marks)
	}
	if err == nil {
		tally.report(r.Source.Nodes(), into)
	}
	return err
}

// poll asks each enabled node of the chain for those of the heights that it holds.
func (r Runner) poll(ctx context.Context, h events.Handler, heights span.Range, gone *sync.Map) (readings []reading, err error) {
	for _, n := range r.Source.Nodes() {
		read := reading{node: n.Endpoint.Name(), digests: map[int64][sha256.Size]byte{}}
		held := n.Holds.Intersect(heights)
		switch {
		case n.Endpoint.Disabled() || !n.Serves(h.Filter()):
			continue
		case n.ChainID == "":
			read.silent = span.Set{heights}
		case !n.Usable() || held.Empty():
			continue
		default:
			err = r.read(ctx, n, h, held, gone, &read)
		}
		if err != nil {
			return nil, err
		}
		readings = append(readings, read)
	}
	return readings, ctx.Err()
}

// read fetches heights from one node. Its error is the database's.
func (r Runner) read(ctx context.Context, n source.Node, h events.Handler, heights span.Range, gone *sync.Map, into *reading) error {
	failures := 0
	for !heights.Empty() && ctx.Err() == nil {
		if _, isGone := gone.Load(n.Endpoint); isGone {
			into.silent = into.silent.Add(heights)
			return nil
		}
		asked := heights
		if failures > 0 {
			asked = span.At(heights.From)
		}
		batch, err := r.Source.Fetch(ctx, source.Request{Heights: asked, Filter: h.Filter(), From: n.Endpoint})
		class := fleet.ClassOf(err)
		switch {
		case err == nil:
			heights.From = batch.Heights.To + 1
			failures = 0
			if err := r.take(ctx, h, batch, into); err != nil {
				return err
			}
		case asked.Len() == 1 && class == fleet.Pruned:
			heights.From++
		case failures < pollTries:
			failures++
			_ = sleep.For(ctx, restAfter(err)) // the loop's condition sees the error
		default:
			if !class.CanBeItemsFault() || !n.Endpoint.Vouch(ctx) {
				gone.Store(n.Endpoint, true)
			}
			into.silent = into.silent.Add(asked)
			heights.From++
			failures = 0
		}
	}
	return nil
}

// restAfter returns how long to leave a node alone after a failure.
func restAfter(failure error) time.Duration {
	if fault, ok := errors.AsType[*fleet.Fault](failure); ok {
		return max(pollRest, fault.RetryAfter)
	}
	return pollRest
}

// take decodes a batch into a reading, and releases it.
func (r Runner) take(ctx context.Context, h events.Handler, batch *source.Batch, into *reading) error {
	defer batch.Release()
	rows := events.Decode([]events.Handler{h}, []span.Set{{batch.Heights}}, batch.Heights, batch.Blocks)[0]
	if err := rows.Resolve(ctx, r.DB); err != nil {
		return err
	}
	into.parts = append(into.parts, rows)
	into.marks = append(into.marks, worthKeeping(batch.Blocks, span.MaxHeight)...)
	for height, digest := range digestByHeight(h.Table(), rows.Data, batch.Heights) {
		into.digests[height] = [sha256.Size]byte(digest.Sum(nil))
	}
	return nil
}

// digestByHeight hashes each height's rows. As in compare, event_idx counts from the height's first row.
func digestByHeight(table events.Table, tuples events.Tuples, heights span.Range) map[int64]hash.Hash {
	const eventIdx = 2
	hasEventIdx := table.Has("event_idx")
	digests := map[int64]hash.Hash{}
	for height := heights.From; height <= heights.To; height++ {
		digests[height] = sha256.New()
	}
	firstEvent := map[int64]int32{}
	for _, fields := range tuples.All() {
		height := fields[0].Int64()
		if hasEventIdx {
			if _, seen := firstEvent[height]; !seen {
				firstEvent[height] = fields[eventIdx].Int32()
			}
			fields[eventIdx] = binary.BigEndian.AppendUint32(nil, uint32(fields[eventIdx].Int32()-firstEvent[height]))
		}
		for _, field := range fields {
			fmt.Fprintln(digests[height], field == nil, len(field))
			digests[height].Write(field)
		}
	}
	return digests
}
