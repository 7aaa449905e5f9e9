package store

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

const (
	// deriveChunk bounds the actions that are in memory at once, give or take a block.
	deriveChunk = 4000
	// spareEntries is room for opening lots, and for the rest of a chunk's last block.
	spareEntries = 16
)

// starts are wallets of one chain, each with the first block from which it is derived.
type starts map[string]int64

func (s starts) wallets() []string { return slices.Sorted(maps.Keys(s)) }

// of returns a wallet's first block, or math.MaxInt64 if it is not among them.
func (s starts) of(address string) int64 {
	if first, found := s[address]; found {
		return first
	}
	return math.MaxInt64
}

// args gives the arrays wallets and froms, in step, and the same as the object firsts.
func (s starts) args(others args) args {
	wallets := s.wallets()
	froms := make([]int64, len(wallets))
	for i, address := range wallets {
		froms[i] = s[address]
	}
	return join(args{"wallets": wallets, "froms": froms, "earliest": slices.Min(froms), "firsts": s}, others)
}

// fromStarts picks the rows that [starts.args] describes. It is no join, whose plan could be a scan of the whole index.
const fromStarts = `wallet = ANY(@wallets) AND chain = @chain AND block >= @earliest
	AND block >= (@firsts::jsonb -> wallet)::bigint`

// formerSignal is a signal as it stood before a derivation.
type formerSignal struct {
	Signal
	digest int64
}

// derive replaces the wallet's derived rows from a block on, if that is not math.MaxInt64.
func (e *Edit) derive(ctx context.Context, from int64) error {
	if from == math.MaxInt64 {
		return nil
	}
	return e.deriveAll(ctx, starts{e.Key.Wallet: from})
}

// deriveAll replaces the derived rows of wallets, and of those that are linked with them.
// Earlier rows are only looked up, so its cost follows the number of actions that it books.
func (e *Edit) deriveAll(ctx context.Context, from starts) error {
	if err := e.addLinked(ctx, from); err != nil {
		return err
	}
	linked := slices.DeleteFunc(from.wallets(), func(address string) bool { return !e.owners[address].linked })
	return e.announcingGains(ctx, linked, func() error { return e.rederive(ctx, from) })
}

func (e *Edit) rederive(ctx context.Context, from starts) error {
	former, err := e.clearDerived(ctx, from)
	if err != nil {
		return err
	}
	rules, err := Reader{e.Tx}.rulebook(ctx, e.Key.Chain, from.wallets())
	if err != nil {
		return err
	}
	ends, actions, err := e.chunkEnds(ctx, from)
	if err != nil {
		return err
	}
	left := maps.Clone(from)
	room := make([]ledger.Entry, 0, min(actions, deriveChunk)+spareEntries)
	for _, last := range ends {
		entries, err := e.entriesUpTo(ctx, left, last, room)
		if err != nil {
			return err
		}
		if last < math.MaxInt64 {
			for address := range left {
				left[address] = max(left[address], last+1)
			}
		}
		if err := e.book(ctx, rules.bookable(entries), former); err != nil {
			return err
		}
	}
	var withdrawn []SignalChange
	for signal := range maps.Values(former) {
		withdrawn = append(withdrawn, SignalChange{Withdrawn, signal.Signal})
	}
	slices.SortFunc(withdrawn, func(a, b SignalChange) int { return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.ID, b.ID)) })
	return e.publishSignals(ctx, withdrawn)
}

// chunkEnds returns the last block of each chunk of the wallets' actions, which is math.MaxInt64 for the last, and their number.
func (e *Edit) chunkEnds(ctx context.Context, from starts) (ends []int64, actions int, err error) {
	err = e.Tx.QueryRow(ctx, `
		SELECT array_agg(DISTINCT block ORDER BY block) FILTER (WHERE n % @chunk = 0), count(*) FROM (
			SELECT block, row_number() OVER (ORDER BY block) AS n FROM unnest(@wallets::text[], @froms::bigint[]) s(address, first), LATERAL (
				SELECT block FROM signals.actions WHERE wallet = s.address AND chain = @chain AND block >= s.first OFFSET 0) a
		) numbered`, e.Key.with(from.args(args{"chunk": deriveChunk}))).Scan(&ends, &actions)
	return append(ends, math.MaxInt64), actions, err
}

