package solanarpc

import (
	"cmp"
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// maxCompared is how many of an address's newest transactions another list is held against.
const maxCompared = 10_000

// Omissions returns the step that reads the transactions which the node lists and another
// list has left out of a batch. Listed is the slot through which that list is complete,
// and own holds the wallet and its token accounts.
//
// Token accounts cost a request each, so only a thorough query lists those too.
func (n *Node) Omissions(b *provider.Batch, listed *int64, own map[string]bool) provider.Step {
	addresses := []string{b.Wallet}
	if b.Thorough {
		accounts := slices.Compact(slices.Sorted(slices.Values(b.Accounts)))
		addresses = append(addresses, accounts[:min(len(accounts), maxAccounts)]...)
	}
	var expected []signature // by slot
	return func(ctx context.Context) (int64, error) {
		if len(addresses) > 0 {
			var err error
			expected, err = n.signaturesOfAll(ctx, b, addresses)
			if err != nil {
				return 0, err
			}
			addresses = nil
		}
		var omitted []signature
		for len(expected) > 0 && expected[0].slot <= *listed && len(omitted) < wire.Width {
			if !b.Has(expected[0].Signature) {
				omitted = append(omitted, expected[0])
			}
			expected = expected[1:]
		}
		replies, err := wire.Map(ctx, omitted, n.transaction)
		if err != nil {
			return 0, err
		}
		for i, reply := range replies {
			tx := omitted[i].tx(b)
			b.Accounts = append(b.Accounts, reply.apply(&b.Check, tx, own)...)
			b.Add(tx)
		}
		if len(expected) > 0 {
			return min(*listed, expected[0].slot-1), nil
		}
		return *listed, nil
	}
}

// signaturesOfAll lists the transactions of some addresses in a batch's slots, oldest first.
func (n *Node) signaturesOfAll(ctx context.Context, b *provider.Batch, addresses []string) ([]signature, error) {
	lists, err := wire.Map(ctx, addresses, func(ctx context.Context, address string) ([]signature, error) {
		return n.signatures(ctx, address, b.Range, maxCompared)
	})
	all := slices.DeleteFunc(slices.Concat(lists...), func(s signature) bool { return s.slot > b.Range.To })
	slices.SortFunc(all, func(a, b signature) int {
		return cmp.Or(cmp.Compare(a.slot, b.slot), cmp.Compare(a.Signature, b.Signature))
	})
	return slices.Compact(all), err
}

// tx returns the signature's transaction, with nothing in it yet.
func (s signature) tx(b *provider.Batch) *wallet.Tx {
	return &wallet.Tx{Network: b.Network, Wallet: b.Wallet, Hash: s.Signature, Block: s.slot, Index: wallet.NoIndex}
}
