package etherscan

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// row is a row of any of the lists.
type row struct {
	Hash      string      `json:"hash"`
	Block     wire.Scalar `json:"blockNumber"`
	Time      wire.Scalar `json:"timeStamp"`
	Index     wire.Scalar `json:"transactionIndex"`
	From      string      `json:"from"`
	To        string      `json:"to"`
	Contract  string      `json:"contractAddress"`
	Value     wire.Scalar `json:"value"`
	Type      string      `json:"type"`
	CallType  string      `json:"callType"` // Blockscout's, whose type is always "call"
	IsError   wire.Scalar `json:"isError"`
	GasUsed   wire.Scalar `json:"gasUsed"`
	GasPrice  wire.Scalar `json:"gasPrice"`
	Decimals  wire.Scalar `json:"tokenDecimal"`
	Symbol    string      `json:"tokenSymbol"`
	TokenID   wire.Scalar `json:"tokenID"`
	Succeeded wire.Scalar `json:"txreceipt_status"`

	// Only in txnbridge.
	Receiver      string      `json:"address"`
	Amount        wire.Scalar `json:"amount"`
	BridgedSymbol string      `json:"symbol"`
}

// tx returns the transaction that the row belongs to.
func (r *row) tx(b *provider.Batch) *wallet.Tx {
	return b.Tx(b.Hash(r.Hash), b.Int("the block number", r.Block), b.Index(r.Index), b.Unix("timeStamp", r.Time))
}

// moveCoin records a row of txlist or txlistinternal.
func (r *row) moveCoin(c *wire.Check, tx *wallet.Tx) {
	if r.IsError.True() || r.Succeeded == "0" || evm.BorrowsCode(r.Type) || evm.BorrowsCode(r.CallType) {
		return
	}
	tx.Transfer(tx.Network.Coin(), strings.ToLower(r.From), strings.ToLower(cmp.Or(r.To, r.Contract)), c.Amount("value", r.Value))
}

func (e *explorer) History(_ context.Context, b *provider.Batch) ([]provider.Step, error) {
	type paid struct {
		*wallet.Tx
		gasPrice wire.Scalar
	}
	var sent []paid
	outer := e.list(b, "txlist", func(r *row, tx *wallet.Tx) {
		r.moveCoin(&b.Check, tx)
		if strings.EqualFold(r.From, b.Wallet) {
			tx.Fee = b.Product("gas", r.GasUsed, r.GasPrice)
			sent = append(sent, paid{tx, r.GasPrice})
		}
	})
	inner := e.list(b, "txlistinternal", func(r *row, tx *wallet.Tx) { r.moveCoin(&b.Check, tx) })
	tokens := e.list(b, "tokentx", func(r *row, tx *wallet.Tx) {
		if r.TokenID == "" {
			tx.Transfer(b.Asset(r.Contract, r.Decimals, r.Symbol), strings.ToLower(r.From), strings.ToLower(r.To), b.Amount("value", r.Value))
		}
	})
	steps := []provider.Step{outer.next, inner.next, tokens.next}
	if b.Network.BridgeMints {
		steps = append(steps, e.bridgeDeposits(b))
	}
	if !b.Network.L1Fee {
		return steps, nil
	}
	// This step never runs ahead of txlist.
	return append(steps, func(ctx context.Context) (int64, error) {
		if len(sent) > 0 {
			if err := e.CompleteRollup(ctx, sent[0].Tx, sent[0].gasPrice); err != nil {
				return 0, err
			}
			sent = sent[1:]
		}
		if len(sent) > 0 {
			return sent[0].Block - 1, nil
		}
		return outer.left.From - 1, nil
	}), nil
}

// Read adds the transaction's internal transfers to what its receipt shows.
func (e *explorer) Read(ctx context.Context, address, hash string) (*wallet.Tx, bool, error) {
	shown, err := e.Node.Read(ctx, address, hash)
	if err != nil {
		return nil, false, err
	}
	rows, err := get[[]row](ctx, e.client, "account", "txlistinternal", url.Values{"txhash": {hash}})
	if err != nil {
		return nil, false, err
	}
	var check wire.Check
	for i := range rows {
		rows[i].moveCoin(&check, shown.Tx)
	}
	return shown.Tx, true, check.Err()
}
