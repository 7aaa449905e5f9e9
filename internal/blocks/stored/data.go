package stored

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

const (
	tablesFresh = 5 * time.Second
	// countBelow is the size under which a table's rows are counted, not estimated.
	countBelow = 2 << 20
)

// readTables lists the tables of the indexer's schema and of the wallets', largest first.
func (r *Reader) readTables(ctx context.Context) ([]monitor.Table, error) {
	type relation struct {
		Schema, Name string
		Rows, Bytes  int64
		Countable    bool
	}
	rows, _ := r.db.Pool.Query(ctx, `
		SELECT nspname::text, relname::text, greatest(reltuples::bigint, pg_stat_get_live_tuples(c.oid)),
		       coalesce(pg_total_relation_size(c.oid), 0) AS bytes,
		       coalesce(pg_relation_size(c.oid) < $2 AND relispopulated AND has_table_privilege(c.oid, 'SELECT'), false)
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE nspname IN ($1, 'signals') AND has_schema_privilege(n.oid, 'USAGE')
		  AND relkind IN ('r', 'm') AND relname NOT LIKE 'basalt\_%\_versions'
		ORDER BY bytes DESC, 1, 2`, r.db.Schema, countBelow)
	relations, err := pgx.CollectRows(rows, pgx.RowToStructByPos[relation])
	if err != nil {
		return nil, err
	}
	tables := make([]monitor.Table, len(relations))
	for i, rel := range relations {
		tables[i] = monitor.Table{Name: rel.Schema + "." + rel.Name, Rows: rel.Rows, Estimated: !rel.Countable, Bytes: rel.Bytes}
		if !rel.Countable {
			continue
		}
		// One statement at a time, so that no lock is held while another is awaited: that could deadlock a migration.
		if err := r.db.Pool.QueryRow(ctx, "SELECT count(*) FROM "+pgx.Identifier{rel.Schema, rel.Name}.Sanitize()).Scan(&tables[i].Rows); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// Figures is a handler that has figures of its own for the Data tab.
type Figures interface {
	AddFigures(ctx context.Context, db *pg.DB, into *monitor.Data) error
}

// Data is a live.DataSource: the tables, the handlers' figures and the anomalies.
func (r *Reader) Data(ctx context.Context, into *monitor.Data) (err error) {
	into.Tables, err = r.readTables(ctx)
	if err != nil || len(r.handlers) == 0 {
		return err
	}
	for _, h := range r.handlers {
		if own, ok := h.(Figures); ok {
			if err := own.AddFigures(ctx, r.db, into); err != nil {
				return err
			}
		}
	}
	rows, _ := r.db.Pool.Query(ctx, `
		SELECT handler, block_height, left(field, 200), reason, left(value, 200)
		FROM indexer_anomalies ORDER BY block_height DESC, event_idx DESC, record_idx DESC LIMIT 100`)
	into.Anomalies, err = pgx.CollectRows(rows, pgx.RowToStructByPos[monitor.Anomaly])
	if err != nil {
		return err
	}
	return r.db.Pool.QueryRow(ctx, `SELECT count(*) FROM indexer_anomalies`).Scan(&into.AnomalyCount)
}
