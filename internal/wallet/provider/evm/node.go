// Package evm reads transactions, tokens and balances from an EVM node, whether
// it is reached directly or through an explorer's proxy.
package evm

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// API is the part of JSON-RPC that proxies also offer.
type API interface {
	Head(ctx context.Context) (wire.Scalar, error)
	Header(ctx context.Context, block int64) (Header, error)
	Transaction(ctx context.Context, hash string) (Transaction, error)
	Receipt(ctx context.Context, hash string) (Receipt, error)
	Call(ctx context.Context, to, data string, at Tag) (wire.Scalar, error)
	Balance(ctx context.Context, address string, at Tag) (wire.Scalar, error)
	Nonce(ctx context.Context, address string, at Tag) (wire.Scalar, error)
}

// Tag names the block whose state is read.
type Tag string

// Latest is the head's state, the only one that every node has.
const Latest Tag = "latest"

// At returns the tag of the state at the end of a block.
func At(block int64) Tag { return Tag(Hex(block)) }

// Header is a block without its transactions.
type Header struct {
	Number wire.Scalar `json:"number"`
	Hash   string      `json:"hash"`
	Parent string      `json:"parentHash"`
	Bloom  string      `json:"logsBloom"`
	Time   wire.Scalar `json:"timestamp"`
}

// Node is a node of one chain.
type Node struct {
	network *wallet.Network
	api     API

	mu     sync.Mutex
	assets map[string]wallet.Asset
}

// NewNode returns the node behind api.
func NewNode(network *wallet.Network, api API) *Node {
	return &Node{network: network, api: api, assets: map[string]wallet.Asset{}}
}

// Hex writes a number as JSON-RPC wants it.
func Hex(n int64) string { return "0x" + strconv.FormatInt(n, 16) }

// Word pads an address to a topic or an argument, without the 0x.
func Word(address string) string { return strings.Repeat("0", 24) + address[2:] }

// BorrowsCode reports whether a type of call runs another contract's code on the
// caller's account. Such a call moves no coin, though traces show its caller's value on it.
func BorrowsCode(callType string) bool {
	return strings.EqualFold(callType, "delegatecall") || strings.EqualFold(callType, "callcode")
}

// Reorganised is the fault of replies that belong to different forks. It passes.
func Reorganised(block int64) error {
	return fleet.Faultf(fleet.Behind, "block %d changed while it was being read", block)
}

// Head returns the newest block.
func (n *Node) Head(ctx context.Context) (int64, error) {
	number, err := n.api.Head(ctx)
	return wire.Whole("the head", number, err)
}

// BlockTime returns when a block was made.
func (n *Node) BlockTime(ctx context.Context, block int64) (time.Time, error) {
	header, err := n.api.Header(ctx, block)
	if err != nil {
		return time.Time{}, err
	}
	var c wire.Check
	if got := c.Int("the block number", header.Number); got != block {
		c.Failf("asked for block %d and got block %d", block, got)
	}
	at := c.Unix("timestamp", header.Time)
	return at, c.Err()
}

// BlockHash returns a block's hash in lower case.
func (n *Node) BlockHash(ctx context.Context, block int64) (string, error) {
	header, err := n.api.Header(ctx, block)
	if err != nil {
		return "", err
	}
	c := wire.Check{Chain: n.network.Chain}
	if got := c.Int("the block number", header.Number); got != block {
		c.Failf("asked for block %d and got block %d", block, got)
	}
	hash := c.Hash(header.Hash)
	return hash, c.Err()
}

// Count returns the wallet's nonce: the transactions that it has sent.
func (n *Node) Count(ctx context.Context, address string, _ int64) (int64, error) {
	nonce, err := n.api.Nonce(ctx, address, Latest)
	return wire.Whole("the nonce", nonce, err)
}

// CompleteRollup adds what an explorer's lists leave out of a transaction that the wallet sent on
// a rollup: the L1 fee or, for a deposit from L1, which pays none, the coin that it minted.
func (n *Node) CompleteRollup(ctx context.Context, tx *wallet.Tx, gasPrice wire.Scalar) error {
	receipt, err := n.api.Receipt(ctx, tx.Hash)
	if err != nil {
		return err
	}
	var c wire.Check
	tx.Fee = receipt.fee(&c, gasPrice)
	if tx.Fee.Sign() != 0 {
		return c.Err()
	}
	sent, err := n.api.Transaction(ctx, tx.Hash)
	if err != nil {
		return err
	}
	tx.Change(n.network.Coin(), c.Amount("mint", cmp.Or(sent.Mint, "0")))
	return c.Err()
}
