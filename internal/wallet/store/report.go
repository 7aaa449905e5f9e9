package store

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// ErrRederiving means that a wallet's rows are not yet those of today's rules and owner.
var ErrRederiving = errors.New("being derived again")

// Flag is something that the reader of a report's row should know.
type Flag string

// The flags.
const (
	FlagUnpriced    Flag = "unpriced"     // there was no price at the time
	FlagUnknownCost Flag = "unknown_cost" // of this lot, or of another in the same disposal
	FlagOpeningLot  Flag = "opening_lot"
	FlagOversold    Flag = "oversold"
	FlagCarried     Flag = "carried" // the lot came by an own transfer
	FlagCorrected   Flag = "corrected"
)

// Term is a holding period: long if it is more than a year, and empty if it is unknown.
type Term string

// The terms.
const (
	ShortTerm Term = "short"
	LongTerm  Term = "long"
)

// HoldingPeriod counts days in UTC, beginning with the one after the acquisition.
func HoldingPeriod(acquired, sold time.Time) (days int, term Term) {
	const day = 24 * time.Hour
	first, last := acquired.UTC().Truncate(day), sold.UTC().Truncate(day)
	days = int((last.Unix() - first.Unix()) / int64(day.Seconds()))
	if last.Before(first.Add(day).AddDate(1, 0, 0)) {
		return days, ShortTerm
	}
	return days, LongTerm
}

// Reported is what the rows of both reports have. Their JSON is a contract.
type Reported struct {
	Key
	Owner        string `json:"owner"`
	ActionID     string `json:"action_id"`
	TxHash       string `json:"tx_hash"`
	Block        int64  `json:"block"`
	Token        string `json:"token"`
	Symbol       string `json:"symbol"`
	Quantity     string `json:"quantity"`
	Counterparty string `json:"counterparty"`
	Flags        []Flag `json:"flags"`
}

// Disposal is one lot, or the part of one, that an action consumed by FIFO.
type Disposal struct {
	Reported
	Nature ledger.Nature `json:"nature"`
	// LotID is the action that first acquired the lot, or the id of an opening lot.
	LotID    string         `json:"lot_id"`
	Acquired *time.Time     `json:"acquired_at"`
	Sold     time.Time      `json:"sold_at"`
	Proceeds ledger.Decimal `json:"proceeds_usd"`
	Cost     ledger.Decimal `json:"cost_usd"`
	Gain     ledger.Decimal `json:"gain_usd"`
	Days     *int           `json:"holding_days"`
	Term     Term           `json:"term"`
}

// Income is a receipt whose nature is income.
type Income struct {
	Reported
	Received time.Time      `json:"received_at"`
	Value    ledger.Decimal `json:"value_usd"`
}

// reportable is a stored booking with its entry and its wallet's owner.
type reportable struct {
	ledger.Booking
	owner string
}

func (b *reportable) reported(amount *big.Int) Reported {
	return Reported{
		Key: Key{b.Wallet, b.Chain}, Owner: b.owner, ActionID: b.ID, TxHash: b.TxHash, Block: b.Block, Token: b.Token, Symbol: b.Symbol,
		Quantity: ledger.Whole(amount, b.Decimals), Counterparty: b.Counterparty, Flags: []Flag{},
	}
}

func (r *Reported) flag(flag Flag, applies bool) {
	if applies {
		r.Flags = append(r.Flags, flag)
	}
}

// reportables lists the bookings l of which a condition holds, or returns [ErrRederiving].
func (r Reader) reportables(ctx context.Context, key Key, p Paging, condition string) (Page[reportable], error) {
	var owner string
	var outdated bool
	err := r.db.QueryRow(ctx, `SELECT owner, rederiving OR owner <> booked_owner FROM signals.wallets WHERE `+ofWallet, key.with(nil)).Scan(&owner, &outdated)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Page[reportable]{}, err
	}
	if outdated {
		return Page[reportable]{}, fmt.Errorf("%s is %w: wait for a running basalt to finish that, or run basalt wallet rebuild", key, ErrRederiving)
	}
	e := ledger.Entry{Action: wallet.Action{Wallet: key.Wallet, Chain: key.Chain}}
	var b ledger.Booking
	return page(ctx, r, key, p, listing{
		columns: entryColumns + `, false, l.nature, l.lots, l.realized_usd, l.value_usd, l.uncovered::text`,
		from:    `signals.actions a JOIN signals.token_lots l ON l.action_id = a.id WHERE a.wallet = @wallet AND a.chain = @chain AND ` + condition,
		block:   `a.block`, tie: bookingOrder, time: `a.block_time`, token: isAskedToken,
	}, append(entryFields(&e), &e.Nature, (*storedLots)(&b.Lots), &b.Realized, &b.Value, units{&b.Uncovered}), func() reportable {
		e.Time = e.Time.UTC()
		b.Entry = new(e)
		return reportable{b, owner}
	})
}

