package signals

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// deriveChunk bounds the actions that are in memory at once, give or take a block.
const deriveChunk = 4000

// formerSignal is a signal as it stood before a derivation.
type formerSignal struct {
	Signal
	digest int64
}

// derive replaces the wallet's derived rows from a block on. Earlier rows are only looked up, so
// its cost follows the number of actions from that block on, not the size of the wallet.
func (e *Edit) derive(ctx context.Context, from int64) error {
	former, err := e.clearDerived(ctx, from)
	if err != nil {
		return err
	}
	for more := true; more; {
		entries, err := e.entries(ctx, `
			SELECT `+entryColumns+`, `+IsSpam+` FROM signals.actions a
			WHERE wallet = $1 AND chain = $2 AND block >= $3 AND block <= coalesce((
				SELECT block FROM signals.actions WHERE wallet = $1 AND chain = $2 AND block >= $3
				ORDER BY block OFFSET $4 - 1 LIMIT 1), $5)`, from, deriveChunk, math.MaxInt64)
		if err != nil {
			return err
		}
		more = len(entries) >= deriveChunk
		for i := range entries {
			from = max(from, entries[i].Block+1)
		}
		if err := e.book(ctx, slices.DeleteFunc(entries, func(e ledger.Entry) bool { return e.Spam }), former); err != nil {
			return err
		}
	}
	var withdrawn []SignalChange
	for signal := range maps.Values(former) {
		withdrawn = append(withdrawn, SignalChange{Withdrawn, signal.Signal})
	}
	slices.SortFunc(withdrawn, func(a, b SignalChange) int { return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.ID, b.ID)) })
	return e.publish(ctx, Event{Signals: withdrawn})
}

// clearDerived returns the deleted signals by id, if there is a feed to tell about them.
func (e *Edit) clearDerived(ctx context.Context, from int64) (map[string]formerSignal, error) {
	rows, _ := e.Tx.Query(ctx, `
		WITH lots AS (DELETE FROM signals.token_lots WHERE wallet = $1 AND chain = $2 AND block >= $3),
			gains AS (DELETE FROM signals.performance WHERE wallet = $1 AND chain = $2 AND block >= $3),
			gone AS (DELETE FROM signals.signals WHERE wallet = $1 AND chain = $2 AND block >= $3 RETURNING *),
			links AS (DELETE FROM signals.signal_actions WHERE signal_id = ANY(ARRAY(SELECT id FROM gone)))
		SELECT id, type, block, block_time, digest FROM gone WHERE $4`, e.Key.Wallet, e.Key.Chain, from, e.feed != nil)
	former := map[string]formerSignal{}
	s := formerSignal{Signal: Signal{Key: e.Key, Actions: []Action{}}}
	_, err := pgx.ForEachRow(rows, []any{&s.ID, &s.Type, &s.Block, &s.Time, &s.digest}, func() error {
		s.Time = s.Time.UTC()
		former[s.ID] = s
		return nil
	})
	return former, err
}

// book derives whole blocks that follow the stored ones, and strikes their signals off former.
func (e *Edit) book(ctx context.Context, entries []ledger.Entry, former map[string]formerSignal) error {
	if len(entries) == 0 {
		return nil
	}
	book, err := e.restore(ctx, entries)
	if err != nil {
		return err
	}
	result := book.Apply(entries)
	if err := e.insertDerived(ctx, result); err != nil || e.feed == nil {
		return err
	}
	var changes []SignalChange
	for _, signal := range result.Signals {
		old, existed := former[signal.ID]
		delete(former, signal.ID)
		if !existed {
			changes = append(changes, SignalChange{New, signalOf(e.Key, signal)})
		} else if old.digest != digest(signal) {
			changes = append(changes, SignalChange{Changed, signalOf(e.Key, signal)})
		}
	}
	return e.publish(ctx, Event{Signals: changes})
}
