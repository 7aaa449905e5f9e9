package overview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	listLimit   = 500
	curvePoints = 400
)

// reading is a portfolio on its way to the monitor.
type reading struct {
	store.Reader
	keys      []store.Key
	portfolio store.Portfolio
	into      *monitor.WalletDetail
}

// Wallet gives the portfolio of a wallet or an owner, as it stood at one moment.
func (s *Source) Wallet(ctx context.Context, given monitor.WalletKey) (detail monitor.WalletDetail, err error) {
	keys, err := s.keysOf(ctx, given)
	if err != nil {
		return detail, Classify(err)
	}
	err = s.Store.View(ctx, func(tables store.Reader) (err error) {
		r := reading{Reader: tables, keys: keys, into: &detail}
		r.portfolio, err = tables.Portfolio(ctx, keys)
		if err != nil {
			return err
		}
		fills := []func(context.Context) error{r.fillPositions, r.fillLots}
		detail.Wallet = s.row(r.portfolio.Wallets[0], store.Totals{})
		if given.IsOwner() {
			fills = nil
			detail.Members, err = s.rows(ctx, tables, first(r.portfolio.Wallets))
			r.fillOwner()
		}
		r.fillTotals()
		for _, fill := range append(fills, r.fillSignals, r.fillCorrections, r.fillCurves) {
			if err == nil {
				err = fill(ctx)
			}
		}
		return err
	})
	return detail, Classify(err)
}

func (s *Source) keysOf(ctx context.Context, given monitor.WalletKey) ([]store.Key, error) {
	if !given.IsOwner() {
		key, err := Resolve(ctx, s.Store, given)
		if err == nil {
			_, err = s.Store.Wallet(ctx, key)
		}
		return []store.Key{key}, err
	}
	owner, err := store.ParseOwner(given.Address)
	if err != nil {
		return nil, monitor.Classed(monitor.ErrInvalid, err)
	}
	keys, err := s.Store.Owned(ctx, owner)
	if err == nil && len(keys) == 0 {
		err = monitor.Classed(monitor.ErrNotFound, fmt.Errorf("no wallet has the owner %q", owner))
	}
	return keys, err
}

func first[T any](all []T) []T { return all[:min(len(all), listLimit)] }

func decimal(d ledger.Decimal) monitor.Decimal { return monitor.Decimal(d.String()) }

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// Positions returns all of a wallet's positions: open ones first, and of those the most valuable, then the dearest.
func Positions(ctx context.Context, r store.Reader, key store.Key) ([]store.Position, error) {
	all, err := store.All(func(p store.Paging) (store.Page[store.Position], error) { return r.Positions(ctx, key, p) })
	open := func(p store.Position) int {
		if p.Amount == "0" {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b store.Position) int {
		return cmp.Or(open(b)-open(a), b.Value.Compare(a.Value), b.Cost.Compare(a.Cost))
	})
	return all, err
}

// Name is a token's symbol, or else its address.
func Name(symbol, token string) string { return cmp.Or(symbol, token) }

// Note lists the doubts about a position's figures, the gravest first.
func Note(w store.Wallet, p store.Position) string {
	var doubts []string
	if slices.ContainsFunc(w.Check.Differences, func(d store.Difference) bool { return d.Token == p.Token }) {
		doubts = append(doubts, "differs")
	}
	if p.Oversold > 0 {
		doubts = append(doubts, "oversold")
	}
	if p.Unpriced > 0 || !p.Cost.Known() {
		doubts = append(doubts, "unpriced")
	}
	return strings.Join(doubts, ", ")
}

func position(holder store.Key, h store.Holding, w store.Worth) monitor.Position {
	return monitor.Position{
		Token: Name(h.Symbol, h.Token), ID: h.Token, Holder: KeyOf(holder), Quantity: monitor.Decimal(h.Quantity), Cost: decimal(h.Cost),
		Price: monitor.Decimal(orZero(w.Price)), PricedAt: orZero(w.PricedAt), Value: decimal(w.Value), Unrealized: decimal(w.Unrealized),
	}
}

func (r *reading) fillOwner() {
	p := &r.portfolio
	owner := store.Owner{Name: r.portfolio.Owner, Wallets: int64(len(p.Wallets)), Gain: p.Gain}
	for _, w := range p.Wallets {
		owner.Actions += w.Actions
		if w.State != store.Synced {
			owner.Unsynced++
		}
		if w.Partial {
			owner.Partial++
		}
	}
	r.into.Wallet = ownerRow(owner)
	for _, h := range first(p.Holdings) {
		r.into.Positions = append(r.into.Positions, position(h.Key, h.Holding, h.Worth))
	}
}

