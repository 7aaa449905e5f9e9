package stored

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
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
