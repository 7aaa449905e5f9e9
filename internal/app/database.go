package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/store"
	"github.com/basalt-indexer/basalt/internal/store/embedded"
)

// Database is the database in use: the configured one, or the private server.
type Database struct {
	*store.DB
	private *embedded.Server
}

// OpenDatabase connects, starting the private server if the config names no other,
// and brings the indexer's own tables up to date.
func OpenDatabase(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Database, error) {
	db := &Database{}
	opts := store.Options{URL: cfg.Database.ConnURL(), Schema: cfg.Database.Schema, PoolSize: cfg.Database.PoolSize}
	var err error
	if !cfg.Database.Given {
		log.Info("no database is configured, so using a private PostgreSQL, not localhost:5432; basalt sql opens it", "data_dir", cfg.DataDir)
		if db.private, err = embedded.Ensure(ctx, cfg.DataDir); err != nil {
			return nil, err
		}
		opts.URL = db.private.URL
	}
	if db.DB, err = store.Open(ctx, opts); err == nil {
		err = db.MigrateIndexer(ctx)
	}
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