func (r *reading) fillTotals() {
	p, d := &r.portfolio, r.into
	addTotals(&d.Wallet, store.Totals{Value: p.Value, Unrealized: p.Unrealized, UnpricedHoldings: p.UnpricedHoldings, UncostedHoldings: p.UncostedHoldings})
	addDoubt(&d.Wallet, p.UnpricedFees, "unpriced fee")
	d.Cost, d.Fees, d.PricedAt = decimal(p.Cost), decimal(p.Fees), orZero(p.PricedAt)
	for _, t := range p.Trading {
		d.Trading = append(d.Trading, monitor.Trading{
			Period: t.Period, Trades: t.Trades, Unpriced: t.Unpriced, WinRate: decimal(t.WinRate), Volume: decimal(t.Volume), Gain: decimal(t.Gain),
		})
	}
}

func (r *reading) fillPositions(ctx context.Context) error {
	w := r.portfolio.Wallets[0]
	positions, err := Positions(ctx, r.Reader, w.Key)
	for _, p := range first(positions) {
		row := position(w.Key, p.Holding, p.Worth)
		row.Realized, row.Note = decimal(p.Realized), Note(w, p)
		r.into.Positions = append(r.into.Positions, row)
	}
	return err
}

func (r *reading) fillLots(ctx context.Context) error {
	lots, err := r.OpenLots(ctx, r.keys[0], store.Paging{Limit: listLimit})
	for _, lot := range lots.Items {
		r.into.Lots = append(r.into.Lots, monitor.Lot{
			Token: Name(lot.Symbol, lot.Token), Block: lot.Block, OpenedAt: lot.Time,
			Quantity: monitor.Decimal(lot.Quantity), Cost: decimal(lot.Cost),
		})
	}
	return err
}

func (r *reading) recentSignals(ctx context.Context) (recent []store.Signal, err error) {
	if len(r.keys) == 1 {
		return r.RecentSignals(ctx, r.keys[0], listLimit)
	}
	page, err := r.AllSignals(ctx, store.Among{Owner: r.portfolio.Owner}, store.Paging{Limit: listLimit, Order: store.Order{Descending: true}})
	for _, s := range page.Items {
		recent = append(recent, s.Signal)
	}
	return recent, err
}

func (r *reading) fillSignals(ctx context.Context) error {
	recent, err := r.recentSignals(ctx)
	for _, s := range recent {
		signal := monitor.Signal{ID: s.ID, Holder: KeyOf(s.Key), Type: string(s.Type), Nature: string(s.Nature), Block: s.Block, At: s.Time}
		for _, a := range s.Actions {
			signal.Legs = append(signal.Legs, monitor.Leg{
				Token: Name(a.Symbol, a.Token), ID: a.Token, Quantity: monitor.Decimal(a.Quantity), Value: decimal(a.USD), Trade: decimal(a.Trade),
			})
		}
		r.into.Signals = append(r.into.Signals, signal)
	}
	return err
}

func (r *reading) fillCorrections(ctx context.Context) error {
	corrected, err := r.Corrected(ctx)
	if err != nil {
		return err
	}
	var made []monitor.MadeCorrection
	for _, key := range corrected {
		if _, ours := slices.BinarySearchFunc(r.keys, key, store.Key.Compare); !ours {
			continue
		}
		page, err := r.Corrections(ctx, key, store.Paging{Limit: listLimit, Order: store.Order{Descending: true}})
		if err != nil {
			return err
		}
		for _, c := range page.Items {
			made = append(made, monitor.MadeCorrection{ID: c.ID, Holder: KeyOf(key), Text: describe(c), Note: c.Note, At: c.Created, Standing: string(c.Standing)})
		}
	}
	slices.SortFunc(made, func(a, b monitor.MadeCorrection) int { return cmp.Compare(b.ID, a.ID) })
	r.into.Corrections = first(made)
	return nil
}

// describe shortens a correction's target, so that what was set fits on a screen.
func describe(c store.Correction) string {
	if n := len(c.Target); n > 11 {
		c.Target = c.Target[:6] + "…" + c.Target[n-4:]
	}
	return c.String()
}

func (r *reading) fillCurves(ctx context.Context) error {
	curve, err := r.GainCurve(ctx, r.keys, curvePoints)
	if err != nil {
		return err
	}
	for _, point := range curve {
		r.into.PnL = append(r.into.PnL, monitor.PnLPoint{At: point.Time, Realized: decimal(point.Realized)})
	}
	days, err := r.DailyValues(ctx, r.keys, store.Period{})
	step := len(days)/curvePoints + 1
	for i := (len(days) - 1) % step; i < len(days); i += step {
		day, _ := time.Parse(time.DateOnly, days[i].Day)
		r.into.Daily = append(r.into.Daily, monitor.DayValue{Day: day, Value: decimal(days[i].Value), Unpriced: days[i].Unpriced})
	}
	return err
}
