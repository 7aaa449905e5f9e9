package declared

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// KeepIndexes gives the declared tables among handlers the indexes that they declare, and drops
// those that it made for a column that no longer asks for one. It takes as long as a table is
// large, but holds up no write and takes no connection from the pool.
func KeepIndexes(ctx context.Context, db *pg.DB, log *slog.Logger, handlers []events.Handler) error {
	for _, h := range handlers {
		own, ok := h.(*Handler)
		if !ok {
			continue
		}
		statements, err := own.indexWork(ctx, db.Pool, db.Schema)
		if err == nil && len(statements) > 0 {
			log.Info("changing the indexes of a declared table; its rows are written meanwhile", "table", h.Name())
			err = own.changeIndexes(ctx, db)
		}
		if err != nil {
			return fmt.Errorf("index the columns of %s: %w", h.Name(), err)
		}
	}
	return nil
}

func (h *Handler) changeIndexes(ctx context.Context, db *pg.DB) error {
	conn, err := pgx.ConnectConfig(ctx, db.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "SET statement_timeout = 0; SET lock_timeout = 0"); err != nil {
		return err
	}
	if err := db.AwaitTurn(ctx, conn, "declared indexes"); err != nil {
		return err
	}
	statements, err := h.indexWork(ctx, conn, db.Schema)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return err
}

// ownIndex is one that KeepIndexes made. A build that was cut short leaves it invalid.
type ownIndex struct {
	Name, Column string
	Valid        bool
}

// indexWork returns the statements that bring the table's indexes in line with the declaration.
func (h *Handler) indexWork(ctx context.Context, q pg.Querier, schema string) (statements []string, err error) {
	table := pgx.Identifier{schema, h.Name()}.Sanitize()
	var oid uint32
	if err := q.QueryRow(ctx, "SELECT $1::text::regclass::oid", table).Scan(&oid); err != nil {
		return nil, err
	}
	rows, _ := q.Query(ctx, `SELECT relname::text, attname::text, indisvalid
		FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
		WHERE indrelid = $1 AND relname ~ '^basalt_\d+_'`, oid)
	made, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ownIndex])
	if err != nil {
		return nil, err
	}
	for _, index := range made {
		wanted := slices.ContainsFunc(h.event.Columns, func(c config.EventColumn) bool { return c.Index && c.SQLName() == index.Column })
		if !wanted || !index.Valid {
			statements = append(statements, "DROP INDEX CONCURRENTLY "+pgx.Identifier{schema, index.Name}.Sanitize())
		}
	}
	for _, c := range h.event.Columns {
		if c.Index && !slices.ContainsFunc(made, func(index ownIndex) bool { return index.Valid && index.Column == c.SQLName() }) {
			statements = append(statements, createIndex(table, oid, c))
		}
	}
	return statements, nil
}

func createIndex(table string, oid uint32, c config.EventColumn) string {
	column := pgx.Identifier{c.SQLName()}.Sanitize()
	method := "(" + column + ", block_height)"
	if c.Type == "text" { // a B-tree would refuse a value of a few kilobytes, and with it the block
		method = "USING spgist (" + column + ")"
	}
	name := fmt.Sprintf("basalt_%d_%s", oid, c.SQLName())
	return fmt.Sprintf("CREATE INDEX CONCURRENTLY %s ON %s %s", pgx.Identifier{name}.Sanitize(), table, method)
}
