package etherscan

import (
	"context"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

// bridgeDeposits reads the coin that a bridge minted for the wallet. That list
// need not heed blocks or order, so all of it is read before any block is complete.
func (e *explorer) bridgeDeposits(b *provider.Batch) provider.Step {
	page, size := 1, pageSize
	return func(ctx context.Context) (int64, error) {
		rows, err := fetchRows(ctx, e.client, "txnbridge", b.Wallet, b.Range, page, size)
		if fleet.ClassOf(err) == fleet.Unsupported {
			b.Quality = min(b.Quality, wallet.NoInternal)
			return b.Range.To, nil
		}
		if err != nil {
			return 0, err
		}
		for i := range rows {
			if r := &rows[i]; r.isCoin(b.Network) && b.Range.Contains(b.Int("the block number", r.Block)) {
				r.tx(b).Announce(wallet.ZeroAddress, strings.ToLower(r.Receiver), b.Amount("amount", r.Amount))
			}
		}
		if len(rows) == 0 || page > 1 && len(rows) < size {
			return b.Range.To, nil
		}
		page++
		size = len(rows)
		return b.Range.From - 1, nil
	}
}

// isCoin tells the coin from the bridge's tokens, which are in tokentx too.
func (r *row) isCoin(network *wallet.Network) bool {
	contract := strings.ToLower(r.Contract)
	return contract == "" || contract == wallet.ZeroAddress || network.AliasOf(contract) == wallet.Native ||
		strings.EqualFold(r.BridgedSymbol, network.Symbol)
}
