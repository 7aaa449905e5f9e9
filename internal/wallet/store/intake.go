package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// The wallets of an import wait in lanes, from which they are read and stored many at a time. A
// wallet leaves its lane with its first save.

// Lanes is the number of a chain's lanes, and so the most workers that one import keeps busy. It is a power of two.
const Lanes = 64

// Lane is a part of the new wallets of a chain.
type Lane struct {
	Chain  wallet.Chain `json:"chain"`
	Number int          `json:"lane"`
}

// Waiting is a wallet in a lane.
type Waiting struct {
	Key Key
	Cursor
	// Blank is set if nothing of it is stored, which a [Draft] relies on.
	Blank bool
}

// BusyLanes lists the lanes in which wallets wait, on one chain or, if that is empty, on all.
func BusyLanes(ctx context.Context, tx pgx.Tx, chain wallet.Chain) ([]Lane, error) {
	rows, _ := tx.Query(ctx, `SELECT DISTINCT chain, lane FROM signals.wallets WHERE lane IS NOT NULL AND $1 IN (chain, '') ORDER BY 1, 2`, chain)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Lane])
}

// NextInLane returns the first wallets of a lane, in order.
func (r Reader) NextInLane(ctx context.Context, lane Lane, limit int) (waiting []Waiting, err error) {
	rows, _ := r.db.Query(ctx, `
		SELECT `+cursorColumns+`, (SELECT true FROM signals.actions WHERE wallet = w.wallet AND chain = w.chain ORDER BY block LIMIT 1) IS NULL AS blank
		FROM (SELECT * FROM signals.wallets WHERE chain = @chain AND lane = @lane ORDER BY wallet LIMIT @limit) w
		LEFT JOIN LATERAL (SELECT * FROM signals.checkpoints WHERE wallet = w.wallet AND chain = w.chain OFFSET 0) c ON true
		ORDER BY w.wallet`, planAnew, args{"chain": lane.Chain, "lane": lane.Number, "limit": limit})
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (w Waiting, err error) {
		err = row.Scan(fieldsOf(row, join(w.columns(), args{"wallet": &w.Key.Wallet, "chain": &w.Key.Chain, "blank": &w.Blank}))...)
		return w, err
	})
}

// AnyInLane reports whether a wallet waits in a lane.
func AnyInLane(ctx context.Context, tx pgx.Tx, lane Lane) (bool, error) {
	return exists(ctx, tx, `signals.wallets WHERE chain = @chain AND lane = @lane`, args{"chain": lane.Chain, "lane": lane.Number})
}

// Admit stores drafts of one chain, which are in the order of their keys, in one transaction, and takes the wallets
// that are set apart out of their lanes. A draft whose wallet has changed since its cursor was read is left out.
// Finish is called last, with the final count of requests of each wallet that was stored.
func (s *Store) Admit(ctx context.Context, chain wallet.Chain, drafts []*Draft, apart []Key, finish func(tx pgx.Tx, requests map[Key]int64) error) error {
	addresses := walletsOf(drafts)
	for _, key := range apart {
		addresses = append(addresses, key.Wallet)
	}
	for {
		requests := map[Key]int64{}
		err := s.editAll(ctx, chain, addresses, func(e *Edit) error {
			if err := e.saveAll(ctx, drafts, apart, requests); err != nil {
				return err
			}
			if err := e.admit(ctx, drafts); err != nil {
				return err
			}
			if err := e.joinUp(ctx, e.ownersOf(addresses)); err != nil {
				return err
			}
			for _, d := range drafts {
				if err := e.of(d.Key.Wallet).finishDraft(ctx, d); err != nil {
					return err
				}
			}
			return finish(e.Tx, requests)
		})
		if !errors.Is(err, ErrStale) {
			return err
		}
		drafts = slices.DeleteFunc(slices.Clone(drafts), func(d *Draft) bool {
			_, saved := requests[d.Key]
			return !saved
		})
	}
}

func walletsOf(drafts []*Draft) []string {
	addresses := make([]string, len(drafts))
	for i, d := range drafts {
		addresses[i] = d.Key.Wallet
	}
	return addresses
}

