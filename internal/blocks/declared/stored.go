package declared

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// StoredSpecs says how to read each table that was ever declared in the schema. It needs no config.
func StoredSpecs(ctx context.Context, q pg.Querier) ([]readable.Spec, error) {
	var exists bool
	err := q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relname = 'indexer_declarations' AND nspname = current_schema())`).Scan(&exists)
	if err != nil || !exists {
		return nil, err
	}
	rows, _ := q.Query(ctx, "SELECT name, declaration FROM indexer_declarations ORDER BY name")
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (readable.Spec, error) {
		var name string
		var stored shape
		err := row.Scan(&name, &stored)
		spec := events.Table{Name: name}.Spec(name)
		for _, column := range slices.Sorted(maps.Keys(stored.Columns)) {
			dict := stored.Columns[column].Dictionary
			if dict != "" {
				spec.Names = append(spec.Names, readable.Name{Column: column, Dictionary: dict, Text: config.Dictionaries[dict]})
			}
		}
		return spec, err
	})
}
