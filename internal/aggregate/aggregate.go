// Package aggregate applies the operator's SQL at start and runs their scheduled
// SQL: on pg_cron where the database has it, and otherwise on the job queue.
// A fault in that SQL is shown, and never stops indexing.
package aggregate

import (
	"context"
	"embed"
	"log/slog"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Who runs a job.
const (
	byCron  = "pg_cron"
	byQueue = "river"
)

// Rollup is the view that the shipped scripts read, and that indexing keeps current.
type Rollup interface {
	View() string
	// Rewrite returns the SQL of a script or job without the statements that would build or
	// refresh the view. The rest must keep its line numbers.
	Rewrite(name, sql string) string
	// RetireCronJobs takes such statements out of pg_cron's jobs. It is called once the view is in place.
	RetireCronJobs(ctx context.Context, tx pgx.Tx) error
}

// Runner carries out one Folder. Call Schedule before the job queue runs, and Apply once.
type Runner struct {
	db     *pg.DB
	queue  *jobs.Client
	log    *slog.Logger
	folder Folder
	rollup Rollup

	applied chan struct{} // Closed when Apply returns.

	mu    sync.Mutex
	local []monitor.Aggregate // The status of the rollup and of the scripts, which only this process knows.
}

// New creates the table of jobs and logs what is wrong with the folder.
func New(ctx context.Context, db *pg.DB, queue *jobs.Client, log *slog.Logger, folder Folder, rollup Rollup) (*Runner, error) {
	if err := db.Migrate(ctx, "aggregates", migrations); err != nil {
		return nil, err
	}
	for _, warning := range folder.Warnings {
		log.Warn(warning)
	}
	for _, problem := range folder.Problems {
		log.Warn("left out of the aggregates", "error", problem)
	}
	return &Runner{db: db, queue: queue, log: log, folder: folder, rollup: rollup, applied: make(chan struct{})}, nil
}

// reason is an error as it is stored and shown.
func reason(err error) string {
	if err == nil {
		return ""
	}
	return text.Clip(text.Clean(err.Error()), 500)
}
