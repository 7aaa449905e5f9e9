package evm

import (
	"cmp"
	"context"
	"math/big"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// Reading is what a transaction and its receipt show of a wallet. Coin moved by
// contracts leaves no mark in them, except on chains that log it.
type Reading struct {
	*wallet.Tx
	Failed     bool
	HasEvents  bool // a token's or the wrapper's event names the wallet
	CoinLogged bool // the chain logs every movement of the coin
	// Payout is the coin that a contract is thought to have paid the wallet. It is not in Tx.
	Payout *big.Int
}

// Read returns what a transaction and its receipt show of a wallet.
func (n *Node) Read(ctx context.Context, address, hash string) (*Reading, error) {
	receipt, err := n.api.Receipt(ctx, hash)
	if err != nil {
		return nil, err
	}
	sent, err := n.api.Transaction(ctx, hash)
	if err != nil {
		return nil, err
	}
	c := wire.Check{Chain: n.network.Chain}
	r := &Reading{Payout: new(big.Int), Tx: &wallet.Tx{
		Network: n.network, Wallet: address, Hash: hash,
		Block: c.Int("the block number", receipt.Block), Index: c.Index(receipt.Index),
	}}
	if c.Hash(receipt.Hash) != hash || c.Hash(sent.Hash) != hash {
		c.Failf("asked for transaction %s and got another", hash)
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	header, err := n.api.Header(ctx, r.Block)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(header.Hash, receipt.BlockHash) {
		return nil, Reorganised(r.Block)
	}
	r.Time = c.Unix("timestamp", header.Time)
	r.Failed = receipt.Status != "" && c.Int("status", receipt.Status) == 0

	from := c.Address(sent.From)
	if from == address {
		r.Fee = receipt.fee(&c, sent.GasPrice)
		r.Change(n.network.Coin(), c.Amount("mint", cmp.Or(sent.Mint, "0")))
	}
	if r.Failed {
		return r, c.Err()
	}
	to := strings.ToLower(cmp.Or(sent.To, receipt.Created))
	r.Transfer(n.network.Coin(), from, to, c.Amount("value", sent.Value))
	calledWrapper := from == address && to == n.network.Wrapped
	if err := n.applyLogs(ctx, &c, r, receipt.Logs, calledWrapper); err != nil {
		return nil, err
	}
	if !r.CoinLogged {
		r.Payout = likelyPayout(&c, n.network, address, sent, receipt.Logs)
	}
	return r, c.Err()
}

func (n *Node) applyLogs(ctx context.Context, c *wire.Check, r *Reading, logs []Log, calledWrapper bool) error {
	r.CoinLogged = n.network.LogsCoin
	burnt := new(big.Int)
	withdrawn := false
	for _, log := range logs {
		r.CoinLogged = r.CoinLogged || strings.EqualFold(log.Address, wallet.SystemAddress)
		event := log.Event(n.network)
		if event == "" || log.party(1) != r.Wallet && (event != TransferTopic || log.party(2) != r.Wallet) {
			continue
		}
		r.HasEvents = true
		token, amount := c.Address(log.Address), c.Amount("an event's amount", log.Data)
		switch {
		case c.Err() != nil:
			return c.Err()
		case event == DepositTopic:
			r.Deposit(amount)
		case event == WithdrawalTopic:
			r.Withdrawal(amount)
			withdrawn = true
		default:
			asset, err := n.Describe(ctx, token)
			if err != nil {
				return err
			}
			r.Transfer(asset, log.party(1), log.party(2), amount)
			if token == n.network.Wrapped && log.party(2) == wallet.ZeroAddress {
				burnt.Add(burnt, amount)
			}
		}
	}
	// Some wrappers show an unwrapping only as a burn.
	if n.network.WrapEmitsTransfer && calledWrapper && !withdrawn {
		r.Withdrawal(burnt)
	}
	return nil
}