// saveAll is [Edit.Save] for drafts. It notes the requests of those that are not stale.
func (e *Edit) saveAll(ctx context.Context, drafts []*Draft, apart []Key, requests map[Key]int64) error {
	var batch pgx.Batch
	for _, d := range drafts {
		batch.Queue(saveCursor, d.Key.with(d.Cursor.saved(d.Change()))).Query(func(rows pgx.Rows) error {
			var count int64
			_, err := pgx.ForEachRow(rows, []any{&count}, func() error {
				requests[d.Key] = count
				return nil
			})
			return err
		})
	}
	for _, key := range apart {
		batch.Queue(`UPDATE signals.wallets SET lane = NULL WHERE `+ofWallet, key.with(nil))
	}
	err := e.Tx.SendBatch(ctx, &batch).Close()
	if err == nil && len(requests) < len(drafts) {
		return ErrStale
	}
	return err
}

func (e *Edit) admit(ctx context.Context, drafts []*Draft) error {
	if len(drafts) == 0 {
		return nil
	}
	pages := make([][]ledger.Entry, len(drafts))
	for i, d := range drafts {
		pages[i] = d.Reading.Entries
	}
	entries := slices.Concat(pages...)
	if err := e.insertActions(ctx, entries); err != nil {
		return err
	}
	openings, err := e.insertFindings(ctx, drafts)
	if err != nil {
		return err
	}
	for _, d := range drafts {
		if err := e.of(d.Key.Wallet).publishDraft(ctx, d); err != nil {
			return err
		}
	}
	return e.deriveDrafts(ctx, drafts, openings, entries[:0])
}

func (e *Edit) publishDraft(ctx context.Context, d *Draft) error {
	if e.feed == nil {
		return nil
	}
	ids := make([]string, len(d.Reading.Entries))
	for i := range ids {
		ids[i] = d.Reading.Entries[i].ID
	}
	return e.publishActions(ctx, ids, nil)
}

func (e *Edit) finishDraft(ctx context.Context, d *Draft) error {
	for _, asset := range d.rescaled {
		if err := e.rescale(ctx, asset); err != nil {
			return err
		}
	}
	if d.Cursor.State == Syncing {
		return nil
	}
	return e.PublishStatus(ctx)
}

// insertFindings stores the drafts' ranges, comparisons and opening lots, and returns the last by wallet.
func (e *Edit) insertFindings(ctx context.Context, drafts []*Draft) (map[string][]ledger.Entry, error) {
	chain := string(e.Key.Chain)
	err := copyRows(ctx, e.Tx, `signals.wallet_ranges (wallet, chain, from_block, to_block, quality)`, func(r *rows) {
		for _, d := range drafts {
			r.text(d.Key.Wallet).text(chain).int(d.Reading.Blocks.From).int(d.Reading.Blocks.To).smallint(int(d.Reading.Quality)).end()
		}
	})
	if err != nil {
		return nil, err
	}
	err = copyRows(ctx, e.Tx, `signals.wallet_balances
		(wallet, chain, token, symbol, decimals, block, ledger_amount, chain_amount, forged, agreed_block, refetching, opened_block, inferred_block)`,
		func(r *rows) {
			for _, d := range drafts {
				for _, t := range d.compared {
					r.text(d.Key.Wallet).text(chain).text(t.Token).text(t.Symbol).smallint(t.Decimals).int(t.Block).units(t.Ledger).
						unitsOrNull(t.Chain).bool(t.Forged).int(t.Agreed).bool(t.Refetching).intOrNull(t.Opened).intOrNull(t.Inferred).end()
				}
			}
		})
	if err != nil {
		return nil, err
	}
	openings := map[string][]ledger.Entry{}
	return openings, copyRows(ctx, e.Tx, `signals.opening_lots (id, wallet, chain, token, first_block, amount, decimals, symbol, inferred, block_time)`,
		func(r *rows) {
			for _, d := range drafts {
				for _, t := range d.compared {
					if t.Opening.Sign() > 0 && t.Opened != nil {
						lot := d.openingLot(t)
						openings[lot.Wallet] = append(openings[lot.Wallet], lot)
						r.text(lot.ID).text(lot.Wallet).text(chain).text(t.Token).int(*t.Opened).units(t.Opening).
							smallint(t.Decimals).text(t.Symbol).bool(t.Inferred != nil).time(lot.Time).end()
					}
				}
			}
		})
}

