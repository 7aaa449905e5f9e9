package bitquery

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const pageSize = 1000

// The two cubes take the wallet, the first and last block, the page size and
// the offset. Their orders are total, so that offsets neither skip nor repeat.
const (
	transfers = `Transfers(
		where: {
			any: [{Transfer: {Sender: {is: %[1]q}}}, {Transfer: {Receiver: {is: %[1]q}}}],
			Block: {Number: {ge: "%d", le: "%d"}}, Transfer: {Success: true}, TransactionStatus: {Success: true}
		},
		limit: {count: %d, offset: %d},
		orderBy: {ascending: [Block_Number, Transaction_Index, Call_Index, Log_Index, Transfer_Index, Transfer_Type]}
	) {
		Block { Number Time } Transaction { Hash Index } Call { Index } Log { Index }
		Transfer { Index Type Amount Sender Receiver Currency { SmartContract Symbol Decimals Native Fungible } }
	}`
	fees = `Transactions(
		where: {Transaction: {From: {is: %q}}, Block: {Number: {ge: "%d", le: "%d"}}},
		limit: {count: %d, offset: %d},
		orderBy: {ascending: [Block_Number, Transaction_Index]}
	) { Block { Number Time } Transaction { Hash Index } Fee { SenderFee } }`
)

func (q *bitquery) History(ctx context.Context, b *provider.Batch) ([]provider.Step, error) {
	if err := q.checkHolds(ctx, b.Range.From); err != nil {
		return nil, err
	}
	return []provider.Step{
		q.list(b, fees, func(r *row, tx *wallet.Tx) { tx.Fee = units(b, r.Fee.SenderFee, b.Network.Decimals) }),
		q.list(b, transfers, func(r *row, tx *wallet.Tx) {
			asset, currency := b.Network.Coin(), r.Transfer.Currency
			switch {
			case currency.Native.True() || currency.SmartContract == "0x":
			case currency.Fungible.True():
				asset = b.Asset(currency.SmartContract, currency.Decimals, currency.Symbol)
			default:
				return
			}
			tx.Transfer(asset, strings.ToLower(r.Transfer.Sender), strings.ToLower(r.Transfer.Receiver), units(b, r.Transfer.Amount, asset.Decimals))
		}),
	}, nil
}

// units converts whole tokens to base units. A digit too many, or an exponent,
// betrays a float.
func units(b *provider.Batch, amount wire.Scalar, decimals int) *big.Int {
	n, exact := b.Units("Amount", amount, decimals)
	if !exact || strings.ContainsAny(string(amount), "eE") {
		b.Quality = wallet.Approximate
	}
	return n
}

func (q *bitquery) list(b *provider.Batch, cube string, take func(*row, *wallet.Tx)) provider.Step {
	var offset int
	var last int64
	return func(ctx context.Context) (int64, error) {
		rows, err := q.rows(ctx, "combined", fmt.Sprintf(cube, b.Wallet, b.Range.From, b.Range.To, pageSize, offset))
		if err != nil {
			return 0, err
		}
		for i := range rows {
			r := &rows[i]
			take(r, b.Tx(b.Hash(r.Transaction.Hash), b.Ascending(&last, r.Block.Number), b.Index(r.Transaction.Index), r.Block.Time))
		}
		offset += len(rows)
		if len(rows) == 0 { // a plan may cap a page without saying so
			return b.Range.To, nil
		}
		return last - 1, nil
	}
}
