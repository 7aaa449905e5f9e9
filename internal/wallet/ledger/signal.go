package ledger

import (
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
	Nature  Nature
	Block   int64
	Entries []*Entry
}

// appendSignals adds those of one block, given the moves that it traded.
func appendSignals(signals []Signal, moves []*Entry) []Signal {
	if isSwap(moves) {
		e := moves[0]
		id := wallet.ActionID(e.Chain, strconv.FormatInt(e.Block, 10), e.Wallet, "", "swap")
		return append(signals, Signal{ID: id, Type: Swap, Nature: natureOfSignal(moves), Block: e.Block, Entries: moves})
	}
	for i, e := range moves {
		signal := Signal{ID: wallet.ActionID(e.Chain, e.ID, e.Wallet, "", "signal"), Type: Sell, Block: e.Block, Entries: moves[i : i+1]}
		signal.Nature = natureOfSignal(signal.Entries)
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
