package moralis

import (
	"cmp"
	"context"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

type transaction struct {
	Hash     string      `json:"hash"`
	Block    wire.Scalar `json:"block_number"`
	Time     time.Time   `json:"block_timestamp"`
	Index    wire.Scalar `json:"transaction_index"`
	From     string      `json:"from_address"`
	To       string      `json:"to_address"`
	Created  string      `json:"receipt_contract_address"`
	Value    wire.Scalar `json:"value"`
	Status   wire.Scalar `json:"receipt_status"`
	GasUsed  wire.Scalar `json:"receipt_gas_used"`
	GasPrice wire.Scalar `json:"gas_price"`
	Fee      wire.Scalar `json:"transaction_fee"`
	Tokens   []transfer  `json:"erc20_transfers"`
	Coins    []transfer  `json:"native_transfers"`
	Calls    []call      `json:"internal_transactions"`
}

type call struct {
	Type  string      `json:"type"`
	From  string      `json:"from"`
	To    string      `json:"to"`
	Value wire.Scalar `json:"value"`
}

type transfer struct {
	From     string      `json:"from_address"`
	To       string      `json:"to_address"`
	Value    wire.Scalar `json:"value"`
	Token    string      `json:"address"`
	Decimals wire.Scalar `json:"token_decimals"`
	Symbol   string      `json:"token_symbol"`
	Spam     wire.Scalar `json:"possible_spam"`
	Internal wire.Scalar `json:"internal_transaction"`
}

func (m *moralis) History(_ context.Context, b *provider.Batch) ([]provider.Step, error) {
	query := url.Values{
		"order": {"ASC"}, "limit": {pageSize}, "include_internal_transactions": {"true"},
		"from_block": {strconv.FormatInt(b.Range.From, 10)}, "to_block": {strconv.FormatInt(b.Range.To, 10)},
	}
	var last int64
	return []provider.Step{func(ctx context.Context) (int64, error) {
		reply, err := get[page[transaction]](ctx, m, "/wallets/"+b.Wallet+"/history", query)
		if fleet.ClassOf(err) == fleet.Timeout && query.Get("limit") != smallPageSize {
			// A cursor keeps its page size, so the list starts again at the last block.
			query.Del("cursor")
			query.Set("limit", smallPageSize)
			query.Set("from_block", strconv.FormatInt(max(last, b.Range.From), 10))
			return last - 1, nil
		}
		if err != nil {
			return 0, err
		}
		for _, row := range *reply.Rows {
			block, hash := b.Ascending(&last, row.Block), b.Hash(row.Hash)
			if !b.Has(hash) {
				row.apply(b, b.Tx(hash, block, b.Index(row.Index), row.Time))
			}
		}
		if reply.Cursor == "" {
			return b.Range.To, nil
		}
		query.Set("cursor", reply.Cursor)
		return last - 1, nil
	}}, nil
}

func (t *transaction) apply(b *provider.Batch, tx *wallet.Tx) {
	from, to := b.Address(t.From), strings.ToLower(cmp.Or(t.To, t.Created))
	if from == b.Wallet {
		tx.Fee = t.fee(b)
	}
	if t.Status == "0" {
		return
	}
	tx.Transfer(b.Network.Coin(), from, to, b.Amount("value", t.Value))

	// The native transfers may repeat, marked as internal, the transaction's own value and that of a delegate call.
	repeats := []call{{From: from, To: to, Value: t.Value}}
	for _, c := range t.Calls {
		if evm.BorrowsCode(c.Type) {
			repeats = append(repeats, call{From: strings.ToLower(c.From), To: strings.ToLower(c.To), Value: c.Value})
		}
	}
	for _, coin := range t.Coins {
		moved := call{From: strings.ToLower(coin.From), To: strings.ToLower(coin.To), Value: coin.Value}
		switch i := slices.Index(repeats, moved); {
		case !coin.Internal.True():
		case i >= 0:
			repeats = slices.Delete(repeats, i, i+1)
		default:
			tx.Transfer(b.Network.Coin(), moved.From, moved.To, b.Amount("value", moved.Value))
		}
	}
	for _, token := range t.Tokens {
		asset := b.Asset(token.Token, token.Decimals, token.Symbol)
		asset.Spam = asset.Spam || token.Spam.True()
		tx.Transfer(asset, strings.ToLower(token.From), strings.ToLower(token.To), b.Amount("value", token.Value))
	}
}

// fee is the price of the gas. On a rollup the stated fee is used where it is
// more than that, which shows that it includes the L1 fee.
func (t *transaction) fee(b *provider.Batch) *big.Int {
	gas := b.Product("gas", t.GasUsed, t.GasPrice)
	if !b.Network.L1Fee || gas.Sign() == 0 {
		return gas
	}
	stated, _ := b.Units("transaction_fee", cmp.Or(t.Fee, "0"), b.Network.Decimals)
	if stated.Cmp(gas) > 0 {
		return stated
	}
	return gas
}
