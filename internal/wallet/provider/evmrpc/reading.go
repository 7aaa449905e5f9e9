package evmrpc

import (
	"context"
	"errors"
	"math/big"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
)

// reading is a transaction with its trace, if the node has one.
type reading struct {
	*evm.Reading
	traced bool
}

func (n *node) readTraced(ctx context.Context, address, hash string) (*reading, error) {
	shown, err := n.Node.Read(ctx, address, hash)
	if err != nil {
		return nil, err
	}
	r := &reading{Reading: shown}
	// A chain that logs its coin may also show it in traces, as calls of its own machinery.
	if r.Failed || r.Network.LogsCoin {
		return r, nil
	}
	moves, err := n.tracer.transaction(ctx, r.Block, hash)
	if errors.Is(err, errLacking) {
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	for _, m := range moves {
		r.Transfer(r.Network.Coin(), m.from, m.to, m.amount)
	}
	r.traced = true
	r.Payout = new(big.Int)
	return r, nil
}

// Read leaves out a payout that is only likely, since its caller has better evidence.
func (n *node) Read(ctx context.Context, address, hash string) (tx *wallet.Tx, whole bool, err error) {
	r, err := n.readTraced(ctx, address, hash)
	if err != nil {
		return nil, false, err
	}
	return r.Tx, !r.mayHideCoin() || r.CoinLogged, nil
}

// mayHideCoin reports whether a contract may have moved more of the wallet's coin than is shown.
func (r *reading) mayHideCoin() bool { return !r.traced && !r.Failed }

// suspicion ranks the transactions of a block by how likely they are to hide coin.
func (r *reading) suspicion() int {
	rank := 0
	for _, sign := range []bool{r.Payout.Sign() != 0, r.HasEvents, r.Fee != nil} {
		if sign {
			rank++
		}
	}
	return rank
}

// coinChange returns the change in the wallet's balance, which the wrapped coin is no part of.
func (r *reading) coinChange() *big.Int {
	change := new(big.Int).Set(r.Payout)
	for _, b := range r.Net() {
		if b.Token == wallet.Native {
			change.Add(change, b.Amount)
		}
	}
	if r.Fee != nil {
		change.Sub(change, r.Fee)
	}
	return change
}
