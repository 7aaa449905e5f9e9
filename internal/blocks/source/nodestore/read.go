package nodestore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromproto"
	"github.com/basalt-indexer/basalt/internal/blocks/source/nodestore/kv"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// longestRead ends a batch on a slow disk, well before indexer.request_timeout would discard it.
const longestRead = 2 * time.Second

// reading is the filling of one batch.
type reading struct {
	batch *source.Batch
	store *store
	bytes int64 // of the results and the blocks read
	key   [48]byte
	part  []byte
}

// from reads a height at a time, and looks up only what the batch needs of each.
func (r *reading) from(ctx context.Context, s *store) error {
	r.store = s
	began := time.Now()
	defer func() { r.batch.Decoding += time.Since(began) }()
	for height := r.batch.Heights.From; height <= r.batch.Heights.To; height++ {
		if err := r.height(ctx, height); err != nil {
			return err
		}
		if r.batch.Full() || time.Since(began) > longestRead {
			r.batch.EndAt(height)
		}
	}
	return nil
}

func (r *reading) height(ctx context.Context, height int64) error {
	held := r.store.status
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case height < held.Earliest:
		return fleet.Faultf(fleet.Pruned, "the store begins at height %d", held.Earliest)
	case height > held.Latest:
		return fleet.Faultf(fleet.Behind, "the store ends at height %d", held.Latest)
	}
	meta, err := r.store.meta(ctx, r.batch, r.key[:0], height)
	if err == nil {
		err = r.batch.SetHeader(meta.Header)
	}
	if err != nil {
		return explain(err, "header", height)
	}
	if r.batch.Needs(source.ResultsPart, height) {
		err := r.results(ctx, meta)
		if errors.Is(err, kv.ErrNotFound) {
			return fleet.Faultf(fleet.NoResults, "the store has block %d but not its results", height)
		}
		if err != nil {
			return explain(err, "results", height)
		}
	}
	if r.batch.Needs(source.HashesPart, height) {
		return explain(r.hashes(ctx, meta), "block", height)
	}
	return nil
}

func (r *reading) results(ctx context.Context, meta fromproto.Meta) error {
	states := r.store.states
	r.batch.CountResults(1)
	return states.Get(states.resultsKey(r.key[:0], meta.Height), func(value []byte) error {
		r.bytes += int64(len(value))
		defer r.batch.Refund(len(value))
		if err := r.batch.Charge(ctx, len(value)); err != nil {
			return err
		}
		results := &cosmos.Results{Height: meta.Height}
		err := fromproto.Decode(ctx, r.batch, protoscan.Of(value), func(d *fromproto.Decoder) {
			d.StoredResults(results, fromproto.FormOf(value, meta.TxCount), r.store.state.Writer)
		})
		if err != nil {
			return err
		}
		return r.batch.SetResults(results)
	})
}

// hashes reads a block from its parts, for the hashes of its transactions.
func (r *reading) hashes(ctx context.Context, meta fromproto.Meta) error {
	parts := &partReader{reading: r, ctx: ctx, meta: meta}
	block := protoscan.New(parts, int64(meta.Size))
	defer block.Release()
	var header cosmos.Header
	err := fromproto.Decode(ctx, r.batch, block, func(d *fromproto.Decoder) { d.Block(&header) })
	r.batch.Refund(len(header.Txs) * source.TxBytes) // the batch has its own list
	switch {
	case err != nil:
		return err
	case len(parts.unread) > 0 || parts.next < meta.Parts:
		return fmt.Errorf("its parts are longer than its %d bytes", meta.Size)
	case header.Height != meta.Height || header.DataHash != meta.DataHash:
		return errors.New("its parts are those of another block")
	}
	header.Hash = meta.Hash
	return r.batch.SetHeader(header)
}

// partReader joins the parts of a block, and holds one at a time.
type partReader struct {
	*reading
	ctx    context.Context
	meta   fromproto.Meta
	next   int64
	unread []byte
}

func (p *partReader) Read(into []byte) (int, error) {
	for len(p.unread) == 0 {
		if p.next >= p.meta.Parts {
			return 0, io.ErrUnexpectedEOF
		}
		blocks := p.store.blocks
		var index int64
		err := blocks.decode(p.ctx, p.batch, blocks.partKey(p.key[:0], p.meta.Height, p.next), func(d *fromproto.Decoder) {
			index, p.part = d.Part(p.part[:0])
		})
		if err != nil {
			return 0, fmt.Errorf("part %d: %w", p.next, err)
		}
		if index != p.next {
			return 0, fmt.Errorf("part %d is in the place of part %d", index, p.next)
		}
		p.next++
		p.unread = p.part
		p.bytes += int64(len(p.part))
	}
	count := copy(into, p.unread)
	p.unread = p.unread[count:]
	return count, nil
}

// explain returns the fault that an error in reading some piece of a height stands for.
func explain(err error, piece string, height int64) error {
	class := fleet.ClassOf(err)
	var system *fs.PathError
	switch {
	case err == nil || errors.Is(err, source.ErrFull) || class != "" && class != fleet.BadReply:
		return err
	case errors.As(err, &system):
		// Too many open files, say. A probe tells whether other heights fail too.
		return fleet.Faultf(fleet.ServerError, "cannot read height %d: %v", height, system)
	default:
		return fleet.Faultf(fleet.Damaged, "the store is damaged in the %s of height %d: %v", piece, height, err)
	}
}
