package overview

import (
	"cmp"
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

const (
	listLimit   = 500
	curvePoints = 400
)

// Wallet gives one wallet's ledger, as it stood at one moment.
func (s *Source) Wallet(ctx context.Context, given monitor.WalletKey) (detail monitor.WalletDetail, err error) {
	// The list also shows rows that were inserted by hand with a bad address, so those are looked up as they are.
	key, err := parseKey(given)
	if err != nil {
		key = signals.Key{Wallet: given.Address, Chain: wallet.Chain(given.Chain)}
	}
	err = s.Store.Snapshot(ctx, func(r signals.Reader) error {
		w, err := r.Wallet(ctx, key)
		if err != nil {
			return err
		}
		detail.Wallet = s.row(w)
		for _, fill := range []func(context.Context, signals.Reader, signals.Key, *monitor.WalletDetail) error{
			fillPositions, fillLots, fillSignals, fillCurve,
		} {
			if err := fill(ctx, r, key, &detail); err != nil {
				return err
			}
		}
		return nil
	})
	return detail, expected(err)
}

// Positions returns all of a wallet's positions: open ones first, and of those the dearest.
func Positions(ctx context.Context, r signals.Reader, key signals.Key) ([]signals.Position, error) {
	all, err := signals.All(func(p signals.Paging) (signals.Page[signals.Position], error) { return r.Positions(ctx, key, p) })
	open := func(p signals.Position) int {
		if p.Amount == "0" {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b signals.Position) int { return cmp.Or(open(b)-open(a), b.Cost.Compare(a.Cost)) })
	return all, err
}

// Name is a token's symbol, or else its address.
func Name(symbol, token string) string { return cmp.Or(symbol, token) }

// Note is the doubt about a position's figures, if there is any.
func Note(p signals.Position) string {
	switch unpriced := p.Unpriced > 0 || !p.Cost.Known(); {
	case unpriced && p.Oversold > 0:
		return "oversold, unpriced"
	case unpriced:
		return "unpriced"
	case p.Oversold > 0:
		return "oversold"
	}
	return ""
}

func fillPositions(ctx context.Context, r signals.Reader, key signals.Key, into *monitor.WalletDetail) error {
	positions, err := Positions(ctx, r, key)
	for _, p := range positions[:min(len(positions), listLimit)] {
		into.Positions = append(into.Positions, monitor.Position{
			Token: Name(p.Symbol, p.Token), Quantity: monitor.Decimal(p.Quantity), Note: Note(p),
			Cost: monitor.Decimal(p.Cost.String()), Realized: monitor.Decimal(p.Realized.String()),
		})
	}
	return err
}

func fillLots(ctx context.Context, r signals.Reader, key signals.Key, into *monitor.WalletDetail) error {
	lots, err := r.OpenLots(ctx, key, signals.Paging{Limit: listLimit})
	for _, lot := range lots.Items {
		into.Lots = append(into.Lots, monitor.Lot{
			Token: Name(lot.Symbol, lot.Token), Block: lot.Block, OpenedAt: lot.Time,
			Quantity: monitor.Decimal(lot.Quantity), Cost: monitor.Decimal(lot.Cost.String()),
		})
	}
	return err
}

func fillSignals(ctx context.Context, r signals.Reader, key signals.Key, into *monitor.WalletDetail) error {
	recent, err := r.RecentSignals(ctx, key, listLimit)
	for _, s := range recent {
		signal := monitor.Signal{Type: string(s.Type), Block: s.Block, At: s.Time}
		for _, a := range s.Actions {
			signal.Legs = append(signal.Legs, monitor.Leg{
				Token: Name(a.Symbol, a.Token), Quantity: monitor.Decimal(a.Quantity), Value: monitor.Decimal(a.USD.String()),
			})
		}
		into.Signals = append(into.Signals, signal)
	}
	return err
}

func fillCurve(ctx context.Context, r signals.Reader, key signals.Key, into *monitor.WalletDetail) error {
	curve, err := r.GainCurve(ctx, key, curvePoints)
	for _, point := range curve {
		into.PnL = append(into.PnL, monitor.PnLPoint{At: point.Time, Realized: monitor.Decimal(point.Realized.String())})
	}
	return err
}
