// Package aggregate applies the operator's SQL at start and runs their scheduled
// SQL: on pg_cron where the database has it, and otherwise on the job queue.
// A fault in that SQL is shown, and never stops indexing.
package aggregate

import (
	"context"
	"embed"
	"io/fs"
	"log/slog"
	"sync"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/store"
	"github.com/basalt-indexer/basalt/internal/text"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Who runs a job.
const (
	byCron  = "pg_cron"
	byQueue = "river"
)

// Runner carries out one Folder. Call Schedule before the job queue runs, and Apply once.
type Runner struct {
	db     *store.DB
	queue  *jobs.Client
	log    *slog.Logger
	folder Folder

	applied chan struct{} // Closed when Apply returns.

	mu    sync.Mutex
	local []monitor.Aggregate // The rollup and the scripts.
}

// New creates the table of jobs and logs what is wrong with the folder.
func New(ctx context.Context, db *store.DB, queue *jobs.Client, log *slog.Logger, folder Folder) (*Runner, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx, "aggregates", files); err != nil {
		return nil, err
	}
	for _, warning := range folder.Warnings {
		log.Warn(warning)
	}
	for _, problem := range folder.Problems {
		log.Warn("left out of the aggregates", "error", problem)
	}
	return &Runner{db: db, queue: queue, log: log, folder: folder, applied: make(chan struct{})}, nil
}

// reason is an error as it is stored and shown.
func reason(err error) string {
	if err == nil {
		return ""
	}
	return text.Clip(text.Clean(err.Error()), 500)
}
