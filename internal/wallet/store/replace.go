package signals

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Reading is all that one source saw of a wallet in a range of blocks.
type Reading struct {
	Blocks  span.Range
	Quality wallet.Quality
	// Entries have distinct ids.
	Entries []ledger.Entry
}

// Replaced tells what a reading changed.
type Replaced struct {
	Written, Removed int
	// Actions and Transactions are the net change in the wallet's counts.
	Actions, Transactions int64
}

// Replace makes a reading the stored history of its blocks, except where a better source has read
// them, and derives again from the first block that changed. Rows that are the same are not touched.
func (e *Edit) Replace(ctx context.Context, reading Reading) (Replaced, error) {
	better, err := e.recordRange(ctx, reading)
	if err != nil {
		return Replaced{}, err
	}
	ids := make([]string, len(reading.Entries))
	for i := range ids {
		ids[i] = reading.Entries[i].ID
	}
	// A reorg can move a transaction in from outside the range. OFFSET 0 keeps the look-up on the id.
	stored, err := e.entries(ctx, `
		SELECT `+entryColumns+`, a.spam FROM signals.actions a
		WHERE wallet = $1 AND chain = $2 AND block BETWEEN $3 AND $4
		UNION ALL
		SELECT `+entryColumns+`, a.spam FROM (SELECT * FROM signals.actions WHERE id = ANY($5) OFFSET 0) a
		WHERE wallet = $1 AND chain = $2 AND block NOT BETWEEN $3 AND $4`,
		reading.Blocks.From, reading.Blocks.To, ids)
	if err != nil {
		return Replaced{}, err
	}
	d := compare(stored, reading.Entries, better)
	if len(d.write)+len(d.removed) == 0 {
		return Replaced{}, nil
	}
	return d.Replaced, e.apply(ctx, d)
}

func (e *Edit) apply(ctx context.Context, d difference) error {
	if gone := append(d.rewritten, d.removed...); len(gone) > 0 {
		if _, err := e.Tx.Exec(ctx, `DELETE FROM signals.actions WHERE id = ANY($1)`, gone); err != nil {
			return err
		}
	}
	// A plain insert: should the id of another wallet's action collide, this fails rather than overwrites.
	if err := e.insertActions(ctx, d.write); err != nil {
		return err
	}
	written, flaggedFrom, err := e.spreadSpam(ctx, d.write)
	if err != nil {
		return err
	}
	for i := range d.write {
		written = append(written, d.write[i].ID)
	}
	if err := e.publishActions(ctx, written, d.removed); err != nil {
		return err
	}
	return e.derive(ctx, min(d.from, flaggedFrom))
}

// spreadSpam flags all the wallet's actions in those of the entries' tokens that any action has
// flagged, and returns the ones that it changed and their first block. Providers disagree about
// spam, and change their minds, but the ledger must never have a token's sale without its purchase.
func (e *Edit) spreadSpam(ctx context.Context, entries []ledger.Entry) (ids []string, from int64, err error) {
	tokens := map[string]bool{}
	for i := range entries {
		tokens[entries[i].Token] = true
	}
	err = e.Tx.QueryRow(ctx, `
		WITH flagged AS MATERIALIZED (
			SELECT token FROM unnest($3::text[]) t(token), LATERAL (
				SELECT FROM signals.actions WHERE wallet = $1 AND chain = $2 AND token = t.token AND spam LIMIT 1) a
		), changed AS (
			UPDATE signals.actions SET spam = true
			WHERE EXISTS (TABLE flagged) AND wallet = $1 AND chain = $2 AND NOT spam AND token = ANY(ARRAY(TABLE flagged))
			RETURNING id, block)
		SELECT array_agg(id), coalesce(min(block), $4) FROM changed`,
		e.Key.Wallet, e.Key.Chain, slices.Collect(maps.Keys(tokens)), int64(math.MaxInt64)).Scan(&ids, &from)
	return ids, from, err
}

// difference is what turns the stored actions into those read.
type difference struct {
	Replaced
	write              []ledger.Entry
	rewritten, removed []string
	from               int64
}

func compare(stored, read []ledger.Entry, better span.Set) difference {
	d := difference{from: math.MaxInt64, write: make([]ledger.Entry, 0, max(len(read)-len(stored), 0))}
	unseen := make(map[string]*ledger.Entry, len(stored))
	before, after := map[string]bool{}, map[string]bool{}
	for i := range stored {
		unseen[stored[i].ID], before[stored[i].TxHash] = &stored[i], true
	}
	for _, entry := range read {
		if better.Contains(entry.Block) {
			continue
		}
		after[entry.TxHash] = true
		if old := unseen[entry.ID]; old != nil {
			delete(unseen, entry.ID)
			if entry = merge(old, entry, better.Contains(old.Block)); same(old, &entry) {
				continue
			}
			d.rewritten, d.from = append(d.rewritten, old.ID), min(d.from, old.Block)
		}
		d.write, d.from = append(d.write, entry), min(d.from, entry.Block)
	}
	for i := range stored {
		switch old := &stored[i]; {
		case unseen[old.ID] == nil:
		case better.Contains(old.Block):
			after[old.TxHash] = true
		default:
			d.removed, d.from = append(d.removed, old.ID), min(d.from, old.Block)
		}
	}
	d.Written, d.Removed = len(d.write), len(d.removed)
	d.Actions, d.Transactions = int64(len(d.write)-len(d.rewritten)-len(d.removed)), int64(len(after)-len(before))
	return d
}

// merge keeps what an earlier source knew of an action and this one does not.
func merge(old *ledger.Entry, read ledger.Entry, oldIsBetter bool) ledger.Entry {
	if oldIsBetter {
		read.Amount, read.Decimals, read.USD = old.Amount, old.Decimals, old.USD
	}
	if read.Unscaled() {
		read.Decimals = old.Decimals
	}
	if read.TxIndex == wallet.NoIndex && read.Block == old.Block {
		read.TxIndex = old.TxIndex
	}
	if old.USD.Known() && read.Time.Equal(old.Time) && read.Amount.Cmp(old.Amount) == 0 && read.Decimals == old.Decimals {
		read.USD = old.USD
	}
	read.Symbol, read.Spam = cmp.Or(old.Symbol, read.Symbol), old.Spam || read.Spam
	return read
}

func same(a, b *ledger.Entry) bool {
	return a.Block == b.Block && a.TxIndex == b.TxIndex && a.Time.Equal(b.Time) && a.Amount.Cmp(b.Amount) == 0 &&
		a.Decimals == b.Decimals && a.USD.Equal(b.USD) && a.Symbol == b.Symbol && a.Spam == b.Spam
}
