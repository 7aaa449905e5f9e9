package evm

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// The first topics of the events that move fungible tokens.
const (
	TransferTopic   = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
	DepositTopic    = "0xe1fffcc4923d04b559f4d29a8bfc6cda04eb5b0d3c460751c2402c5c5cc9109c"
	WithdrawalTopic = "0x7fcf532c15f0a6db0bd6d0e038bea71d30d808c7d98cb3bf7268a95bf5081b65"
)

const wordLength = len("0x") + 64

// Transaction is a transaction as it was sent.
type Transaction struct {
	Hash     string      `json:"hash"`
	From     string      `json:"from"`
	To       string      `json:"to"`
	Value    wire.Scalar `json:"value"`
	GasPrice wire.Scalar `json:"gasPrice"`
	Mint     wire.Scalar `json:"mint"` // coin bridged to the sender by a rollup's deposit
}

// Receipt is the outcome of a transaction.
type Receipt struct {
	Hash      string      `json:"transactionHash"`
	Block     wire.Scalar `json:"blockNumber"`
	BlockHash string      `json:"blockHash"`
	Index     wire.Scalar `json:"transactionIndex"`
	Status    wire.Scalar `json:"status"` // missing in Ethereum's first years
	Created   string      `json:"contractAddress"`
	GasUsed   wire.Scalar `json:"gasUsed"`
	GasPrice  wire.Scalar `json:"effectiveGasPrice"`
	BlobGas   wire.Scalar `json:"blobGasUsed"`
	BlobPrice wire.Scalar `json:"blobGasPrice"`
	L1Fee     wire.Scalar `json:"l1Fee"`
	Logs      []Log       `json:"logs"`
}

// Log is an event.
type Log struct {
	Address   string      `json:"address"`
	Topics    []string    `json:"topics"`
	Data      wire.Scalar `json:"data"`
	Hash      string      `json:"transactionHash"`
	Block     wire.Scalar `json:"blockNumber"`
	BlockHash string      `json:"blockHash"`
	Removed   bool        `json:"removed"`
}

// Event returns the topic of a log that moves a fungible token, or "" for any
// other. An NFT's Transfer has a fourth topic, and any contract may emit a
// Deposit, so only the wrapper's counts.
func (l *Log) Event(network *wallet.Network) string {
	if l.Removed || len(l.Topics) < 2 || len(l.Data) != wordLength {
		return ""
	}
	switch topic := strings.ToLower(l.Topics[0]); {
	case topic == TransferTopic && len(l.Topics) == 3,
		(topic == DepositTopic || topic == WithdrawalTopic) && len(l.Topics) == 2 && strings.EqualFold(l.Address, network.Wrapped):
		return topic
	}
	return ""
}

// party returns the address in a topic. A contract may put anything there.
func (l *Log) party(i int) string {
	address, padded := strings.CutPrefix(l.Topics[i], "0x000000000000000000000000")
	if !padded {
		return ""
	}
	return "0x" + strings.ToLower(address)
}

// fee falls back on the transaction's gas price, which older nodes leave out of receipts.
func (r *Receipt) fee(c *wire.Check, gasPrice wire.Scalar) *big.Int {
	fee := c.Product("gas", r.GasUsed, cmp.Or(r.GasPrice, gasPrice))
	if r.BlobPrice != "" {
		fee.Add(fee, c.Product("blob gas", cmp.Or(r.BlobGas, "0"), r.BlobPrice))
	}
	return fee.Add(fee, c.Amount("l1Fee", cmp.Or(r.L1Fee, "0")))
}

// apply records a transaction and its receipt in tx.
func (n *Node) apply(ctx context.Context, c *wire.Check, tx *wallet.Tx, sent Transaction, receipt Receipt) error {
	from, to := c.Address(sent.From), strings.ToLower(cmp.Or(sent.To, receipt.Created))
	if from == tx.Wallet {
		tx.Fee = receipt.fee(c, sent.GasPrice)
		tx.Change(n.network.Coin(), c.Amount("mint", cmp.Or(sent.Mint, "0")))
	}
	if receipt.Status != "" && c.Int("status", receipt.Status) == 0 {
		return nil
	}
	// Where the chain logs the coin's movements, the value is the first of them.
	if !slices.ContainsFunc(receipt.Logs, func(log Log) bool { return strings.EqualFold(log.Address, wallet.SystemAddress) }) {
		tx.Transfer(n.network.Coin(), from, to, c.Amount("value", sent.Value))
	}

	burnt, withdrawn := new(big.Int), false
	for _, log := range receipt.Logs {
		event := log.Event(n.network)
		switch {
		case event == "":
		case event == DepositTopic && log.party(1) == tx.Wallet:
			tx.Deposit(c.Amount("a deposit", log.Data))
		case event == WithdrawalTopic && log.party(1) == tx.Wallet:
			tx.Withdrawal(c.Amount("a withdrawal", log.Data))
			withdrawn = true
		case event == TransferTopic && (log.party(1) == tx.Wallet || log.party(2) == tx.Wallet):
			token, amount := c.Address(log.Address), c.Amount("a transfer", log.Data)
			if c.Err() != nil {
				return nil
			}
			asset, err := n.asset(ctx, token)
			if err != nil {
				return err
			}
			tx.Transfer(asset, log.party(1), log.party(2), amount)
			if token == n.network.Wrapped && log.party(2) == wallet.ZeroAddress {
				burnt.Add(burnt, amount)
			}
		}
	}
	// Some wrappers show an unwrapping only as a burn.
	if n.network.WrapEmitsTransfer && !withdrawn && from == tx.Wallet && to == n.network.Wrapped {
		tx.Withdrawal(burnt)
	}
	return nil
}
