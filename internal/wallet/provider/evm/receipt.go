package evm

import (
	"cmp"
	"math/big"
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
	Input    string      `json:"input"`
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
