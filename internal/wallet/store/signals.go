package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// SignalFilter picks signals. Its zero value picks all.
type SignalFilter struct {
	Types   []ledger.Type
	Natures []ledger.Nature
	// AtLeast and AtMost bound the size in dollars. A signal of unknown size passes neither.
	AtLeast, AtMost ledger.Decimal
}

const (
	legsOfSignal = `signals.signal_actions sa JOIN signals.actions a ON a.id = sa.action_id`
	// signalSize is the greater side of the signal s, as it was booked. An own transfer has its market value.
	signalSize = `(SELECT greatest(sum(usd) FILTER (WHERE opened), sum(usd) FILTER (WHERE NOT opened)) FROM (
		SELECT opened, CASE WHEN own_amount > 0 THEN a.usd_value ELSE l.value_usd END AS usd
		FROM ` + legsOfSignal + ` JOIN signals.token_lots l USING (action_id) WHERE sa.signal_id = s.id) legs)`
	signalHasToken = `EXISTS (SELECT FROM ` + legsOfSignal + ` WHERE sa.signal_id = s.id AND ` + isAskedToken + ` OFFSET 0)`
	// isAskedToken is whether the row a is of the token that [Paging.Token] names.
	isAskedToken = `(a.token IN (@token, lower(@token)) OR lower(a.symbol) = lower(@token))`
)

// conditions on the signal s, each after an AND, and their arguments.
func (f SignalFilter) conditions() (sql string, values args) {
	if len(f.Types) > 0 {
		sql += ` AND s.type = ANY(@types)`
	}
	if len(f.Natures) > 0 {
		sql += ` AND s.nature = ANY(@natures)`
	}
	if f.AtLeast.Known() || f.AtMost.Known() {
		sql += ` AND ` + signalSize + ` <@ numrange(nullif(@at_least, '')::numeric, nullif(@at_most, '')::numeric, '[]')`
	}
	return sql, args{"types": f.Types, "natures": f.Natures, "at_least": f.AtLeast.String(), "at_most": f.AtMost.String()}
}

// Signals lists a wallet's signals, oldest first.
func (r Reader) Signals(ctx context.Context, key Key, p Paging) (Page[Signal], error) {
	s := Signal{Key: key, Actions: []Leg{}}
	conditions, values := p.Signals.conditions()
	result, err := page(ctx, r, key, p, listing{
		columns: `s.id, s.block, s.block_time, s.type, s.nature`,
		from:    `signals.signals s WHERE ` + ofWallet + conditions, values: values,
		block: `s.block`, tie: `s.id`, time: `s.block_time`, token: signalHasToken, sorts: map[string]string{"value": byDollars(signalSize)},
	}, []any{&s.ID, &s.Block, &s.Time, &s.Type, &s.Nature}, func() Signal { s.Time = s.Time.UTC(); return s })
	if err != nil {
		return result, err
	}
	signals := make([]*Signal, len(result.Items))
	for i := range signals {
		signals[i] = &result.Items[i]
	}
	return result, r.addLegs(ctx, signals)
}

// RecentSignals returns a wallet's latest signals, newest first.
func (r Reader) RecentSignals(ctx context.Context, key Key, limit int) ([]Signal, error) {
	recent, err := r.Signals(ctx, key, Paging{Limit: limit, Order: Order{Descending: true}})
	return recent.Items, err
}