// Income lists what a wallet received as income, oldest first.
func (r Reader) Income(ctx context.Context, key Key, p Paging) (Page[Income], error) {
	receipts, err := r.reportables(ctx, key, p, `l.nature = 'income'`)
	if err != nil {
		return Page[Income]{}, err
	}
	rules, err := r.rulebook(ctx, key.Chain, []string{key.Wallet})
	result := Page[Income]{Items: []Income{}, Next: receipts.Next}
	for _, b := range receipts.Items {
		row := Income{Reported: b.reported(b.Amount), Received: b.Time, Value: b.Value}
		rules.correct(b.Entry)
		row.flag(FlagUnpriced, !b.Value.Known())
		row.flag(FlagCorrected, b.Priced)
		result.Items = append(result.Items, row)
	}
	return result, err
}

// Disposals lists the lots that a wallet's sales, payments and fees consumed, oldest first. The
// limit counts actions, so that a page never ends inside one.
func (r Reader) Disposals(ctx context.Context, key Key, p Paging) (Page[Disposal], error) {
	disposals, err := r.reportables(ctx, key, p, `NOT l.opened`)
	if err != nil {
		return Page[Disposal]{}, err
	}
	var ids []string
	for _, b := range disposals.Items {
		ids = append(ids, b.ID)
		for _, lot := range b.Lots {
			ids = append(ids, lot.ActionID)
		}
	}
	origins, err := r.origins(ctx, key.Chain, ids)
	result := Page[Disposal]{Items: []Disposal{}, Next: disposals.Next}
	for _, b := range disposals.Items {
		for _, sale := range b.Sales() {
			result.Items = append(result.Items, b.disposal(sale, origins[sale.ActionID], origins[b.ID].corrected))
		}
	}
	return result, err
}

func (b *reportable) disposal(sale ledger.Sale, lot origin, corrected bool) Disposal {
	row := Disposal{
		Reported: b.reported(sale.Amount), Nature: b.Nature, LotID: sale.ActionID,
		Acquired: lot.acquired, Sold: b.Time, Proceeds: sale.Proceeds, Cost: sale.Cost, Gain: sale.Gain,
	}
	if lot.acquired != nil {
		days, term := HoldingPeriod(*lot.acquired, b.Time)
		row.Days = &days
		row.Term = term
	}
	covered := sale.ActionID != ""
	row.flag(FlagUnpriced, !sale.Proceeds.Known())
	row.flag(FlagUnknownCost, covered && (!sale.Cost.Known() || sale.Proceeds.Known() && !sale.Gain.Known()))
	row.flag(FlagOpeningLot, lot.opening)
	row.flag(FlagOversold, !covered || lot.oversold)
	row.flag(FlagCarried, lot.unseen || lot.wallet != "" && lot.wallet != b.Wallet)
	row.flag(FlagCorrected, corrected || lot.corrected)
	return row
}

// origin is what a report knows of the entry that opened a lot.
type origin struct {
	wallet string
	// acquired is nil if the lot is older than the entry, and no correction gives its date.
	acquired *time.Time
	// unseen is set for an own transfer from an unknown wallet, and oversold for what its sender lacked.
	opening, unseen, oversold, corrected bool
}

func (r Reader) origins(ctx context.Context, chain wallet.Chain, ids []string) (map[string]origin, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT `+entryColumns+`, false, a.wallet, a.own_amount = abs(a.amount) FROM (SELECT DISTINCT unnest($1::text[])) given(id), LATERAL (
			SELECT a.*, own_amount FROM signals.ledger_entries a JOIN signals.token_lots ON action_id = a.id WHERE a.id = given.id OFFSET 0) a`, ids)
	var entries []ledger.Entry
	var wallets []string
	allOwn := map[string]bool{}
	e, own := ledger.Entry{Action: wallet.Action{Chain: chain}}, false
	_, err := pgx.ForEachRow(rows, append(entryFields(&e), &e.Wallet, &own), func() error {
		entries = append(entries, e)
		wallets = append(wallets, e.Wallet)
		allOwn[e.ID] = own
		return nil
	})
	if err != nil {
		return nil, err
	}
	rules, err := r.rulebook(ctx, chain, wallets)
	origins := make(map[string]origin, len(entries))
	for i := range entries {
		e := &entries[i]
		rules.correct(e)
		o := origin{
			wallet: e.Wallet, opening: e.Kind == ledger.Opening, unseen: allOwn[e.ID] && e.Inflow(), oversold: !e.Inflow(),
			corrected: e.Priced || e.Declared != "" || e.Cost.Known(),
		}
		if !o.opening && !o.unseen && !o.oversold {
			o.acquired = utc(&e.Time)
		} else if c := rules.costOf(e.Wallet, e.ID, e.Token, e.Kind); c != nil {
			o.acquired = utc(c.Acquired)
		}
		origins[e.ID] = o
	}
	return origins, err
}