// openingLot is a tally's opening lot as the view ledger_entries has it.
func (d *Draft) openingLot(t *Tally) ledger.Entry {
	at := time.Now().Truncate(time.Microsecond)
	if len(d.Reading.Entries) > 0 {
		at = slices.MinFunc(d.Reading.Entries, func(a, b ledger.Entry) int { return cmp.Compare(a.Block, b.Block) }).Time
	}
	return ledger.Entry{Action: wallet.Action{
		ID: wallet.ActionID(d.Key.Chain, "", d.Key.Wallet, t.Token, ledger.Opening), Chain: d.Key.Chain, Wallet: d.Key.Wallet,
		Block: max(*t.Opened-1, 0), TxIndex: wallet.NoIndex, Time: at, Token: t.Token, Kind: ledger.Opening,
		Amount: t.Opening, Decimals: t.Decimals, Symbol: t.Symbol,
	}}
}

// deriveDrafts books stored drafts from memory, in the room that entries has, and without their owners' stored wallets.
func (e *Edit) deriveDrafts(ctx context.Context, drafts []*Draft, openings map[string][]ledger.Entry, entries []ledger.Entry) error {
	addresses := walletsOf(drafts)
	if err := e.exec(ctx, noteChanges, args{"wallets": addresses}); err != nil {
		return err
	}
	if err := e.markLinked(ctx, addresses); err != nil {
		return err
	}
	rules, err := Reader{e.Tx}.rulebook(ctx, e.Key.Chain, addresses)
	if err != nil {
		return err
	}
	for _, d := range drafts {
		start := len(entries)
		entries = append(append(entries, d.Reading.Entries...), openings[d.Key.Wallet]...)
		for i := start; i < len(entries); i++ {
			if denied, listed := d.denied[entries[i].Token]; listed {
				entries[i].Spam = denied
			}
		}
	}
	return e.apply(ctx, ledger.Books{}, rules.bookable(entries), nil)
}

// markLinked marks new wallets as outdated if they, or their owner's others among them, are linked with stored ones.
// To derive those for each batch would take time by the square of an owner's wallets, so that waits for [Edit.joinUp].
func (e *Edit) markLinked(ctx context.Context, addresses []string) error {
	links, err := e.meet(ctx, fromTheFirst(addresses), nil, false)
	if err != nil || len(links) == 0 {
		return err
	}
	linked := slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		return !slices.ContainsFunc(links, func(l link) bool { return l.Owner == e.owners[address].booked })
	})
	return e.exec(ctx, `UPDATE signals.wallets SET rederiving = true WHERE wallet = ANY(@wallets) AND chain = @chain`, args{"wallets": linked})
}

// joinUp rebuilds the outdated wallets of those owners who have none left in a lane. It waits for no row, since
// it holds others out of order: a wallet that it passes over is left to the sweep.
func (e *Edit) joinUp(ctx context.Context, owners []string) error {
	// The other conditions are worded so that only the owner's index fits.
	const ofOwner = `booked_owner = o.name AND booked_owner <> '' AND chain = @chain`
	rows, _ := e.Tx.Query(ctx, `
		SELECT w.wallet, o.name FROM (
			SELECT name FROM unnest(@owners::text[]) o(name)
			WHERE NOT EXISTS (SELECT FROM signals.wallets WHERE `+ofOwner+` AND coalesce(lane, -1) >= 0 OFFSET 0) OFFSET 0) o,
		LATERAL (SELECT wallet FROM signals.wallets WHERE `+ofOwner+` AND rederiving::int = 1 AND owner = o.name FOR UPDATE SKIP LOCKED) w`,
		e.Key.with(args{"owners": slices.Compact(slices.Sorted(slices.Values(owners)))}))
	var outdated []string
	var address, owner string
	_, err := pgx.ForEachRow(rows, []any{&address, &owner}, func() error {
		outdated = append(outdated, address)
		e.owners[address] = ownership{booked: owner, wanted: owner}
		return nil
	})
	if err == nil && len(outdated) > 0 {
		_, err = e.rebuild(ctx, outdated)
	}
	return err
}
