package retention

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// countCap is the most rows of a table that Preview counts.
const countCap = 10_000_000

// Removal is the rows of one table that are too old.
type Removal struct {
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
	// Capped says that counting stopped early, so Rows is a lower bound.
	Capped  bool       `json:"capped"`
	Heights span.Range `json:"heights"`
	From    time.Time  `json:"from"`
	To      time.Time  `json:"to"`
}

func (r Removal) String() string {
	rows := monitor.Counted(r.Rows, "row")
	if r.Capped {
		rows = "over " + rows
	}
	return fmt.Sprintf("%s of %s (heights %v, %s to %s)", rows, r.Table, r.Heights, r.From.Format(time.DateOnly), r.To.Format(time.DateOnly))
}

// Preview returns a removal for each of the tables that has rows before a time. It only reads.
func Preview(ctx context.Context, db *pg.DB, tables []readable.Spec, before time.Time) (removals []Removal, err error) {
	err = db.Transact(ctx, pg.ReadOnly, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL statement_timeout = 0"); err != nil {
			return err
		}
		for _, table := range tables {
			last, _, err := table.Around(ctx, tx, before)
			if err != nil {
				return err
			}
			if last.Height == 0 {
				continue
			}
			r := Removal{Table: table.Name, Heights: span.At(last.Height), To: last.Time.UTC()}
			err = tx.QueryRow(ctx, fmt.Sprintf(`SELECT block_height, timestamp, (SELECT count(*) FROM (SELECT FROM %[1]s WHERE block_height <= %d LIMIT %d) AS old)
				FROM %[1]s ORDER BY 1 LIMIT 1`, table.Ident(), last.Height, countCap+1)).Scan(&r.Heights.From, &r.From, &r.Rows)
			if err != nil {
				return err
			}
			r.From = r.From.UTC()
			r.Capped = r.Rows > countCap
			r.Rows = min(r.Rows, countCap)
			removals = append(removals, r)
		}
		return nil
	})
	return removals, err
}
