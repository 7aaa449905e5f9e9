package evmrpc

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/basalt-indexer/basalt/internal/pure/span"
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

// takeTurn waits until nobody else is fetching, and returns the function that ends the turn.
func (s *scan) takeTurn(ctx context.Context) (end func(), err error) {
	select {
	case s.loading <- struct{}{}:
		return func() { <-s.loading }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
	endTurn, err := s.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	fetched := map[int64]bool{}
	for {
		blocks, missing = s.lookUp(r, top.Hash)
		if len(missing) == 0 {
			return blocks, nil
		}
		for _, number := range missing {
			if fetched[number] {
				return nil, evm.Reorganised(number)
			}
			fetched[number] = true
		}
		s.forget(r.From)
		_, err := wire.Map(ctx, missing, func(ctx context.Context, number int64) (*block, error) { return s.fetch(ctx, a, number) })
		if err != nil {
			return nil, err
		}
	}
}

// lookUp follows the parent links down from the block with the given hash, and
// lists the blocks that are unknown or of another fork.
func (s *scan) lookUp(r span.Range, hash string) (blocks []*block, missing []int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	blocks = make([]*block, r.Len())
	hash = strings.ToLower(hash)
	for number := r.To; number >= r.From; number-- {
		b := s.known[number]
		if b == nil || hash != "" && b.hash != hash {
			missing = append(missing, number)
			hash = ""
			continue
		}
		blocks[number-r.From] = b
		hash = b.parent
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

func (s *scan) fetch(ctx context.Context, a *api, number int64) (*block, error) {
	_, b, err := fetchBlock(ctx, a, number)
	if err != nil {
		return nil, err
	}
	s.remember(b)
	return b, nil
}

func (s *scan) remember(b *block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known[b.number] = b
	s.highest = max(s.highest, b.number)
}

// trace adds to the blocks the coin that contracts sent, or fails with errLacking.
func (s *scan) trace(ctx context.Context, t *tracer, blocks []*block) error {
	if !slices.ContainsFunc(blocks, func(b *block) bool { return b.moves.Load() == nil }) {
		return nil
	}
	endTurn, err := s.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer endTurn()
	_, err = wire.Map(ctx, blocks, func(ctx context.Context, b *block) (*block, error) {
		if b.moves.Load() != nil {
			return b, nil
		}
		found, err := t.block(ctx, b)
		if err == nil {
			b.setTraces(found)
		}
		return b, err
	})
	return err
}
