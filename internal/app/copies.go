package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// copyStatements writes, for each temporary table with a namesake in schema $1, the SQL that copies
// the columns that both have. New ids then start far above the copied ones.
const copyStatements = `
	SELECT format('INSERT INTO pg_temp.%1$I (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$I.%1$I ON CONFLICT DO NOTHING',
		relname, string_agg(quote_ident(attname), ', '), $1::text)
	FROM pg_class JOIN pg_attribute copied ON attrelid = oid AND attnum > 0 AND attgenerated = ''
	WHERE relnamespace = pg_my_temp_schema() AND relkind = 'r' AND relname NOT LIKE 'basalt\_%\_versions'
		AND attname IN (SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(format('%I.%I', $1::text, relname)))
	GROUP BY relname
	UNION ALL
	SELECT format('SELECT setval(%s, 2000000000)', oid) FROM pg_class WHERE relnamespace = pg_my_temp_schema() AND relkind = 'S'`

// useCopies runs migrate in the temporary schema, and fills the tables that it makes from the real
// ones, which they hide from then on. They belong to one session, so the pool becomes that session.
func (db *Database) useCopies(ctx context.Context, migrate func(context.Context, *pg.DB) error) error {
	var connected atomic.Bool
	cfg := db.Pool.Config()
	cfg.MaxConns = 1
	cfg.MaxConnLifetime, cfg.MaxConnIdleTime = 1000*time.Hour, 1000*time.Hour
	cfg.BeforeConnect = func(context.Context, *pgx.ConnConfig) error {
		again := connected.Swap(true)
		if again { // a new session would reach the real tables
			return errors.New("the connection to PostgreSQL was lost; run the command again")
		}
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return err
	}
	db.Pool.Close()
	db.Pool = pool
	if _, err := pool.Exec(ctx, "SET search_path = pg_temp"); err != nil {
		return err
	}
	if err := migrate(ctx, db.DB); err != nil {
		return fmt.Errorf("make temporary copies of the indexer's tables, which needs the TEMP right on the database: %w", err)
	}
	rows, _ := pool.Query(ctx, copyStatements, db.Schema)
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	statements = append(statements, "SET search_path = "+pgx.Identifier{db.Schema}.Sanitize()+", public")
	_, err = pool.Exec(ctx, strings.Join(statements, "; "))
	return err
}
