package pg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// ErrNewer means that a later Basalt has migrated the database.
var ErrNewer = errors.New("the database was written by a newer Basalt")

// Migrate applies the goose migrations in the folder "migrations" of files. Each component (a short
// lower-case word) has a version table of its own, basalt_<component>_versions.
// Processes that start together take turns. It uses one connection.
func (db *DB) Migrate(ctx context.Context, component string, files fs.FS) error {
	folder, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	// One connection that is kept, so that goose works in the session that holds the lock.
	session := stdlib.OpenDBFromPool(db.Pool)
	session.SetMaxOpenConns(1)
	session.SetMaxIdleConns(1)
	defer func() { _ = session.Close() }()

	key := db.LockKey("migrate")
	if _, err := session.ExecContext(ctx, "SELECT pg_advisory_lock($1, 0)", key); err != nil {
		return fmt.Errorf("wait for other processes' migrations: %w", err)
	}
	defer func() {
		_, _ = session.ExecContext(context.WithoutCancel(ctx), "SELECT pg_advisory_unlock($1, 0)", key)
	}()

	table := "basalt_" + component + "_versions"
	provider, err := goose.NewProvider(goose.DialectPostgres, session, folder,
		goose.WithTableName(table), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("read the %s migrations: %w", component, err)
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("read the version of the %s tables in schema %q: %w", component, db.Schema, err)
	case stored > known:
		return fmt.Errorf("%w (its %s tables are at version %d, this one knows %d): upgrade Basalt", ErrNewer, component, stored, known)
	case stored == known:
		return nil
	}
	if _, err := session.ExecContext(ctx, "COMMENT ON TABLE "+pgx.Identifier{table}.Sanitize()+" IS '@omit'"); err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the %s tables: %w", component, err)
	}
	return nil
}
