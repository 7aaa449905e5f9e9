// Package supply snapshots the total supply of LAVA.
package supply

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"math/big"
	"net/url"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// Name is the snapshotter's name in the config.
const Name = "supply"

//go:embed migrations
var migrations embed.FS

// New returns a snapshotter that asks node.
func New(db *pg.DB, node *lcd.Client) snapshot.Snapshotter {
	return snapshot.Snapshotter{
		Name:    Name,
		Source:  node.URL(),
		Migrate: func(ctx context.Context) error { return db.Migrate(ctx, Name, migrations) },
		Take:    func(ctx context.Context, slot snapshot.Slot) (snapshot.Save, error) { return take(ctx, node, slot) },
		StoredSQL: `
		SELECT to_char(snapshot_date, 'YYYY-MM-DD'), block_height, status = 'ok', status = 'ok',
		       coalesce(error, nullif(status, 'ok'), '')
		FROM supply_snapshots`,
	}
}

func take(ctx context.Context, node *lcd.Client, slot snapshot.Slot) (snapshot.Save, error) {
	block, err := node.Nearest(ctx, slot.At)
	if err != nil {
		return nil, err
	}
	var total *big.Int
	q := lcd.Query{Path: "/cosmos/bank/v1beta1/supply", Params: url.Values{"pagination.limit": {"10000"}}, Height: block.Height}
	failure := node.Get(ctx, q, func(body []byte) (err error) {
		total, err = parse(body)
		return err
	})
	var amount, status, reason string
	if failure == nil {
		status = "ok"
		amount = total.String()
	} else {
		status = "failed"
		reason = snapshot.Reason(failure)
	}
	return func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO supply_snapshots AS s (snapshot_date, block_height, block_time, total_supply, status, error)
			VALUES ($1, $2, $3, nullif($4, '')::numeric, $5, nullif($6, ''))
			ON CONFLICT (snapshot_date) DO UPDATE
			SET block_height = $2, block_time = $3, snapshot_at = now(), total_supply = excluded.total_supply, status = $5, error = excluded.error
			WHERE s.status <> 'ok'`, slot.Date(), block.Height, block.Time, amount, status, reason)
		return err
	}, failure
}

func parse(body []byte) (*big.Int, error) {
	var reply struct {
		Supply []lcd.Coin `json:"supply"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	for _, coin := range reply.Supply {
		if coin.Denom == "ulava" {
			return coin.Units()
		}
	}
	return nil, errors.New("it lists no supply of ulava")
}
