package commit

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// write removes and copies the loads' rows, updates the rollups, and covers the heights. Every
// change to a handler's table goes through it. It may reorder marks.
func (w Writer) write(ctx context.Context, tx pgx.Tx, loads []*load, marks []cosmos.Mark) (count Count, err error) {
	if len(loads) == 0 {
		return count, nil
	}
	changes := make([]events.Change, len(loads))
	var heights span.Set
	for i, l := range loads {
		changes[i] = events.Change{Heights: l.heights, Added: l.added, Expired: l.expire}
		if l.hasOldRows {
			changes[i].Added = nil
			changes[i].Removed, err = remove(ctx, tx, l, i)
			if err != nil {
				return count, err
			}
		}
		rows, err := events.Copy(ctx, tx, l.handler.Table(), l.rows)
		if err == nil && l.hasAnomalies {
			_, err = events.Copy(ctx, tx, events.Anomalies, l.anomalies)
		}
		if err != nil {
			return count, err
		}
		count.Rows += rows
		if !l.uncover {
			heights = heights.Union(l.heights)
		}
	}
	count.Blocks = heights.Len()
	for i, l := range loads {
		if rollup, ok := l.handler.(events.Rollup); ok {
			if err := rollup.UpdateRollup(ctx, w.DB, tx, changes[i]); err != nil {
				return count, err
			}
		}
	}
	marks = slices.DeleteFunc(marks, func(m cosmos.Mark) bool { return !heights.Contains(m.Height) })
	slices.SortFunc(marks, func(a, b cosmos.Mark) int { return int(a.Height - b.Height) })
	marks = slices.CompactFunc(marks, func(a, b cosmos.Mark) bool { return a.Hash == b.Hash })
	return count, w.cover(ctx, tx, loads, &hashes.Addition{Marks: marks, Heights: heights, Newest: w.Newest}, count)
}

// cover is the part under the coverage lock: it makes the transaction the only one to store its heights.
func (w Writer) cover(ctx context.Context, tx pgx.Tx, loads []*load, blocks *hashes.Addition, count Count) error {
	read := &pgx.Batch{}
	touching := make([][]span.Range, len(loads))
	coverage.QueueLock(read, w.DB)
	for i, l := range loads {
		coverage.QueueRanges(read, l.handler.Name(), l.heights, &touching[i])
		expired.QueueRead(read, l.handler.Name(), l.heights, &l.expired)
		if checker, ok := l.handler.(events.CommitChecker); ok {
			checker.QueueCommitCheck(read)
		}
	}
	blocks.QueueRead(read)
	if err := tx.SendBatch(ctx, read).Close(); err != nil {
		return err
	}
	write := &pgx.Batch{}
	var merged []span.Range
	for i, l := range loads {
		if !slices.Equal(span.NewSet(touching[i]...).Intersect(l.heights), l.coveredBefore) || len(l.expired) > 0 && !l.uncover {
			return ErrOverlap
		}
		if !l.uncover {
			coverage.QueueCover(write, l.handler.Name(), l.heights, touching[i])
			merged = append(merged, span.NewSet(touching[i]...).Union(l.heights)...)
		}
	}
	if l := loads[0]; l.expire {
		// The hashes stay: they still tell this chain from another.
		coverage.QueueExpire(write, l.handler.Name(), l.heights, touching[0])
		expired.QueueAdd(write, l.handler.Name(), l.expiring)
	} else if l.uncover {
		coverage.QueueUncover(write, loads[0].heights.Hull())
		hashes.QueueForget(write, loads[0].heights.Hull())
	}
	if err := blocks.Write(ctx, tx, write, events.Names(w.Handlers), merged); err != nil {
		return err
	}
	coverage.QueueProgress(write, w.Run, count.Blocks, count.Rows)
	for _, l := range loads {
		for _, table := range events.Specs(l.handler) {
			if l.uncover {
				changelog.QueueRemoval(write, w.DB, table.Name, l.heights)
			} else {
				changelog.QueueChange(write, w.DB, table.Name, l.heights)
			}
		}
	}
	return tx.SendBatch(ctx, write).Close()
}
