package evmrpc

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// state is a wallet's coin and its count of transactions sent, or a change in them.
type state struct {
	coin *big.Int
	sent int64
}

func (s state) isZero() bool { return s.coin.Sign() == 0 && s.sent == 0 }

// stateAt returns the wallet's state at the end of a block, or errLacking.
func (w *walk) stateAt(ctx context.Context, block int64) (state, error) {
	block = max(block, 0) // the first block has no transactions
	if known, ok := w.states[block]; ok {
		return known, nil
	}
	s, err := try(ctx, w.api, &w.pastState, block, func() (state, error) {
		balance, err := w.api.Balance(ctx, w.batch.Wallet, evm.At(block))
		if err != nil {
			return state{}, err
		}
		nonce, err := w.api.Nonce(ctx, w.batch.Wallet, evm.At(block))
		if err != nil {
			return state{}, err
		}
		var c wire.Check
		s := state{c.Amount("a balance", balance), c.Int("the nonce", nonce)}
		return s, c.Err()
	})
	if err == nil {
		w.states[block] = s
	}
	return s, err
}

// isContract is true for a wallet with code, and if the node will not say.
func (w *walk) isContract(ctx context.Context) (bool, error) {
	if w.hasCode == nil {
		code, err := try(ctx, w.api, &w.code, w.api.head.Load(), func() (string, error) {
			return call[string](ctx, w.api, "eth_getCode", w.batch.Wallet, evm.Latest)
		})
		if err != nil && !errors.Is(err, errLacking) {
			return false, err
		}
		w.hasCode = new(code != "0x")
	}
	return *w.hasCode, nil
}

// balancesSuffice reports whether past balances will show every movement from here on.
// Coin leaves a wallet without code only by raising its nonce, so no two movements can hide each other.
func (w *walk) balancesSuffice(ctx context.Context) (bool, error) {
	_, err := w.stateAt(ctx, w.done)
	if errors.Is(err, errLacking) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	contract, err := w.isContract(ctx)
	return !contract, err
}

// unexplained returns the change in the wallet's state, from the settled blocks
// to the end of another, that the readings do not account for.
func (w *walk) unexplained(ctx context.Context, block int64) (state, error) {
	before, err := w.stateAt(ctx, w.done)
	if err != nil {
		return state{}, err
	}
	after, err := w.stateAt(ctx, block)
	if err != nil {
		return state{}, err
	}
	rest := state{new(big.Int).Sub(after.coin, before.coin), after.sent - before.sent}
	for _, r := range w.readingsThrough(block) {
		rest.coin.Sub(rest.coin, r.coinChange())
		if r.Fee != nil {
			rest.sent--
		}
	}
	return rest, nil
}

// reconcile holds the readings against the wallet's past states. It returns the
// blocks before the first that does not add up or, if that is the next one, mends it.
func (w *walk) reconcile(ctx context.Context) (through int64, quality wallet.Quality, err error) {
	if _, err := w.stateAt(ctx, w.done); err != nil {
		return 0, 0, err
	}
	contract, err := w.isContract(ctx)
	if err != nil {
		return 0, 0, err
	}
	best, end := wallet.Exact, w.read
	if contract && !w.allTraced() {
		// A contract's payments can cancel out, so each block with a transaction is checked by itself.
		best = wallet.Approximate
		if len(w.readings) > 0 {
			end = max(w.readings[0].Block-1, w.done+1)
		}
	}
	through, err = w.lastThatAddsUp(ctx, end)
	if err != nil || through > w.done {
		return through, best, err
	}
	quality, err = w.mend(ctx, w.done+1)
	return w.done + 1, min(quality, best), err
}

// lastThatAddsUp bisects the unsettled blocks up to end.
func (w *walk) lastThatAddsUp(ctx context.Context, end int64) (int64, error) {
	good, bad := w.done, end+1
	for block := end; bad-good > 1; block = w.nextToCheck(good, bad) {
		rest, err := w.unexplained(ctx, block)
		switch {
		case err != nil:
			return 0, err
		case rest.isZero():
			good = block
		default:
			bad = block
		}
	}
	return good, nil
}

// nextToCheck picks a block between two others. It prefers those whose state is at
// hand, and then the borders of the known transactions, where most differences arise.
func (w *walk) nextToCheck(good, bad int64) int64 {
	var borders []int64
	for block := range w.states {
		borders = append(borders, block)
	}
	outside := func(block int64) bool { return block <= good || block >= bad }
	borders = slices.DeleteFunc(borders, outside)
	if len(borders) == 0 {
		for _, r := range w.readings {
			borders = append(borders, r.Block-1, r.Block)
		}
		borders = slices.DeleteFunc(borders, outside)
	}
	if len(borders) == 0 {
		return good + (bad-good)/2
	}
	slices.Sort(borders)
	return borders[len(borders)/2]
}
