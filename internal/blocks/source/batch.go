package source

import (
	"context"
	"io"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Batch is the blocks of a range, in order, from one node. Its events point into memory that
// Release recycles.
//
// Whoever fetched it uses Blocks, Heights, From, Decoding and Release. The rest is for the Reader
// that fills it, from one goroutine.
type Batch struct {
	Blocks  []cosmos.Block
	Heights span.Range
	From    *fleet.Endpoint
	// Decoding is the time spent on the replies, less the waits for their bytes.
	Decoding time.Duration

	Filter  *cosmos.Filter
	ChainID string // "" while any will do
	Arena   cosmos.Arena
	// Encoding is the endpoint's setting, and Version the node's, which settles Auto in a doubt.
	Encoding Encoding
	Version  Version

	node    *node
	leftOut func(span.Range) // may be nil
	filled  []filled         // for each of Blocks
	next    cosmos.Links     // of the block after the last, if a reply has told
	memory  memory
	// anchoring is zero for a batch that is not checked against the anchors.
	anchoring anchoring
	// turn, if not nil, blocks while a fetch that is ahead has the right of way.
	turn func()
	// aside says that the caller holds another batch meanwhile, so this one must not wait for room.
	aside bool

	slowest      time.Duration // the longest wait for a reply to begin
	resultsAsked int64         // heights whose results the node has been made to render
}

// Release gives the batch's memory back. Nothing of it may be used afterwards.
func (b *Batch) Release() {
	b.memory.release()
	b.Arena.Release()
	b.Blocks = nil
}

// Block returns the block at a height, or nil if the batch has none there.
func (b *Batch) Block(height int64) *cosmos.Block {
	if !b.Heights.Contains(height) {
		return nil
	}
	return &b.Blocks[height-b.Heights.From]
}

// EndAt drops the heights above one, which must be in the batch.
func (b *Batch) EndAt(height int64) {
	dropped := span.Range{From: height + 1, To: b.Heights.To}
	if dropped.Empty() {
		return
	}
	b.next = b.Block(dropped.From).Links
	b.Heights.To = height
	b.Blocks = b.Blocks[:b.Heights.Len()]
	b.filled = b.filled[:b.Heights.Len()]
	if b.leftOut != nil {
		b.leftOut(dropped)
	}
}

// CountResults notes that the node has been made to render the results of some heights. Those
// that the batch does not deliver are the waste.
func (b *Batch) CountResults(heights int) { b.resultsAsked += int64(heights) }

// Send makes a request of the batch's node, as fleet.Endpoint.Send does. It repeats one that is
// refused as pruned until the node is believed, so read may run more than once.
func (b *Batch) Send(ctx context.Context, req fleet.Request, read func(*fleet.Reply) error) error {
	req.Explain = explainForBlocks
	for refusals := 0; ; refusals++ {
		err := b.sendOnce(ctx, req, read)
		again := hintOf(err).kind == perhapsPruned && refusals < refusalsToBelieve
		if lowest := LowestHeight(err); lowest > 0 {
			again = b.node.noteRefusal(b.Heights.From, lowest)
		}
		if again {
			continue
		}
		if refusals > 0 {
			b.node.endDoubt(err == nil)
		}
		return err
	}
}

func (b *Batch) sendOnce(ctx context.Context, req fleet.Request, read func(*fleet.Reply) error) error {
	b.Arena.Drop() // of an event that an earlier reply broke off in
	sent := time.Now()
	return b.From.Send(ctx, req, func(reply *fleet.Reply) error {
		began := time.Now()
		b.slowest = max(b.slowest, began.Sub(sent))
		body := &timedReader{source: reply.Body, turn: b.turn}
		reply.Body = body
		err := read(reply)
		b.Decoding += time.Since(began) - body.waited
		return err
	})
}

// Work is Send for a Local kind: it runs read as one request in the endpoint's statistics.
// read returns how many bytes it took from the disk. First Work waits for a place in room, whose
// capacity bounds the reads at once; the wait is no part of the request's time.
func (b *Batch) Work(ctx context.Context, room chan struct{}, read func(context.Context) (int64, error)) error {
	if b.turn != nil {
		b.turn()
	}
	if b.aside {
		return b.From.Call(ctx, read) // those in the room may be waiting for the held batch's pass
	}
	select {
	case room <- struct{}{}:
		defer func() { <-room }()
		return b.From.Call(ctx, read)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// timedReader is a reply's body. It waits for its turn, and times its waits.
type timedReader struct {
	source io.Reader
	turn   func()
	waited time.Duration
}

func (r *timedReader) Read(p []byte) (int, error) {
	began := time.Now()
	if r.turn != nil {
		r.turn()
	}
	n, err := r.source.Read(p)
	r.waited += time.Since(began)
	return n, err
}
