package syncer

import (
	"cmp"
	"math/big"

	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// chainAnswers are a wallet's balances at both ends of its history, as far as a provider has them.
type chainAnswers struct {
	first, last int64
	// opening is from before the first block, and held from the last. Either is nil if no provider can tell.
	opening, held provider.Holdings
}

func isOpened(t *store.Tally, first int64) bool { return t.Opened != nil && *t.Opened == first }

// wantsOpening reports whether a token's opening lot is unsettled, or may be the cause of a
// difference that a refetch has not mended.
func (a *chainAnswers) wantsOpening(t *store.Tally) bool {
	return !isOpened(t, a.first) || t.Refetching && t.Inferred == nil && t.Held().Cmp(t.Chain) != 0
}

// judge brings a tally's opening lot and comparison up to date.
func (a *chainAnswers) judge(t *store.Tally) {
	before := t.Comparison
	if a.wantsOpening(t) {
		a.open(t)
	}
	t.Forged = a.isForged(t)
	if t.Forged {
		t.Opening = new(big.Int)
		t.Opened = nil
		t.Inferred = nil
	}
	t.Refetching = false
	if a.held == nil {
		// The last comparison stands, unless the history has changed since.
		if t.Held().Cmp(t.Ledger) != 0 && t.Gap().Sign() == 0 {
			t.Ledger = t.Held()
			t.Chain = nil
		}
		return
	}
	t.Block = a.last
	t.Ledger = t.Held()
	t.Chain = a.held[t.Token]
	switch {
	case t.Chain == nil || t.Forged:
	case t.Gap().Sign() == 0:
		t.Agreed = a.last
	default:
		t.Refetching = !before.Refetching && t.Gap().Cmp(before.Gap()) != 0
	}
}

// open settles what was held before the first block: as a provider tells it, or else as the part of
// the balance that the history does not explain.
func (a *chainAnswers) open(t *store.Tally) {
	held := a.held[t.Token]
	switch {
	case a.opening != nil: // A token without a balance did not exist yet.
		t.Opening = cmp.Or(a.opening[t.Token], new(big.Int))
		t.Inferred = nil
	case isOpened(t, a.first):
	case a.first == 0:
		t.Opening = new(big.Int)
		t.Inferred = nil
	case held == nil:
		return
	default:
		t.Opening = new(big.Int).Sub(held, t.Net)
		// A forged payment must not pass for the spending of an old holding.
		if t.Opening.Sign() < 0 || t.Lowest != nil && held.Sign() == 0 {
			t.Opening.SetInt64(0)
		}
		t.Inferred = new(a.last)
	}
	t.Opened = new(a.first)
}

// isForged reports whether the chain contradicts the events of a token that nothing vouches for.
func (a *chainAnswers) isForged(t *store.Tally) bool {
	held := a.held[t.Token]
	switch {
	case t.Incidental:
		return a.deniesIncidental(t)
	case t.Lowest == nil:
		return false
	case new(big.Int).Add(t.Opening, t.Lowest).Sign() < 0: // More has left than was ever held.
		return true
	case a.held == nil:
		return t.Forged
	case held == nil: // The contract answers none of a token's calls.
		return t.Symbol == "" && t.Decimals == 0
	case t.Held().Sign() > 0 && new(big.Int).Lsh(held, 1).Cmp(t.Held()) <= 0: // Half is missing, or more.
		return true
	}
	// A lesser difference, or a surplus, may be the provider's omission, and counts once a refetch has left it.
	gap := new(big.Int).Sub(held, t.Held())
	return (t.Refetching || t.Forged) && gap.Mul(gap, big.NewInt(10)).CmpAbs(t.Net) > 0
}

// deniesIncidental reports whether the chain shows at most half of a token's moves, even after a refetch.
// It takes more than for a stranger's token, since the wallet may have paid for this one.
func (a *chainAnswers) deniesIncidental(t *store.Tally) bool {
	held := a.held[t.Token]
	switch {
	case a.held == nil:
		return t.Forged
	case held == nil:
		return t.Symbol == "" && t.Decimals == 0
	}
	moved := new(big.Int).Sub(held, t.Opening)
	denied := moved.Sign() != t.Net.Sign() || moved.Lsh(moved, 1).CmpAbs(t.Net) <= 0
	return denied && (t.Refetching || t.Forged)
}
