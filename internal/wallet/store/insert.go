package store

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
	chain := string(e.Key.Chain)
	err := copyRows(ctx, e.Tx, `signals.token_lots
		(action_id, lots, realized_usd, wallet, chain, token, block, ordinal, opened, uncovered, acquired, held, held_cost_usd, trade_usd,
		nature, block_time, own_amount, value_usd, realized_avg_usd, booked_owner)`,
		func(r *rows) {
			for i := range result.Bookings {
				b := &result.Bookings[i]
				r.text(b.ID).lots(b.Lots).decimal(b.Realized).text(b.Wallet).text(chain).text(b.Token).int(b.Block).
					integer(b.Ordinal).bool(b.Inflow()).units(b.Uncovered).units(b.Acquired).units(b.Held).decimal(b.HeldCost).decimal(b.Trade).
					text(string(b.Nature)).time(b.Time).units(b.Own).decimal(b.Value).decimal(b.Average).textOrNull(e.linkingOwner(b)).end()
			}
		})
	if err != nil {
		return err
	}
	return copyRows(ctx, e.Tx, `signals.performance
		(wallet, chain, token, block, block_time, realized_usd, realized_pct, cost_usd, oversold)`,
		func(r *rows) {
			for _, p := range result.Performance {
				r.text(p.Wallet).text(chain).text(p.Token).int(p.Block).time(p.Time).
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
		if err := e.exec(ctx, `DELETE FROM signals.signal_actions WHERE signal_id = ANY(@ids)`, args{"ids": ids}); err != nil {
			return err
		}
	}
	err := copyRows(ctx, e.Tx, `signals.signals (id, wallet, chain, block, block_time, type, nature, digest)`, func(r *rows) {
		for _, s := range signals {
			r.text(s.ID).text(s.Entries[0].Wallet).text(string(e.Key.Chain)).int(s.Block).time(s.Entries[0].Time).
				text(string(s.Type)).text(string(s.Nature)).int(digest(s)).end()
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

// digest changes when a signal's block, legs, amounts, values or nature do. A trade and a transfer follow
// from the legs, unless they were declared, or another wallet has a side of the trade.
func digest(s ledger.Signal) int64 {
	text := strconv.AppendInt(make([]byte, 0, 256), s.Block, 10)
	for _, leg := range s.Entries {
		text = leg.USD.AppendJSON(ledger.AppendWhole(append(append(text, leg.ID...), ' '), leg.Amount, 0))
		if leg.Trade.Known() && !leg.Trade.Equal(leg.USD) {
			text = leg.Trade.AppendJSON(text)
		}
		if leg.Nature == ledger.OwnTransfer || leg.Shared || leg.Declared != "" {
			text = append(text, leg.Nature...)
		}
	}
	hash := fnv.New64a()
	_, _ = hash.Write(text)
	return int64(hash.Sum64() >> 1)
}

// lots writes the JSON of token_lots.lots. Amounts are strings, which every reader keeps exact.
func (r *rows) lots(lots []ledger.Slice) *rows {
	b := append(r.scratch[:0], jsonbVersion, '[')
	for i, lot := range lots {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendID(append(b, `{"action_id":`...), lot.ActionID)
		b = strconv.AppendInt(append(b, `,"block":`...), lot.Block, 10)
		b = ledger.AppendWhole(append(b, `,"amount":"`...), lot.Amount, 0)
		b = lot.Cost.AppendJSON(append(b, `","cost_usd":`...))
		if lot.Own {
			b = append(b, `,"own":true`...)
		}
		b = append(b, '}')
	}
	r.scratch = append(b, ']')
	return r.bytes(r.scratch)
}

// appendID appends a JSON string. Only ids from other tools need escaping.
func appendID(b []byte, id string) []byte {
	if !strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return append(append(append(b, '"'), id...), '"')
	}
	quoted, _ := json.Marshal(id)
	return append(b, quoted...)
}
