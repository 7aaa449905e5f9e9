package evmrpc

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

var gwei = big.NewInt(1e9)

// mend accounts for a block in which the wallet's state changed by more than the
// readings show, and returns how sure the result is.
func (w *walk) mend(ctx context.Context, number int64) (wallet.Quality, error) {
	full, block, err := fetchBlock(ctx, w.api, number)
	if err != nil {
		return 0, err
	}
	// Staking pays out in the block itself, so that coin belongs to no transaction.
	withdrawn := new(big.Int)
	if !w.batch.Network.StakesToken {
		withdrawn, err = full.withdrawnTo(w.batch.Wallet)
		if err != nil {
			return 0, err
		}
	}
	rest, err := w.readMore(ctx, block, block.involving(w.batch.Wallet, nil))
	if err != nil || rest.Cmp(withdrawn) == 0 {
		return wallet.Exact, err
	}

	found, err := w.tracer.block(ctx, block)
	if errors.Is(err, errLacking) {
		found, err = w.tracer.eachTransaction(ctx, block)
	}
	if err != nil && !errors.Is(err, errLacking) {
		return 0, err
	}
	if err == nil {
		block.setTraces(found)
		rest, err = w.readMore(ctx, block, block.involving(w.batch.Wallet, nil))
		if err != nil || !slices.ContainsFunc(w.readingsThrough(number), (*reading).mayHideCoin) {
			return wallet.Exact, err // any rest is no transaction's doing
		}
	}

	rest.Sub(rest, withdrawn)
	switch {
	case rest.Sign() == 0:
		return wallet.Exact, nil
	case strings.EqualFold(full.Miner, w.batch.Wallet):
		return wallet.NoInternal, nil // its reward cannot be told from a payment
	}
	return w.attribute(ctx, full, block, rest)
}

// readMore reads those of a block's transactions that are new, and returns the coin that is still unexplained.
func (w *walk) readMore(ctx context.Context, b *block, found []sighting) (*big.Int, error) {
	seen := map[string]bool{}
	hashes := b.hashes()
	for _, r := range w.readingsThrough(b.number) {
		if r.HasEvents && !slices.Contains(hashes, r.Hash) && !w.batch.Network.BridgeMints {
			return nil, evm.Reorganised(b.number) // only a bridge's deposits stand outside their block
		}
		seen[r.Hash] = true
	}
	var fresh []sighting
	for _, s := range found {
		if !seen[s.hash] {
			seen[s.hash] = true
			fresh = append(fresh, s)
		}
	}
	if err := w.readAll(ctx, fresh); err != nil {
		return nil, err
	}
	rest, err := w.unexplained(ctx, b.number)
	return rest.coin, err
}

// attribute books coin that no trace shows to the transaction most likely to have moved it.
func (w *walk) attribute(ctx context.Context, full *fullBlock, b *block, coin *big.Int) (wallet.Quality, error) {
	var more []sighting
	for _, hash := range full.likelyPayers(w.batch.Wallet, len(w.suspects(b)) == 0) {
		more = append(more, sighting{b.number, b.hash, hash})
	}
	if _, err := w.readMore(ctx, b, more); err != nil {
		return 0, err
	}
	suspects := w.suspects(b)
	if len(suspects) == 0 {
		return wallet.NoInternal, nil
	}
	payer := slices.MaxFunc(suspects, func(a, b *reading) int { return a.suspicion() - b.suspicion() })
	quality := wallet.Approximate
	if len(suspects) == 1 && payer.suspicion() > 0 {
		quality = wallet.Exact
	}
	payer.Payout = new(big.Int).Add(payer.Payout, coin)
	return quality, nil
}

func (w *walk) suspects(b *block) []*reading {
	return slices.DeleteFunc(slices.Clone(w.readingsThrough(b.number)), func(r *reading) bool { return !r.mayHideCoin() })
}

// likelyPayers returns the transactions whose input names the wallet. As a last
// resort it returns the block's only one that has an input, or its only one at all.
func (f *fullBlock) likelyPayers(address string, lastResort bool) []string {
	var naming, calling, all []string
	for _, tx := range *f.Transactions {
		hash := strings.ToLower(tx.Hash)
		all = append(all, hash)
		if len(tx.Input) > len("0x") {
			calling = append(calling, hash)
		}
		if strings.Contains(strings.ToLower(tx.Input), address[2:]) {
			naming = append(naming, hash)
		}
	}
	switch {
	case len(naming) > 0 || !lastResort:
		return naming
	case len(calling) == 1:
		return calling
	case len(all) == 1:
		return all
	}
	return nil
}

// withdrawnTo returns the coin that the block paid out of staking to an address.
func (f *fullBlock) withdrawnTo(address string) (*big.Int, error) {
	var c wire.Check
	sum := new(big.Int)
	for _, withdrawal := range f.Withdrawals {
		if strings.EqualFold(withdrawal.Address, address) {
			sum.Add(sum, c.Amount("a withdrawal", withdrawal.Gwei))
		}
	}
	return sum.Mul(sum, gwei), c.Err()
}
