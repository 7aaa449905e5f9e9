package jobs

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/basalt-indexer/basalt/internal/pg"
)

const ownTables = `
	CREATE TABLE job_schedules (name text PRIMARY KEY, fired_at timestamptz NOT NULL);
	COMMENT ON TABLE job_schedules IS '@omit';
	CREATE INDEX river_job_dead ON river_job (kind, args) WHERE ` + isDead

// Migrate creates or upgrades the job tables. It may be called many times, and by processes that
// start together.
func (c *Client) Migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(c.db.Pool), &rivermigrate.Config{Logger: quiet(c.log)})
	if err != nil {
		return fmt.Errorf("migrate the job tables: %w", err)
	}
	// River's steps cannot share a transaction, and a pool of one has no connection to spare for a
	// session lock, so each step takes the lock again.
	for done := false; !done; {
		err := c.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) (err error) {
			done, err = migrateStep(ctx, migrator, tx)
			return err
		})
		if err != nil {
			return fmt.Errorf("migrate the job tables: %w", err)
		}
	}
	return nil
}

func migrateStep(ctx context.Context, migrator *rivermigrate.Migrator[pgx.Tx], tx pgx.Tx) (done bool, err error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('basalt jobs'), hashtext(current_schema()))`); err != nil {
		return false, err
	}
	//nolint:staticcheck // Deprecated because several steps cannot share a transaction; this is one step.
	result, err := migrator.MigrateTx(ctx, tx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{MaxSteps: 1})
	if err != nil || len(result.Versions) > 0 {
		return false, err
	}
	present, err := pg.HasTable(ctx, tx, "job_schedules")
	if err == nil && !present {
		_, err = tx.Exec(ctx, ownTables)
	}
	return true, err
}
