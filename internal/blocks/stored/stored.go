// Package stored reads the monitor's figures from PostgreSQL.
package stored

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// inspectCap is the most rows that Inspect counts.
const inspectCap = 1_000_000

// Reader implements live.Database. Overview is for one caller at a time.
type Reader struct {
	db       *pg.DB
	handlers []events.Handler

	tables   []monitor.Table
	tablesAt time.Time
}

// New returns a reader of the handlers' tables, which must exist. Without
// handlers it reads none of the indexer's tables.
func New(db *pg.DB, handlers []events.Handler) *Reader { return &Reader{db: db, handlers: handlers} }

// Ping implements live.Database.
func (r *Reader) Ping(ctx context.Context) error { return r.db.Pool.Ping(ctx) }

// Overview implements live.Database.
func (r *Reader) Overview(ctx context.Context) (o live.Overview, err error) {
	if time.Since(r.tablesAt) > tablesFresh {
		tables, err := r.readTables(ctx)
		if err != nil {
			return o, err
		}
		r.tables = tables
		r.tablesAt = time.Now()
	}
	for _, t := range r.tables {
		o.SizeBytes += t.Bytes
	}
	if len(r.handlers) == 0 {
		return o, nil
	}
	var batch pgx.Batch
	queueRuns(&batch, &o)
	o.Handlers = map[string]live.Stored{}
	for _, h := range r.handlers {
		r.queueHandler(&batch, h, o.Handlers)
	}
	err = r.db.Pool.SendBatch(ctx, &batch).Close()
	return o, err
}

// when scans a time that may be NULL.
func when(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }

func queueRuns(batch *pgx.Batch, o *live.Overview) {
	batch.Queue(`
		SELECT id, started_at, last_heartbeat, ended_at, coalesce(end_reason, ''), blocks_indexed, rows_written
		FROM indexer_runs ORDER BY started_at DESC, id DESC LIMIT 10`,
	).Query(func(rows pgx.Rows) (err error) {
		o.Runs, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (run monitor.Run, err error) {
			err = row.Scan(&run.ID, &run.StartedAt, &run.Heartbeat, when(&run.EndedAt), &run.EndReason, &run.Blocks, &run.Rows)
			return run, err
		})
		return err
	})
	batch.Queue(`
		SELECT min(started_at), coalesce(sum(coalesce(ended_at, last_heartbeat) - started_at), '0'), count(*),
		       coalesce(sum(blocks_indexed), 0), coalesce(sum(rows_written), 0)
		FROM indexer_runs`,
	).QueryRow(func(row pgx.Row) error {
		l := &o.Lifetime
		return row.Scan(when(&l.FirstStartedAt), &l.Duration, &l.Runs, &l.Blocks, &l.Rows)
	})
}

func (r *Reader) queueHandler(batch *pgx.Batch, h events.Handler, into map[string]live.Stored) {
	var s live.Stored
	names := []string{r.db.Schema + "." + h.Table().Name}
	for _, dict := range h.Table().Dicts {
		names = append(names, r.db.Schema+"."+dict.Name())
	}
	for _, t := range r.tables {
		if slices.Contains(names, t.Name) {
			s.Tables = append(s.Tables, t)
		}
	}
	batch.Queue(fmt.Sprintf(`
		SELECT (SELECT timestamp FROM %[1]s ORDER BY block_height LIMIT 1),
		       (SELECT timestamp FROM %[1]s ORDER BY block_height DESC LIMIT 1),
		       count(*) FILTER (WHERE NOT permanent AND dismissed_at IS NULL),
		       count(*) FILTER (WHERE permanent AND dismissed_at IS NULL), count(dismissed_at), coalesce(max(retries), 0)
		FROM indexer_failures WHERE handler = $1`, h.Table().Ident()), h.Name(),
	).QueryRow(func(row pgx.Row) error {
		err := row.Scan(when(&s.From), when(&s.To), &s.Letters.Retrying, &s.Letters.Permanent, &s.Letters.Dismissed, &s.MostAttempts)
		into[h.Name()] = s
		return err
	})
}

// Inspect implements live.Database.
func (r *Reader) Inspect(ctx context.Context, q monitor.InspectQuery) (found monitor.Inspection, err error) {
	i := slices.Index(events.Names(r.handlers), q.Handler)
	if i < 0 {
		return found, fmt.Errorf("handler %q: %w", q.Handler, monitor.ErrNotFound)
	}
	// Planned for these very heights, since a range may be one block or the whole chain.
	err = r.db.Pool.QueryRow(ctx, fmt.Sprintf(`
		WITH wanted AS NOT MATERIALIZED (SELECT block_height, timestamp FROM %s WHERE block_height BETWEEN $1 AND $2)
		SELECT (SELECT count(*) FROM (SELECT FROM wanted LIMIT $3) AS counted),
		       (SELECT timestamp FROM wanted ORDER BY block_height LIMIT 1),
		       (SELECT timestamp FROM wanted ORDER BY block_height DESC LIMIT 1)`, r.handlers[i].Table().Ident()),
		pgx.QueryExecModeExec, q.Heights.From, q.Heights.To, inspectCap+1).Scan(&found.Rows, when(&found.From), when(&found.To))
	found.Capped = found.Rows > inspectCap
	found.Rows = min(found.Rows, inspectCap)
	return found, err
}
