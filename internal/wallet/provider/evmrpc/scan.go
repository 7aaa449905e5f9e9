package evmrpc

import (
	"context"
	"encoding/hex"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// scan remembers who sent and who received each transaction of a chain's recent
// blocks, so that a block is fetched once however many wallets there are.
type scan struct {
	keep    int64         // blocks below the highest that are kept
	loading chan struct{} // held while blocks are fetched, which others then need not do

	mu      sync.Mutex
	known   map[int64]*block
	highest int64
}

func newScan() *scan { return &scan{loading: make(chan struct{}, 1), known: map[int64]*block{}} }

type block struct {
	number       int64
	hash, parent string
	txs          []entry
}

// entry is a transaction in 40 bytes. A chance match of a fingerprint costs one
// needless read, which nets to nothing.
type entry struct {
	hash     [32]byte
	from, to uint32
}

var fingerprintSeed = maphash.MakeSeed()

func fingerprint(address string) uint32 {
	return uint32(maphash.String(fingerprintSeed, strings.ToLower(address)) >> 32)
}

func (b *block) involving(address string, found []sighting) []sighting {
	me := fingerprint(address)
	for i := range b.txs {
		if tx := &b.txs[i]; tx.from == me || tx.to == me {
			found = append(found, sighting{b.number, b.hash, "0x" + hex.EncodeToString(tx.hash[:])})
		}
	}
	return found
}

// blocks returns a range of blocks as the node has them now. What is remembered
// counts only if it links up to the node's present block at the range's end.
func (s *scan) blocks(ctx context.Context, a *api, r span.Range) ([]*block, error) {
	top, err := a.Header(ctx, r.To)
	if err != nil {
		return nil, err
	}
	blocks, missing := s.lookUp(r, top.Hash)
	if len(missing) == 0 {
		return blocks, nil
	}
	select {
	case s.loading <- struct{}{}:
		defer func() { <-s.loading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for fetched := map[int64]bool{}; ; {
		if blocks, missing = s.lookUp(r, top.Hash); len(missing) == 0 {
			return blocks, nil
		}
		for _, number := range missing {
			if fetched[number] {
				return nil, evm.Reorganised(number)
			}
			fetched[number] = true
		}
		s.forget(r.From)
		if _, err := wire.Map(ctx, missing, func(ctx context.Context, number int64) (*block, error) {
			return s.fetch(ctx, a, number)
		}); err != nil {
			return nil, err
		}
	}
}

// lookUp follows the parent links down from the block with the given hash, and
// lists the blocks that are unknown or of another fork.
func (s *scan) lookUp(r span.Range, hash string) (blocks []*block, missing []int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	blocks, hash = make([]*block, r.Len()), strings.ToLower(hash)
	for number := r.To; number >= r.From; number-- {
		b := s.known[number]
		if b == nil || hash != "" && b.hash != hash {
			missing, hash = append(missing, number), ""
			continue
		}
		blocks[number-r.From], hash = b, b.parent
	}
	slices.Reverse(missing)
	return blocks, missing
}

// forget drops the blocks that have sunk out of reach, but none from needed up.
func (s *scan) forget(needed int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.known, func(number int64, _ *block) bool { return number < min(needed, s.highest-s.keep) })
}

type fullBlock struct {
	evm.Header
	Transactions *[]evm.Transaction `json:"transactions"`
}

func (s *scan) fetch(ctx context.Context, a *api, number int64) (*block, error) {
	full, err := call[fullBlock](ctx, a, "eth_getBlockByNumber", evm.Hex(number), true)
	if err != nil {
		return nil, err
	}
	c := wire.Check{Chain: a.chain}
	b := &block{number: c.Int("the block number", full.Number), hash: c.Hash(full.Hash), parent: c.Hash(full.Parent)}
	if b.number != number || full.Transactions == nil {
		c.Failf("asked for block %d with its transactions and got something else", number)
		return nil, c.Err()
	}
	b.txs = make([]entry, len(*full.Transactions))
	for i, tx := range *full.Transactions {
		b.txs[i] = entry{from: fingerprint(c.Address(tx.From)), to: fingerprint(tx.To)}
		raw, _ := hex.DecodeString(strings.TrimPrefix(c.Hash(tx.Hash), "0x")) // checked by c
		copy(b.txs[i].hash[:], raw)
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known[number], s.highest = b, max(s.highest, number)
	return b, nil
}