// addLegs reads the actions of signals.
func (r Reader) addLegs(ctx context.Context, all []*Signal) error {
	byChain := map[wallet.Chain][]*Signal{}
	for _, s := range all {
		byChain[s.Chain] = append(byChain[s.Chain], s)
	}
	for chain, signals := range byChain {
		var ids, wallets []string
		for _, s := range signals {
			ids, wallets = append(ids, s.ID), append(wallets, s.Wallet)
		}
		slices.Sort(wallets)
		rules, err := r.rulebook(ctx, chain, slices.Compact(wallets))
		if err != nil {
			return err
		}
		rows, _ := r.db.Query(ctx, `
			SELECT `+entryColumns+`, false, a.wallet, a.trade_usd, s.n - 1 FROM unnest($1::text[]) WITH ORDINALITY s(id, n), LATERAL (
				SELECT a.*, l.ordinal, l.trade_usd FROM `+legsOfSignal+` JOIN signals.token_lots l USING (action_id)
				WHERE sa.signal_id = s.id OFFSET 0) a
			ORDER BY a.ordinal`, ids)
		e, i := ledger.Entry{Action: wallet.Action{Chain: chain}}, 0
		_, err = pgx.ForEachRow(rows, append(entryFields(&e), &e.Wallet, &e.Trade, &i), func() error {
			signals[i].Actions = append(signals[i].Actions, Leg{rules.action(e), e.Trade})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ListedSignal is a signal in a list of many wallets'.
type ListedSignal struct {
	Signal
	Owner string `json:"owner"`
	Label string `json:"label"`
	// Size is the greater of what came in and what went out.
	Size ledger.Decimal `json:"value_usd"`
}

// Among narrows a list of all wallets' rows. Any part may be empty.
type Among struct {
	Chain  wallet.Chain
	Wallet string
	Owner  string
}

// signalOrder is a way to sort the signals of many wallets: by an expression, whose value a cursor keeps as a number.
type signalOrder struct{ expression, asNumber, fromNumber string }

var (
	byTime = signalOrder{`s.block_time`, `(extract(epoch FROM s.block_time) * 1e6)::bigint`,
		`timestamptz 'epoch' + greatest(0, least(@after::bigint, 8e15)) * interval '1 microsecond'`}
	signalOrders = map[string]signalOrder{"": byTime, "time": byTime, "value": {byDollars(signalSize), byDollars(signalSize), `@after::bigint`}}
)

// AllSignals lists the signals of many wallets, oldest first.
func (r Reader) AllSignals(ctx context.Context, among Among, p Paging) (Page[ListedSignal], error) {
	order, err := choose(p.Order, signalOrders)
	if err != nil {
		return Page[ListedSignal]{}, err
	}
	at, err := parseCursor(p.Cursor)
	if err != nil {
		return Page[ListedSignal]{}, err
	}
	conditions, values := p.Signals.conditions()
	conditions += p.conditions(`s.block_time`, signalHasToken)
	if among.Chain != "" {
		conditions += ` AND s.chain = @chain`
	}
	if among.Wallet != "" {
		conditions += ` AND s.wallet = @wallet`
	}
	if among.Owner != "" {
		conditions += ` AND (s.wallet, s.chain) IN (SELECT wallet, chain FROM signals.wallets WHERE owner = @owner AND owner <> '')`
	}
	conditions += p.after(order.expression, `s.id`, order.fromNumber)
	sorted := order.expression + p.Order.direction() + `, s.id` + p.Order.direction()
	values = join(p.args(at), join(values, args{"chain": among.Chain, "wallet": among.Wallet, "owner": among.Owner}))
	rows, _ := r.db.Query(ctx, `
		SELECT `+order.asNumber+`, s.id, s.wallet, s.chain, s.block, s.block_time, s.type, s.nature, coalesce(w.owner, ''), coalesce(w.label, ''), `+signalSize+`
		FROM (SELECT * FROM signals.signals s WHERE `+cmp.Or(strings.TrimPrefix(conditions, ` AND `), `true`)+` ORDER BY `+sorted+` LIMIT @limit) s
		LEFT JOIN LATERAL (SELECT owner, label FROM signals.wallets WHERE wallet = s.wallet AND chain = s.chain OFFSET 0) w ON true
		ORDER BY `+sorted, planAnew, values)
	var s ListedSignal
	var current place
	result, err := collectPage(rows, p.Limit, &current,
		[]any{&current.block, &current.tie, &s.Wallet, &s.Chain, &s.Block, &s.Time, &s.Type, &s.Nature, &s.Owner, &s.Label, &s.Size},
		func() ListedSignal { s.ID, s.Time, s.Actions = current.tie, s.Time.In(time.UTC), []Leg{}; return s })
	if err != nil {
		return result, err
	}
	signals := make([]*Signal, len(result.Items))
	for i := range signals {
		signals[i] = &result.Items[i].Signal
	}
	return result, r.addLegs(ctx, signals)
}
