package store

import (
	"context"
	"math"
	"slices"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Reading is all that one source saw of a wallet in a range of blocks.
type Reading struct {
	Blocks  span.Range
	Quality wallet.Quality
	// Entries have distinct ids.
	Entries []ledger.Entry

	// Unchanged are the blocks that are known to be as they were when they were first read. There
	// the reading may add actions, but needs the chain's balance on its side to take any back.
	Unchanged span.Set
	// Correcting is set if its amounts are to be believed even there, as in a reindex.
	Correcting bool
	// Network names the tokens that are booked as others. Transactions stored with those are stale. It may be nil.
	Network *wallet.Network
}

// Replaced tells what a reading changed.
type Replaced struct {
	Written, Removed int
	// Actions and Transactions are the net change in the wallet's counts.
	Actions, Transactions int64
	// Kept counts the stored actions in unchanged blocks that the reading lacked or contradicted in vain.
	Kept int
}

// Plus adds up two changes.
func (r Replaced) Plus(o Replaced) Replaced {
	return Replaced{
		Written: r.Written + o.Written, Removed: r.Removed + o.Removed, Kept: r.Kept + o.Kept,
		Actions: r.Actions + o.Actions, Transactions: r.Transactions + o.Transactions,
	}
}

// Replace makes a reading the stored history of its blocks, except where a better source has read
// them, and derives again from the first block that changed. Rows that are the same are not touched.
func (e *Edit) Replace(ctx context.Context, reading Reading) (Replaced, error) {
	d, err := e.write(ctx, reading)
	if err != nil {
		return Replaced{}, err
	}
	return d.Replaced, e.deriveChange(ctx, reading.Blocks.From, d)
}

// Retract removes the actions above a block, which a reorg has taken off the chain.
func (e *Edit) Retract(ctx context.Context, above int64) (Replaced, error) {
	gone := Reading{Blocks: span.Range{From: above + 1, To: span.MaxHeight}}
	stored, err := e.storedFor(ctx, gone)
	if err != nil {
		return Replaced{}, err
	}
	d := compare(stored, gone, nil, nil)
	if err := e.writeDifference(ctx, d); err != nil {
		return Replaced{}, err
	}
	return d.Replaced, e.deriveChange(ctx, gone.Blocks.From, d)
}

// write stores a reading's actions and its range, and derives nothing.
func (e *Edit) write(ctx context.Context, reading Reading) (difference, error) {
	before, err := e.recordRange(ctx, reading)
	if err != nil {
		return difference{}, err
	}
	stored, err := e.storedFor(ctx, reading)
	if err != nil {
		return difference{}, err
	}
	d := compare(stored, reading, before, nil)
	if len(d.disputes) > 0 {
		upheld, err := e.uphold(ctx, d)
		if err != nil {
			return d, err
		}
		d = compare(stored, reading, before, upheld)
	}
	return d, e.writeDifference(ctx, d)
}

// storedFor returns the actions in a reading's blocks, and those that a reorg has moved into them.
func (e *Edit) storedFor(ctx context.Context, reading Reading) ([]ledger.Entry, error) {
	ids := make([]string, len(reading.Entries))
	for i := range ids {
		ids[i] = reading.Entries[i].ID
	}
	// OFFSET 0 keeps the look-up on the id.
	return e.entries(ctx, `
		SELECT `+entryColumns+`, a.spam FROM signals.actions a
		WHERE `+ofWallet+` AND block BETWEEN @from AND @to
		UNION ALL
		SELECT `+entryColumns+`, a.spam FROM (SELECT * FROM signals.actions WHERE id = ANY(@ids) OFFSET 0) a
		WHERE `+ofWallet+` AND block NOT BETWEEN @from AND @to`,
		args{"from": reading.Blocks.From, "to": reading.Blocks.To, "ids": ids})
}

func (e *Edit) writeDifference(ctx context.Context, d difference) error {
	if gone := slices.Concat(d.rewritten, d.removed); len(gone) > 0 {
		if err := e.exec(ctx, `DELETE FROM signals.actions WHERE id = ANY(@ids)`, args{"ids": gone}); err != nil {
			return err
		}
	}
	// A plain insert: should the id of another wallet's action collide, this fails rather than overwrites.
	return e.insertActions(ctx, d.write)
}

// deriveChange announces a difference that has been written, and brings the derived rows level with it.
func (e *Edit) deriveChange(ctx context.Context, readFrom int64, d difference) error {
	reopenedFrom, err := e.unsettle(ctx, readFrom, d)
	if err != nil {
		return err
	}
	written, flaggedFrom, err := e.spreadSpam(ctx, d.tokens())
	if err != nil {
		return err
	}
	for i := range d.write {
		written = append(written, d.write[i].ID)
	}
	if err := e.publishActions(ctx, written, d.removed); err != nil {
		return err
	}
	return e.derive(ctx, min(d.from, reopenedFrom, flaggedFrom))
}

// spreadSpam flags all the wallet's actions in those of some tokens that any action has flagged, and
// returns the ones that it changed and their first block. Providers disagree about spam, and change
// their minds, but the ledger must never have a token's sale without its purchase.
func (e *Edit) spreadSpam(ctx context.Context, tokens []string) (ids []string, from int64, err error) {
	if len(tokens) == 0 {
		return nil, math.MaxInt64, nil
	}
	err = e.Tx.QueryRow(ctx, `
		WITH flagged AS MATERIALIZED (
			SELECT token FROM unnest(@tokens::text[]) t(token), LATERAL (
				SELECT FROM signals.actions WHERE `+ofWallet+` AND token = t.token AND spam LIMIT 1) a
		), changed AS (
			UPDATE signals.actions SET spam = true
			WHERE EXISTS (TABLE flagged) AND `+ofWallet+` AND NOT spam AND token = ANY(ARRAY(TABLE flagged))
			RETURNING id, block)
		SELECT array_agg(id), coalesce(min(block), @none) FROM changed`,
		e.Key.with(args{"tokens": tokens, "none": math.MaxInt64})).Scan(&ids, &from)
	return ids, from, err
}
