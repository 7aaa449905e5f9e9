package evmrpc

import (
	"context"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
)

// Watch names the senders and receivers of a block's transactions and of its tokens. A node that refuses
// logs without an address shows only the former, which include whoever makes a trade.
func (n *node) Watch(ctx context.Context, number int64) (provider.Sighting, error) {
	full, b, err := fetchBlock(ctx, n.api, number)
	if err != nil {
		return provider.Sighting{}, err
	}
	// The runs that this block prompts will scan it.
	n.scan.remember(b)
	n.scan.forget(number)

	var named []string
	for _, tx := range *full.Transactions {
		named = append(named, tx.From, tx.To)
	}
	if len(b.txs) > 0 {
		filter := logFilter{evm.Hex(number), evm.Hex(number), [][]string{{evm.TransferTopic, evm.DepositTopic, evm.WithdrawalTopic}}}
		logs, err := call[[]evm.Log](ctx, n.api, "eth_getLogs", filter)
		if err != nil && (!isRefusal(err) || fleet.ClassOf(err) == fleet.NoResults) {
			return provider.Sighting{}, err
		}
		for _, log := range logs {
			if log.Event(n.network) == "" {
				continue
			}
			for _, topic := range log.Topics[1:] {
				named = append(named, strings.Replace(topic, "0x000000000000000000000000", "0x", 1))
			}
		}
	}
	seen := provider.Sighting{Block: number, Hash: b.hash, Parent: b.parent}
	for _, name := range named {
		address, err := n.api.chain.Address(name)
		if err == nil {
			seen.Parties = append(seen.Parties, address)
		}
	}
	slices.Sort(seen.Parties)
	seen.Parties = slices.Compact(seen.Parties)
	return seen, nil
}