// entriesUpTo appends the wallets' entries through a block, wallet by wallet.
func (e *Edit) entriesUpTo(ctx context.Context, from starts, last int64, entries []ledger.Entry) ([]ledger.Entry, error) {
	rows, _ := e.Tx.Query(ctx, `
		SELECT `+entryColumns+`, CASE WHEN `+hasVerdicts+` THEN `+isSpam+` ELSE a.spam END, a.wallet
		FROM unnest(@wallets::text[], @froms::bigint[]) s(address, first), LATERAL (
			SELECT * FROM signals.ledger_entries WHERE wallet = s.address AND chain = @chain AND block >= s.first AND block <= @last OFFSET 0) a`,
		e.Key.with(from.args(args{"last": last})))
	var entry ledger.Entry
	entry.Chain = e.Key.Chain
	_, err := pgx.ForEachRow(rows, append(entryFields(&entry), &entry.Wallet), func() error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

// clearDerived returns the deleted signals by id, if there is a feed to tell about them.
func (e *Edit) clearDerived(ctx context.Context, from starts) (map[string]formerSignal, error) {
	rows, _ := e.Tx.Query(ctx, `
		WITH lots AS (DELETE FROM signals.token_lots WHERE `+fromStarts+`),
			noted AS (`+noteChanges+`),
			gains AS (DELETE FROM signals.performance WHERE `+fromStarts+`),
			gone AS (DELETE FROM signals.signals WHERE `+fromStarts+` RETURNING *),
			links AS (DELETE FROM signals.signal_actions WHERE signal_id = ANY(ARRAY(SELECT id FROM gone)))
		SELECT id, wallet, type, nature, block, block_time, digest FROM gone WHERE @wanted`, e.Key.with(from.args(args{"wanted": e.feed != nil})))
	former := map[string]formerSignal{}
	s := formerSignal{Signal: Signal{Key: e.Key, Actions: []Leg{}}}
	_, err := pgx.ForEachRow(rows, []any{&s.ID, &s.Wallet, &s.Type, &s.Nature, &s.Block, &s.Time, &s.digest}, func() error {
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
	books, err := e.restore(ctx, entries)
	if err != nil {
		return err
	}
	return e.apply(ctx, books, entries, former)
}

// apply books entries on top of restored positions, and stores and publishes the result.
func (e *Edit) apply(ctx context.Context, books ledger.Books, entries []ledger.Entry, former map[string]formerSignal) error {
	if err := e.markOwnParties(ctx, entries); err != nil {
		return err
	}
	result := ledger.Result{Bookings: make([]ledger.Booking, 0, len(entries))}
	for _, together := range e.byLedger(entries) {
		books.Apply(together, &result)
	}
	if err := e.insertDerived(ctx, result); err != nil || e.feed == nil {
		return err
	}
	var changes []SignalChange
	for _, signal := range result.Signals {
		old, existed := former[signal.ID]
		delete(former, signal.ID)
		if !existed {
			changes = append(changes, SignalChange{New, signalOf(signal)})
		} else if old.digest != digest(signal) {
			changes = append(changes, SignalChange{Changed, signalOf(signal)})
		}
	}
	return e.publishSignals(ctx, changes)
}

// byLedger splits entries, which come wallet by wallet, into those of each owner and of each wallet that has none.
func (e *Edit) byLedger(entries []ledger.Entry) (parts [][]ledger.Entry) {
	partOf := map[string]int{}
	start := 0
	for i := range entries {
		if i+1 < len(entries) && entries[i+1].Wallet == entries[i].Wallet {
			continue
		}
		run := entries[start : i+1 : i+1]
		start = i + 1
		owner := e.owners[entries[i].Wallet].booked
		if at, met := partOf[owner]; met && owner != "" {
			parts[at] = append(parts[at], run...)
			continue
		}
		partOf[owner] = len(parts)
		parts = append(parts, run)
	}
	return parts
}

// publishSignals tells each wallet's changes, in their order.
func (e *Edit) publishSignals(ctx context.Context, changes []SignalChange) error {
	byWallet := map[string][]SignalChange{}
	for _, change := range changes {
		byWallet[change.Wallet] = append(byWallet[change.Wallet], change)
	}
	for _, address := range slices.Sorted(maps.Keys(byWallet)) {
		if err := e.of(address).publish(ctx, Event{Signals: byWallet[address]}); err != nil {
			return err
		}
	}
	return nil
}
