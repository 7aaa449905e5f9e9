package store

import (
	"context"
	"fmt"
	"math/big"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// entryColumns are those of an action a, up to but without its spam flag.
const entryColumns = `a.id, a.tx_hash, a.block, coalesce(a.tx_index, -1), a.block_time, a.token, a.kind,
	a.amount::text, a.decimals, a.usd_value::text, a.symbol, coalesce(a.counterparty, '')`

const (
	// spamVerdict is SQL for what a correction or else the lists say of the token of the row a, or NULL.
	spamVerdict = `coalesce((
		SELECT c.spam FROM signals.wallet_corrections c
		WHERE (c.wallet, c.chain, c.target) = (a.wallet, a.chain, a.token) AND c.kind = 'spam' AND c.undone_at IS NULL ORDER BY c.id + 0 DESC LIMIT 1
	), (SELECT r.spam FROM signals.token_rules r WHERE (r.chain, r.token) = (a.chain, a.token)))`
	// isSpam is SQL for whether the action a is kept out of the ledger as spam.
	isSpam = `coalesce(` + spamVerdict + `, a.spam)`
	// hasVerdicts is SQL for whether spamVerdict can be anything but NULL for some wallets. It is worked out once in a statement.
	hasVerdicts = `EXISTS (SELECT FROM signals.token_rules WHERE chain = @chain)
		OR EXISTS (SELECT FROM signals.wallet_corrections WHERE wallet = ANY(@wallets) AND chain = @chain AND kind = 'spam')`
)

// units scans a whole number that was cast to text.
type units struct{ into **big.Int }

func (u units) Scan(src any) error {
	digits, _ := src.(string)
	n, ok := new(big.Int).SetString(digits, 10)
	if !ok {
		return fmt.Errorf("%v is not a whole number", src)
	}
	*u.into = n
	return nil
}

// entryFields returns where entryColumns and a spam flag are scanned to.
func entryFields(e *ledger.Entry) []any {
	return []any{
		&e.ID, &e.TxHash, &e.Block, &e.TxIndex, &e.Time, &e.Token, (*string)(&e.Kind),
		units{&e.Amount}, &e.Decimals, &e.USD, &e.Symbol, &e.Counterparty, &e.Spam,
	}
}

// entries runs a query of entryColumns and a spam flag, with the wallet among its arguments.
func (e *Edit) entries(ctx context.Context, sql string, values args) (entries []ledger.Entry, err error) {
	rows, _ := e.Tx.Query(ctx, sql, e.Key.with(values))
	entry := ledger.Entry{Action: wallet.Action{Wallet: e.Key.Wallet, Chain: e.Key.Chain}}
	_, err = pgx.ForEachRow(rows, entryFields(&entry), func() error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

func (e *Edit) insertActions(ctx context.Context, entries []ledger.Entry) error {
	return copyRows(ctx, e.Tx, `signals.actions
		(id, chain, wallet, tx_hash, block, tx_index, block_time, token, kind, amount, decimals, usd_value, symbol, spam, counterparty)`,
		func(r *rows) {
			for i := range entries {
				a := &entries[i]
				r.text(a.ID).text(string(e.Key.Chain)).text(a.Wallet).text(a.TxHash).int(a.Block)
				if a.TxIndex == wallet.NoIndex {
					r.null()
				} else {
					r.integer(a.TxIndex)
				}
				r.time(a.Time).text(a.Token).text(string(a.Kind)).units(a.Amount).smallint(a.Decimals).
					decimal(a.USD).text(a.Symbol).bool(a.Spam).textOrNull(a.Counterparty).end()
			}
		})
}

// publishActions announces the stored form of some actions, and the removal of others.
func (e *Edit) publishActions(ctx context.Context, ids, removed []string) error {
	if e.feed == nil || len(ids)+len(removed) == 0 {
		return nil
	}
	entries, err := e.entries(ctx, `SELECT `+entryColumns+`, `+isSpam+`
		FROM (SELECT * FROM signals.actions WHERE id = ANY(@ids) OFFSET 0) a WHERE `+ofWallet+` ORDER BY block, `+actionOrder, args{"ids": ids})
	if err != nil {
		return err
	}
	rules, err := Reader{e.Tx}.rulebook(ctx, e.Key.Chain, []string{e.Key.Wallet})
	if err != nil {
		return err
	}
	actions := make([]Action, len(entries))
	for i := range entries {
		actions[i] = rules.action(entries[i])
	}
	return e.publish(ctx, Event{Actions: actions, Removed: removed})
}
