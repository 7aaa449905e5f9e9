package ledger

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Type is the kind of a signal.
type Type string

// The types of signal.
const (
	Buy  Type = "BUY"
	Sell Type = "SELL"
	Swap Type = "SWAP"
)

// Signal is a trade as applications see it. Every move but a tip belongs to exactly one.
type Signal struct {
	// ID stays the same when amounts or prices are corrected.
	ID      string
	Type    Type
	Block   int64
	Entries []*Entry
}

func appendSignals(signals []Signal, block []*Entry, costs []bool) []Signal {
	var moves []*Entry
	for i, e := range block {
		if !costs[i] {
			moves = append(moves, e)
		}
	}
	if isSwap(moves) {
		e := moves[0]
		id := wallet.ActionID(e.Chain, strconv.FormatInt(e.Block, 10), e.Wallet, "", "swap")
		return append(signals, Signal{ID: id, Type: Swap, Block: e.Block, Entries: moves})
	}
	for i, e := range moves {
		signal := Signal{ID: wallet.ActionID(e.Chain, e.ID, e.Wallet, "", "signal"), Type: Sell, Block: e.Block, Entries: moves[i : i+1]}
		if e.Inflow() {
			signal.Type = Buy
		}
		signals = append(signals, signal)
	}
	return signals
}

// isSwap reports whether some token came in and a different one went out, which is so whenever
// there are two directions and two tokens.
func isSwap(moves []*Entry) bool {
	return slices.ContainsFunc(moves, func(e *Entry) bool { return e.Inflow() != moves[0].Inflow() }) &&
		slices.ContainsFunc(moves, func(e *Entry) bool { return e.Token != moves[0].Token })
}

// findCosts marks the entries of a block that are spent without being traded: fees and tips.
func findCosts(block []*Entry) []bool {
	costs := make([]bool, len(block))
	for i, e := range block {
		costs[i] = e.Kind == wallet.Fee || isTip(e, block)
	}
	return costs
}

// isTip reports whether e is at most a hundredth of the native coin, leaving in a transaction that
// swaps one token for another. It looks at no price, so a late price cannot change a signal's legs.
func isTip(e *Entry, block []*Entry) bool {
	if e.Token != wallet.Native || e.Inflow() || new(big.Int).Abs(e.Amount).Cmp(pow10(max(e.Decimals-2, 0))) > 0 {
		return false
	}
	var bought, sold bool
	for _, leg := range block {
		if leg.TxHash == e.TxHash && leg.Kind == wallet.Move && leg.Token != wallet.Native {
			bought, sold = bought || leg.Inflow(), sold || !leg.Inflow()
		}
	}
	return bought && sold
}
