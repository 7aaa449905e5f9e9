package evmrpc

import (
	"context"
	"encoding/hex"
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// block is who paid whom in a block.
type block struct {
	number       int64
	hash, parent string
	txs          []entry
	moves        atomic.Pointer[[]entry] // the coin that contracts sent; nil until traced
}

// entry is a transaction or a move in 40 bytes. A chance match of a fingerprint
// costs one needless read, which nets to nothing.
type entry struct {
	hash     [32]byte
	from, to uint32
}

// newEntry takes a hash that has been checked.
func newEntry(hash, from, to string) entry {
	e := entry{from: fingerprint(from), to: fingerprint(to)}
	raw, _ := hex.DecodeString(strings.TrimPrefix(hash, "0x"))
	copy(e.hash[:], raw)
	return e
}

func (e *entry) txHash() string { return "0x" + hex.EncodeToString(e.hash[:]) }

var fingerprintSeed = maphash.MakeSeed()

func fingerprint(address string) uint32 {
	return uint32(maphash.String(fingerprintSeed, strings.ToLower(address)) >> 32)
}

// involving appends the transactions in which an address paid or was paid.
func (b *block) involving(address string, found []sighting) []sighting {
	entries := b.txs
	if moves := b.moves.Load(); moves != nil {
		entries = slices.Concat(entries, *moves)
	}
	me := fingerprint(address)
	for i := range entries {
		if e := &entries[i]; e.from == me || e.to == me {
			found = append(found, sighting{b.number, b.hash, e.txHash()})
		}
	}
	return found
}

func (b *block) hashes() []string {
	hashes := make([]string, len(b.txs))
	for i := range b.txs {
		hashes[i] = b.txs[i].txHash()
	}
	return hashes
}

func (b *block) setTraces(found traces) {
	var entries []entry
	for hash, moves := range found {
		for _, m := range moves {
			entries = append(entries, newEntry(hash, m.from, m.to))
		}
	}
	b.moves.Store(&entries)
}

// fullBlock is a block as the node sends it.
type fullBlock struct {
	evm.Header
	Miner        string             `json:"miner"`
	Transactions *[]evm.Transaction `json:"transactions"`
	Withdrawals  []struct {
		Address string      `json:"address"`
		Gwei    wire.Scalar `json:"amount"`
	} `json:"withdrawals"`
}

func fetchBlock(ctx context.Context, a *api, number int64) (*fullBlock, *block, error) {
	full, err := call[fullBlock](ctx, a, "eth_getBlockByNumber", evm.Hex(number), true)
	if err != nil {
		return nil, nil, err
	}
	c := wire.Check{Chain: a.chain}
	b := &block{number: c.Int("the block number", full.Number), hash: c.Hash(full.Hash), parent: c.Hash(full.Parent)}
	if b.number != number || full.Transactions == nil {
		c.Failf("asked for block %d with its transactions and got something else", number)
		return nil, nil, c.Err()
	}
	b.txs = make([]entry, len(*full.Transactions))
	for i, tx := range *full.Transactions {
		b.txs[i] = newEntry(c.Hash(tx.Hash), c.Address(tx.From), tx.To)
	}
	return &full, b, c.Err()
}
