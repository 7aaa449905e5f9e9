package truth

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// Outer joins, so that a row with a dangling id shows as wrong instead of vanishing.
const storedPayments = `
SELECT r.block_height, r.tx_hash, r.event_idx, r.record_idx, r.timestamp, coalesce(p.addr, '?'), coalesce(c.name, '?'),
       r.cu, r.relay_number, r.qos_avail, r.qos_latency, r.qos_sync, r.ex_qos_avail, r.ex_qos_latency, r.ex_qos_sync
FROM relay_payments r
LEFT JOIN providers p ON p.id = r.provider_id
LEFT JOIN chains c ON c.id = r.chain_id
ORDER BY r.block_height, r.event_idx, r.record_idx`

// payments walks the table and the chain side by side, a height at a time.
func (c *checker) payments(ctx context.Context, tx pgx.Tx) error {
	var (
		row    sim.Payment
		hash   []byte
		at     time.Time
		scores [6]pgtype.Float4
		stored []sim.Payment
		next   = c.want.From // the lowest height not yet compared
	)
	compareBelow := func(limit int64) {
		for ; next < limit; next++ {
			c.compare(next, stored)
			stored = stored[:0]
		}
	}
	rows, _ := tx.Query(ctx, storedPayments)
	_, err := pgx.ForEachRow(rows, []any{
		&row.Height, &hash, &row.EventIdx, &row.RecordIdx, &at, &row.Provider, &row.Spec, &row.CU, &row.RelayNumber,
		&scores[0], &scores[1], &scores[2], &scores[3], &scores[4], &scores[5],
	}, func() error {
		c.summary.Rows++
		if row.Height < c.want.From || row.Height > c.want.To || len(hash) != len(row.TxHash) {
			c.found.add("extra row at height %d, tx %X", row.Height, hash)
			return nil
		}
		compareBelow(row.Height)
		row.TxHash, row.UnixMicro = [32]byte(hash), at.UnixMicro()
		for i := range 3 {
			row.QoS[i] = sim.Score{Value: scores[i].Float32, Valid: scores[i].Valid}
			row.Excellence[i] = sim.Score{Value: scores[3+i].Float32, Valid: scores[3+i].Valid}
		}
		stored = append(stored, row)
		return nil
	})
	compareBelow(c.want.To + 1)
	return err
}

// compare checks one height. An uncovered one must have no rows.
func (c *checker) compare(height int64, stored []sim.Payment) {
	var due []sim.Payment
	if c.covered[height-c.want.From] {
		due = slices.Clone(c.source.Payments(height))
	}
	if c.want.REST {
		for _, rows := range [][]sim.Payment{stored, due} {
			for i := range rows {
				rows[i].EventIdx = 0
			}
		}
	}
	if slices.Equal(stored, due) {
		return
	}
	for _, row := range stored {
		if i := slices.Index(due, row); i >= 0 {
			due = slices.Delete(due, i, i+1)
		} else {
			c.note("extra", row)
		}
	}
	for _, row := range due {
		c.note("missing", row)
	}
}

func (c *checker) note(kind string, p sim.Payment) {
	c.found.add("%s row at height %d: tx %X event %d record %d at %s, %s %s, cu %d relay %d qos %v %v", kind, p.Height,
		p.TxHash[:4], p.EventIdx, p.RecordIdx, p.Time().Format(time.RFC3339Nano), p.Provider, p.Spec, p.CU, p.RelayNumber, p.QoS, p.Excellence)
}
