package cosmos

import (
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

// metasPerCall is the most that the blockchain method returns; it drops the rest in silence.
const metasPerCall = 20

// viaRPC asks for as little as it can: headers for every height, results where an event may
// be, and the transactions only where a wanted event needs a hash.
func (f *fetch) viaRPC(ctx context.Context) error {
	if err := f.headers(ctx); err != nil {
		return err
	}
	err := f.results(ctx, f.heights(func(b *Block) bool { return b.mayHaveTxs() || f.filter.BlockEvents }))
	if err != nil {
		return err
	}
	return f.blocks(ctx, f.heights(func(b *Block) bool {
		return slices.ContainsFunc(b.Events, func(e Event) bool { return e.Tx != NoTx }) && b.Txs[0].Hash == [32]byte{}
	}))
}

// heights returns the heights of the batch whose blocks match, each as a range.
func (f *fetch) heights(match func(*Block) bool) (ranges []span.Range) {
	for i := range f.batch.Blocks {
		if match(&f.batch.Blocks[i]) {
			ranges = append(ranges, span.At(f.batch.heights.From+int64(i)))
		}
	}
	return ranges
}

// headers gives every block its height, time and number of transactions. What blockchain does
// not give comes from block, whose errors also say why a height is missing.
func (f *fetch) headers(ctx context.Context) error {
	var refusal error
	if f.node.triesMetas() {
		if refusal = f.metas(ctx); !f.node.learnMetas(refusal) {
			return refusal
		}
	}
	err := f.blocks(ctx, f.heights(func(b *Block) bool { return b.Height == 0 }))
	if err == nil && refusal != nil {
		f.node.shunMetas(refusal)
	}
	return err
}

func (f *fetch) metas(ctx context.Context) error {
	var ranges []span.Range
	for rest := f.batch.heights; !rest.Empty(); rest.From += metasPerCall {
		ranges = append(ranges, rest.Head(metasPerCall))
	}
	return f.call(ctx, methodMetas, ranges, func(d *decoder) { d.metas(func(h header) { f.accept(d, h) }) })
}

func (f *fetch) blocks(ctx context.Context, heights []span.Range) error {
	awaited := newAwaited(heights)
	return f.call(ctx, methodBlock, heights, func(d *decoder) {
		if h := d.block(); awaited.arrive(d, h.height) {
			f.accept(d, h)
		}
	})
}

// accept checks a header, against the chain and against what is known of its height, and stores it.
func (f *fetch) accept(d *decoder, h header) {
	b := f.batch.block(h.height)
	switch {
	case d.Err() != nil:
	case h.chainID == "" || h.time.IsZero() || h.txCount < 0 || h.txCount > maxTxs:
		d.failf("a block lacks its chain id, its time or its transactions")
	case f.chainID != "" && h.chainID != f.chainID:
		d.Fail(wrongChain(h.chainID, f.chainID))
	case b == nil:
		d.failf("asked for %v and got height %d", f.batch.heights, h.height)
	case b.Height == 0:
		b.Height, b.Time, b.Txs, b.hashesTxs = h.height, h.time, h.txs, h.hashesTxs
		if h.txs == nil {
			d.keep(h.txCount * txBytes)
			b.Txs = make([]Tx, h.txCount)
		}
	case h.txCount != len(b.Txs) || !h.time.Equal(b.Time):
		d.failf("the node gave two different blocks for height %d", h.height)
	default:
		for i, tx := range h.txs {
			b.Txs[i].Hash = tx.Hash
		}
	}
}

func wrongChain(got, want string) *fleet.Fault {
	return fleet.Faultf(fleet.WrongChain, "serves chain %.60q, not %q", got, want)
}

func (f *fetch) results(ctx context.Context, heights []span.Range) error {
	awaited := newAwaited(heights)
	return f.call(ctx, methodResults, heights, func(d *decoder) {
		got := d.results()
		if !awaited.arrive(d, got.height) {
			return
		}
		b := f.batch.block(got.height)
		if len(got.codes) != len(b.Txs) {
			d.Fail(shortResults(b, len(got.codes)))
			return
		}
		for i, code := range got.codes {
			b.Txs[i].Code = code
		}
		b.Events = got.events
	})
}

func shortResults(b *Block, got int) *fleet.Fault {
	fault := fleet.Faultf(fleet.BadReply, "height %d has %d transactions but %d results", b.Height, len(b.Txs), got)
	fault.Cause = lesson{missingResults, b.Height}
	return fault
}

// awaited is the heights that were asked for and have not come.
type awaited map[int64]bool

func newAwaited(heights []span.Range) awaited {
	a := make(awaited, len(heights))
	for _, r := range heights {
		a[r.From] = true
	}
	return a
}

// arrive ticks off a height, and fails the reply if it was not awaited.
func (a awaited) arrive(d *decoder, height int64) bool {
	switch {
	case height == 0:
		d.failf("an answer is hollow: it names no height")
	case !a[height]:
		d.failf("an answer is for height %d, in place of one that was asked for", height)
	}
	delete(a, height)
	return d.Err() == nil
}
