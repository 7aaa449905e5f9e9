package signals

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

func (e *Edit) insertDerived(ctx context.Context, result ledger.Result) error {
	if err := e.insertSignals(ctx, result.Signals); err != nil {
		return err
	}
	wallet, chain := e.Key.Wallet, string(e.Key.Chain)
	err := copyRows(ctx, e.Tx, `signals.token_lots
		(action_id, lots, realized_usd, wallet, chain, token, block, ordinal, opened, uncovered, acquired, held, held_cost_usd)`,
		func(r *rows) {
			for i := range result.Bookings {
				b := &result.Bookings[i]
				r.text(b.ID).lots(b.Lots).decimal(b.Realized).text(wallet).text(chain).text(b.Token).int(b.Block).
					int(int64(b.Ordinal)).bool(b.Inflow()).units(b.Uncovered).units(b.Acquired).units(b.Held).decimal(b.HeldCost).end()
			}
		})
	if err != nil {
		return err
	}
	return copyRows(ctx, e.Tx, `signals.performance
		(wallet, chain, token, block, block_time, realized_usd, realized_pct, cost_usd, oversold)`,
		func(r *rows) {
			for _, p := range result.Performance {
				r.text(wallet).text(chain).text(p.Token).int(p.Block).time(p.Time).
					decimal(p.Realized).decimal(p.Percent).decimal(p.Cost).bool(p.Oversold).end()
			}
		})
}

func (e *Edit) insertSignals(ctx context.Context, signals []ledger.Signal) error {
	if e.rebuilding { // Links outlive a signal that was deleted by hand.
		ids := make([]string, len(signals))
		for i := range signals {
			ids[i] = signals[i].ID
		}
		if _, err := e.Tx.Exec(ctx, `DELETE FROM signals.signal_actions WHERE signal_id = ANY($1)`, ids); err != nil {
			return err
		}
	}
	err := copyRows(ctx, e.Tx, `signals.signals (id, wallet, chain, block, block_time, type, digest)`, func(r *rows) {
		for _, s := range signals {
			r.text(s.ID).text(e.Key.Wallet).text(string(e.Key.Chain)).int(s.Block).time(s.Entries[0].Time).
				text(string(s.Type)).int(digest(s)).end()
		}
	})
	if err != nil {
		return err
	}
	return copyRows(ctx, e.Tx, `signals.signal_actions (signal_id, action_id)`, func(r *rows) {
		for _, s := range signals {
			for _, leg := range s.Entries {
				r.text(s.ID).text(leg.ID).end()
			}
		}
	})
}

// digest changes when a signal's block, legs, amounts or values do.
func digest(s ledger.Signal) int64 {
	text := strconv.AppendInt(make([]byte, 0, 256), s.Block, 10)
	for _, leg := range s.Entries {
		text = leg.USD.AppendJSON(leg.Amount.Append(append(append(text, leg.ID...), ' '), 10))
	}
	hash := fnv.New64a()
	_, _ = hash.Write(text)
	return int64(hash.Sum64() >> 1)
}

// lots writes the JSON of token_lots.lots. Amounts are strings, which every reader keeps exact.
func (r *rows) lots(lots []ledger.Slice) *rows {
	b := append(r.buf, '[')
	for i, lot := range lots {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendID(append(b, `{"action_id":`...), lot.ActionID)
		b = strconv.AppendInt(append(b, `,"block":`...), lot.Block, 10)
		b = lot.Amount.Append(append(b, `,"amount":"`...), 10)
		b = append(lot.Cost.AppendJSON(append(b, `","cost_usd":`...)), '}')
	}
	return r.next(append(b, ']'))
}

// appendID appends a JSON string inside a COPY column. Only ids from other tools need escaping.
func appendID(b []byte, id string) []byte {
	if !strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return append(append(append(b, '"'), id...), '"')
	}
	quoted, _ := json.Marshal(id)
	return append(b, copyEscapes.Replace(string(quoted))...)
}
