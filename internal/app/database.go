package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
)

// Database is the database in use: the configured one, or the private server.
type Database struct {
	*pg.DB
	private *embedded.Server
}

// Opener is Connect, ConnectForReport, OpenDatabase or OpenForReport.
type Opener func(context.Context, *config.Config, *slog.Logger) (*Database, error)

// Connect makes the schema and changes no table. It starts the private server if the config names no other.
func Connect(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Database, error) {
	return connect(ctx, cfg, log, false)
}

// ConnectForReport does not make the schema either.
func ConnectForReport(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Database, error) {
	return connect(ctx, cfg, log, true)
}

func connect(ctx context.Context, cfg *config.Config, log *slog.Logger, leaveSchema bool) (db *Database, err error) {
	db = &Database{}
	opts := pg.Options{
		URL: cfg.Database.ConnURL(), Schema: cfg.Database.Schema, PoolSize: cfg.Database.PoolSize,
		SilenceTimeout: cfg.Database.SilenceTimeout, Log: log, LeaveSchema: leaveSchema,
	}
	if !cfg.Database.Given {
		log.Info("no database is configured, so using a private PostgreSQL, not localhost:5432; basalt sql opens it", "data_dir", cfg.SharedDir(), "schema", opts.Schema)
		db.private, err = embedded.Ensure(ctx, cfg.SharedDir())
		if err != nil {
			return nil, err
		}
		opts.URL = db.private.URL
	}
	db.DB, err = pg.Open(ctx, opts)
	return db.orClose(err)
}

// OpenDatabase connects, and brings the indexer's own tables up to date.
func OpenDatabase(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Database, error) {
	db, err := Connect(ctx, cfg, log)
	if err != nil {
		return nil, err
	}
	return db.orClose(coverage.Migrate(ctx, db.DB))
}

// OpenForReport is OpenDatabase for a command that only reports. Until Basalt has indexed into a
// database it may be another program's, so the command is given temporary copies of the indexer's tables.
func OpenForReport(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Database, error) {
	db, err := ConnectForReport(ctx, cfg, log)
	if err != nil {
		return nil, err
	}
	chain, err := coverage.ChainID(ctx, db.DB)
	switch {
	case chain != "":
		err = coverage.Migrate(ctx, db.DB)
	case err == nil || pg.IsNoTableOrColumn(err):
		err = db.useCopies(ctx, coverage.Migrate)
	}
	return db.orClose(err)
}

func (db *Database) orClose(err error) (*Database, error) {
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close disconnects, and stops the private server unless another process uses it.
func (db *Database) Close() {
	if db.DB != nil {
		db.DB.Close()
	}
	if db.private != nil {
		_ = db.private.Close() // its keeper stops it once this process is gone, in any case
	}
}
