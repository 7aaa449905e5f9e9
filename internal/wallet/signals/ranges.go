package signals

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Range is a run of blocks that has been read with one quality.
type Range struct {
	span.Range
	Quality wallet.Quality
}

// Ranges lists what has been read of a wallet, in order.
func (r Reader) Ranges(ctx context.Context, key Key) ([]Range, error) {
	rows, _ := r.db.Query(ctx, `SELECT from_block, to_block, quality FROM signals.wallet_ranges
		WHERE wallet = $1 AND chain = $2 ORDER BY from_block`, key.Wallet, key.Chain)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Range])
}

// recordRange raises the reading's blocks to its quality, and returns the blocks that are better.
func (e *Edit) recordRange(ctx context.Context, reading Reading) (better span.Set, err error) {
	old, err := Reader{e.Tx}.Ranges(ctx, e.Key)
	if err != nil {
		return nil, err
	}
	sets := map[wallet.Quality]span.Set{}
	for _, r := range old {
		sets[r.Quality] = sets[r.Quality].Add(r.Range)
		if r.Quality > reading.Quality {
			better = better.Add(r.Range)
		}
	}
	taken := span.NewSet(reading.Blocks).Subtract(better)
	for quality, set := range sets {
		sets[quality] = set.Subtract(taken)
	}
	sets[reading.Quality] = sets[reading.Quality].Union(taken)

	var froms, tos []int64
	var qualities []int16
	for quality, set := range sets {
		for _, r := range set {
			froms, tos, qualities = append(froms, r.From), append(tos, r.To), append(qualities, int16(quality))
		}
	}
	_, err = e.Tx.Exec(ctx, `
		WITH gone AS (DELETE FROM signals.wallet_ranges WHERE wallet = $1 AND chain = $2 AND from_block <> ALL($3))
		INSERT INTO signals.wallet_ranges AS r SELECT $1, $2, * FROM unnest($3::bigint[], $4::bigint[], $5::smallint[])
		ON CONFLICT (wallet, chain, from_block) DO UPDATE SET to_block = excluded.to_block, quality = excluded.quality
		WHERE (r.to_block, r.quality) <> (excluded.to_block, excluded.quality)`,
		e.Key.Wallet, e.Key.Chain, froms, tos, qualities)
	return better, err
}
