package signals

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
	a.amount::text, a.decimals, a.usd_value::text, a.symbol`

// IsSpam is SQL for whether the action a is kept out of the ledger.
const IsSpam = `coalesce((SELECT r.spam FROM signals.token_rules r WHERE (r.chain, r.token) = (a.chain, a.token)), a.spam)`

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
		units{&e.Amount}, &e.Decimals, &e.USD, &e.Symbol, &e.Spam,
	}
}

// entries runs a query whose first two arguments are the wallet and the chain.
func (e *Edit) entries(ctx context.Context, sql string, args ...any) (entries []ledger.Entry, err error) {
	rows, _ := e.Tx.Query(ctx, sql, append([]any{e.Key.Wallet, e.Key.Chain}, args...)...)
	entry := ledger.Entry{Action: wallet.Action{Wallet: e.Key.Wallet, Chain: e.Key.Chain}}
	_, err = pgx.ForEachRow(rows, entryFields(&entry), func() error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

func (e *Edit) insertActions(ctx context.Context, entries []ledger.Entry) error {
	return copyRows(ctx, e.Tx, `signals.actions
		(id, chain, wallet, tx_hash, block, tx_index, block_time, token, kind, amount, decimals, usd_value, symbol, spam)`,
		func(r *rows) {
			for i := range entries {
				a := &entries[i]
				r.text(a.ID).text(string(e.Key.Chain)).text(e.Key.Wallet).text(a.TxHash).int(a.Block)
				if a.TxIndex == wallet.NoIndex {
					r.null()
				} else {
					r.int(int64(a.TxIndex))
				}
				r.time(a.Time).text(a.Token).text(string(a.Kind)).units(a.Amount).int(int64(a.Decimals)).
					decimal(a.USD).text(a.Symbol).bool(a.Spam).end()
			}
		})
}

// publishActions announces the stored form of some actions, and the removal of others.
func (e *Edit) publishActions(ctx context.Context, ids, removed []string) error {
	if e.feed == nil {
		return nil
	}
	entries, err := e.entries(ctx, `SELECT `+entryColumns+`, `+IsSpam+`
		FROM (SELECT * FROM signals.actions WHERE id = ANY($3) OFFSET 0) a WHERE wallet = $1 AND chain = $2 ORDER BY block, `+actionOrder, ids)
	if err != nil {
		return err
	}
	actions := make([]Action, len(entries))
	for i := range entries {
		actions[i] = actionOf(&entries[i])
	}
	return e.publish(ctx, Event{Actions: actions, Removed: removed})
}
