package nodestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromproto"
	"github.com/basalt-indexer/basalt/internal/blocks/source/nodestore/kv"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// store is a node's two databases, open.
type store struct {
	folder         string
	blocks, states database
	state          fromproto.State
	status         source.Status
}

type database struct {
	*kv.DB
	layout
}

// openStore opens the store at a path, and checks that it is whole. Its errors name the way out.
func openStore(ctx context.Context, scratch *source.Batch, path string) (_ *store, err error) {
	s := &store{}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	s.folder, err = locate(path)
	if err != nil {
		return nil, err
	}
	if err := s.blocks.open(ctx, filepath.Join(s.folder, blocksName)); err != nil {
		return nil, err
	}
	if err := s.states.open(ctx, filepath.Join(s.folder, stateName)); err != nil {
		return nil, err
	}
	return s, s.survey(ctx, scratch)
}

func (db *database) open(ctx context.Context, folder string) (err error) {
	db.DB, err = kv.Open(ctx, folder)
	if err != nil {
		return cannotOpen(folder, err)
	}
	db.layout = textKeys
	err = db.Get(layoutKey, func(name []byte) error {
		db.layout = cmp.Or(layout(name), textKeys)
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, kv.ErrNotFound):
		return cannotOpen(folder, err)
	case db.layout != textKeys && db.layout != orderedKeys:
		return refusef("%s has the key layout %.20q, and Basalt knows v1 and v2; %s", folder, db.layout, useRPC)
	}
	return nil
}

// decode runs read on the message under a key.
func (db *database) decode(ctx context.Context, batch *source.Batch, key []byte, read func(*fromproto.Decoder)) error {
	return db.Get(key, func(value []byte) error { return fromproto.Decode(ctx, batch, protoscan.Of(value), read) })
}

func (s *store) close() {
	for _, db := range []database{s.blocks, s.states} {
		if db.DB != nil {
			db.Close()
		}
	}
}

func (s *store) changed() bool { return s.blocks.Changed() || s.states.Changed() }

// survey finds the store's chain, and the heights that have both a block and results.
func (s *store) survey(ctx context.Context, scratch *source.Batch) error {
	var saved span.Range
	err := s.blocks.decode(ctx, scratch, blockRangeKey, func(d *fromproto.Decoder) { saved = d.BlockRange() })
	if errors.Is(err, kv.ErrNotFound) || err == nil && saved.Empty() {
		return refusef("%s holds no blocks, as after a reset or a state sync; use a snapshot that has them, and unpack it whole", s.folder)
	}
	if err != nil {
		return cannotOpen(filepath.Join(s.folder, blocksName), fmt.Errorf("its range of heights is unreadable, or older than Tendermint 0.34 (%w)", err))
	}
	err = s.states.decode(ctx, scratch, stateKey, func(d *fromproto.Decoder) { s.state = d.State() })
	if err != nil {
		return cannotOpen(filepath.Join(s.folder, stateName), fmt.Errorf("the chain's state is missing or unreadable (%w)", err))
	}
	// A node saves a block and then executes it, so it may have stopped in between.
	executed := span.Range{From: saved.From, To: s.state.Height}
	if err := s.checkPair(ctx, scratch, saved); err != nil {
		return err
	}
	if executed.Empty() {
		return refusef("%s has one block, which the node has not executed; let it run for longer", s.folder)
	}
	held := heightsWithResults(executed, s.hasResults)
	if held.Empty() {
		return refusef("%s has blocks but not their results, which hold the events; use the store of a node with discard_abci_responses = false", s.folder)
	}
	// A damaged block has no time here, and is reported when it is read.
	earliest, _ := s.meta(ctx, scratch, nil, held.From)
	latest, _ := s.meta(ctx, scratch, nil, held.To)
	s.status = source.Status{
		ChainID:      s.state.ChainID,
		Version:      source.Version(s.state.Writer.String()),
		Earliest:     held.From,
		EarliestTime: earliest.Time,
		Latest:       held.To,
		LatestTime:   latest.Time,
	}
	return ctx.Err()
}

// checkPair makes sure that the two databases are of one node at one moment.
func (s *store) checkPair(ctx context.Context, scratch *source.Batch, saved span.Range) error {
	newest, err := s.meta(ctx, scratch, nil, saved.To)
	executedID := newest.Hash
	if saved.To > s.state.Height {
		executedID = newest.Parent
	}
	var reason string
	switch {
	case err == nil && newest.ChainID != s.state.ChainID:
		reason = fmt.Sprintf("one is of chain %.60q and the other of %.60q", newest.ChainID, s.state.ChainID)
	case saved.To != s.state.Height && saved.To != s.state.NextHeight():
		reason = fmt.Sprintf("one ends at height %d and the other at %d", saved.To, s.state.Height)
	case err == nil && executedID != s.state.BlockID:
		reason = fmt.Sprintf("they have different blocks at height %d", s.state.Height)
	default:
		return nil
	}
	return refusef("%s and %s in %s do not belong together: %s; copy both while the node is stopped, or %s", blocksName, stateName, s.folder, reason, unpackAgain)
}

// meta reads a block's header, with what the store notes about the block. key is a buffer, or nil.
func (s *store) meta(ctx context.Context, batch *source.Batch, key []byte, height int64) (meta fromproto.Meta, err error) {
	err = s.blocks.decode(ctx, batch, s.blocks.metaKey(key, height), func(d *fromproto.Decoder) { meta = d.Meta() })
	if err == nil && meta.Height != height {
		err = fmt.Errorf("it is that of height %d", meta.Height)
	}
	if err != nil {
		return fromproto.Meta{}, err
	}
	return meta, nil
}

// hasResults counts unreadable results as held, so that their height is reported when it is read.
func (s *store) hasResults(height int64) bool {
	err := s.states.Get(s.states.resultsKey(nil, height), func([]byte) error { return nil })
	return !errors.Is(err, kv.ErrNotFound)
}
