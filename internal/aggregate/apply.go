package aggregate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sqlscript"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Apply runs the scripts in name order, for as long as they take. One that fails
// is rolled back and reported, and the next still runs.
func (r *Runner) Apply(ctx context.Context) {
	defer close(r.applied)
	hasRollup, err := r.adoptRollup(ctx)
	if err != nil && ctx.Err() == nil {
		r.log.Warn("cannot retire pg_cron's refresh of a view; call cron.unschedule as its owner", "view", r.rollup.View(), "error", reason(err))
	}
	for _, script := range r.folder.Scripts {
		if ctx.Err() != nil {
			return
		}
		// The shipped scripts read the rollup, which not every database has.
		if !script.shipped || hasRollup {
			r.apply(ctx, script)
		}
	}
}

// adoptRollup reports whether the rollup's view is in place. Only then are the jobs that
// refreshed its predecessor retired, since readers depend on them until it is.
func (r *Runner) adoptRollup(ctx context.Context) (live bool, err error) {
	err = r.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `SELECT EXISTS (
			SELECT FROM pg_views WHERE schemaname = $1 AND viewname = $2)`, r.db.Schema, r.rollup.View()).Scan(&live)
		if err != nil || !live {
			return err
		}
		r.mu.Lock()
		r.local = append(r.local, monitor.Aggregate{Name: r.rollup.View(), Schedule: "on commit", Runner: "pipeline"})
		r.mu.Unlock()
		if err := r.db.Lock(ctx, tx, jobsLock); err != nil {
			return err
		}
		cron, err := r.openCron(ctx, tx, false)
		if cron == nil {
			return err
		}
		return r.rollup.RetireCronJobs(ctx, tx)
	})
	return live, err
}

func (r *Runner) apply(ctx context.Context, script Script) {
	sql := r.rollup.Rewrite(script.Name, script.SQL)
	if len(sqlscript.Split(sql)) == 0 {
		return
	}
	status := monitor.Aggregate{Name: text.Clean(script.Name), Schedule: "at start", Runner: "basalt", Note: "running", LastRunAt: time.Now()}
	r.mu.Lock()
	r.local = append(r.local, status)
	r.mu.Unlock()

	err := r.session(ctx, func(conn *pgx.Conn) error {
		// Processes that start together would race to create the same object.
		if err := r.db.AwaitTurn(ctx, conn, "aggregate scripts"); err != nil {
			return err
		}
		return execute(ctx, conn, sql)
	})
	status.Note = ""
	status.Took = time.Since(status.LastRunAt)
	status.Error = reason(err)
	if err != nil && ctx.Err() != nil {
		r.log.Warn("an aggregates file was cut short, and will run again at the next start", "file", script.Name)
	} else if err != nil {
		r.log.Warn("an aggregates file failed; mend it and restart", "file", script.Name, "error", status.Error)
	}
	r.mu.Lock()
	r.local[len(r.local)-1] = status
	r.mu.Unlock()
}

// session lends a connection and then closes it, so that no setting, role, lock
// or open transaction of the operator's SQL reaches Basalt's own.
func (r *Runner) session(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := r.db.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	defer conn.Conn().Close(ctx)
	return use(conn.Conn())
}

// execute sends sql as one message, which makes it one transaction, and drops any rows that it returns.
func execute(ctx context.Context, conn *pgx.Conn, sql string) error {
	for _, s := range sqlscript.Split(sql) {
		// The server would wait for the rows for ever.
		if strings.HasPrefix(s.Head, "copy ") && strings.Contains(s.Head, " from stdin ") {
			return errors.New("COPY FROM STDIN works only in psql; use INSERT, or load the file with basalt sql")
		}
	}
	err := conn.PgConn().Exec(ctx, sql).Close()
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && fault.Position > 0 {
		runes := []rune(sql)
		before := string(runes[:min(int(fault.Position)-1, len(runes))])
		return fmt.Errorf("line %d: %w", 1+strings.Count(before, "\n"), err)
	}
	if err == nil && conn.PgConn().TxStatus() != 'I' {
		return errors.New("it has a BEGIN without a COMMIT, so its work was rolled back")
	}
	return err
}
