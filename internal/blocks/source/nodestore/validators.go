package nodestore

import (
	"context"
	"errors"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromproto"
	"github.com/basalt-indexer/basalt/internal/blocks/source/nodestore/kv"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// checkpointEvery is how often a node stores its validator set although that has not changed.
const checkpointEvery = 100_000

// ValidatorSet implements source.SetReader.
func (r *reader) ValidatorSet(ctx context.Context, batch *source.Batch, height int64, _ int) (set []cosmos.Address, err error) {
	err = r.use(func(s *store) error {
		var changedAt int64
		read := func(d *fromproto.Decoder) { set, changedAt = d.ValidatorsInfo() }
		err := s.states.decode(ctx, batch, s.states.validatorsKey(nil, height), read)
		if err == nil && set == nil {
			stored := max(changedAt, height-height%checkpointEvery)
			err = s.states.decode(ctx, batch, s.states.validatorsKey(nil, stored), read)
		}
		if errors.Is(err, kv.ErrNotFound) {
			return fleet.Faultf(fleet.Pruned, "the store lacks the validators of height %d", height)
		}
		return explain(err, "validators", height)
	})
	return set, err
}
