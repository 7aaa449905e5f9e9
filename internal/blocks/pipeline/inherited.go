package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const inheritedSamples = 5

// checkInherited compares a few stored transaction hashes with the chain's, since a database
// that another program wrote does not name its chain. named says that the config names one.
func (s Index) checkInherited(ctx context.Context, named bool) error {
	held := horizon{}.survey(s.Source.Nodes(), s.Handlers)
	for i, h := range s.Handlers {
		if !h.Table().Has("tx_hash") {
			continue
		}
		var stored span.Range
		err := s.DB.Pool.QueryRow(ctx, "SELECT coalesce(min(block_height), 1), coalesce(max(block_height), 0) FROM "+h.Table().Ident()).
			Scan(&stored.From, &stored.To)
		if err != nil {
			return err
		}
		if stored.Empty() {
			continue
		}
		same, other, err := s.compareHashes(ctx, h.Table(), held.reach[i].Within(stored))
		switch id := s.Source.ChainID(); {
		case err != nil:
			return err
		case len(same) > len(other):
			s.Log.Info("the stored rows are of this chain", "chain", id, "compared", same)
		case len(other) > 0:
			return hopeless.Errorf("%w: the transactions stored at heights %v are not in those blocks of %q. "+
				"Use nodes of the database's chain", coverage.ErrOtherChain, other, id)
		case named && stored.From <= held.tip:
			s.Log.Warn("no node holds a stored height, so the database's chain is taken from network.chain_id", "chain", id)
		default:
			return hopeless.Errorf("cannot tell whether the database holds %q: no node holds any of its heights, %v. "+
				"Add an archive node or, if the nodes are past those heights, set network.chain_id", id, stored)
		}
	}
	return nil
}

// compareHashes returns the sampled heights whose stored hash is in the block, and those whose is not.
func (s Index) compareHashes(ctx context.Context, table events.Table, within span.Set) (same, other []int64, err error) {
	var unfetched error
	for _, r := range within {
		for i := range int64(inheritedSamples) {
			var (
				height int64
				hash   []byte
			)
			err := s.DB.Pool.QueryRow(ctx, "SELECT block_height, tx_hash FROM "+table.Ident()+
				` WHERE block_height BETWEEN $1 AND $2 AND tx_hash < '\xffffffffffffffff' ORDER BY block_height DESC LIMIT 1`,
				r.From, r.To-i*(r.Len()/inheritedSamples)).Scan(&height, &hash)
			if errors.Is(err, pgx.ErrNoRows) || slices.Contains(same, height) || slices.Contains(other, height) {
				continue
			} else if err != nil {
				return nil, nil, err
			}
			found, err := s.blockHasTx(ctx, height, cosmos.HashFrom(hash))
			switch {
			case err != nil:
				unfetched = fmt.Errorf("fetch block %d to compare it with the stored rows: %w", height, err)
			case found:
				same = append(same, height)
			default:
				other = append(other, height)
			}
		}
	}
	if len(same)+len(other) == 0 {
		return nil, nil, unfetched
	}
	return same, other, nil
}

func (s Index) blockHasTx(ctx context.Context, height int64, hash cosmos.Hash) (bool, error) {
	batch, err := s.Source.Fetch(fleet.Quiet(ctx), source.Request{Heights: span.At(height), Filter: cosmos.Filter{TxHashes: true}})
	if err != nil {
		return false, err
	}
	defer batch.Release()
	return slices.ContainsFunc(batch.Blocks[0].Txs, func(tx cosmos.Tx) bool { return tx.Hash == hash }), nil
}
