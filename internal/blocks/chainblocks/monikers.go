package chainblocks

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// SaveMonikers brings chain_validators up to date. A validator that is no longer listed stays.
func SaveMonikers(ctx context.Context, db *pg.DB, validators []cosmos.Validator) error {
	var (
		addresses           [][]byte
		operators, monikers []string
	)
	for _, v := range validators {
		operator, _ := text.Storable(v.Operator)
		moniker, _ := text.Storable(v.Moniker)
		addresses = append(addresses, v.Address[:])
		operators = append(operators, operator)
		monikers = append(monikers, moniker)
	}
	// In order, so that processes cannot deadlock.
	_, err := db.Pool.Exec(ctx, `INSERT INTO chain_validators AS old
		SELECT DISTINCT ON (address) * FROM unnest($1::bytea[], $2::text[], $3::text[]) AS listed (address, operator, moniker) ORDER BY address
		ON CONFLICT (address) DO UPDATE SET operator = excluded.operator, moniker = excluded.moniker
		WHERE (old.operator, old.moniker) <> (excluded.operator, excluded.moniker)`, addresses, operators, monikers)
	return err
}
