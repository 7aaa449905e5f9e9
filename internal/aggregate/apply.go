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
	"github.com/basalt-indexer/basalt/internal/text"
)

const turnPoll = 50 * time.Millisecond

// Apply runs the scripts in name order, for as long as they take. One that fails
// is rolled back and reported, and the next still runs.
func (r *Runner) Apply(ctx context.Context) {
	defer close(r.applied)
	rollup, err := r.adoptRollup(ctx)
	if err != nil && ctx.Err() == nil {
		r.log.Warn("cannot retire pg_cron's refresh of mv_relay_daily; call cron.unschedule as its owner", "error", reason(err))
	}
	for _, script := range r.folder.Scripts {
		if ctx.Err() != nil {
			return
		}
		// The shipped scripts read the rollup, which a database without payments lacks.
		if !script.shipped || rollup {
			r.apply(ctx, script)
		}
	}
}

// adoptRollup reports whether mv_relay_daily is the live view. Only then is the
// old refresh retired: until a takeover is complete, lava-indexer still needs it.
func (r *Runner) adoptRollup(ctx context.Context) (live bool, err error) {
	err = pgx.BeginFunc(ctx, r.db.Pool, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `SELECT EXISTS (
			SELECT FROM pg_views WHERE schemaname = $1 AND viewname = 'mv_relay_daily')`, r.db.Schema).Scan(&live)
		if err != nil || !live {
			return err
		}
		r.mu.Lock()
		r.local = append(r.local, monitor.Aggregate{Name: "mv_relay_daily", Schedule: "on commit", Runner: "pipeline"})
		r.mu.Unlock()
		if err := r.db.Lock(ctx, tx, jobsLock); err != nil {
			return err
		}
		cron, err := r.openCron(ctx, tx, false)
		if cron == nil {
			return err
		}
		return cron.retireOldRefresh(ctx)
	})
	return live, err
}

func (r *Runner) apply(ctx context.Context, script Script) {
	sql, removed := withoutOldView(script.SQL, r.db.Schema, legacySchema)
	if removed > 0 {
		r.log.Info("skipped statements for lava-indexer's materialised view: mv_relay_daily is always current now",
			"file", script.Name, "statements", removed)
	}
	if len(statements(sql)) == 0 {
		return
	}
	status := monitor.Aggregate{Name: text.Clean(script.Name), Schedule: "at start", Runner: "basalt", Note: "running", LastRunAt: time.Now()}
	r.mu.Lock()
	r.local = append(r.local, status)
	r.mu.Unlock()

	err := r.session(ctx, func(conn *pgx.Conn) error {
		if err := r.awaitTurn(ctx, conn); err != nil {
			return err
		}
		return execute(ctx, conn, sql)
	})
	status.Note, status.Took, status.Error = "", time.Since(status.LastRunAt), reason(err)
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

// awaitTurn keeps processes that start together from racing to create the same object.
// It polls because a blocked statement would deadlock with CREATE INDEX CONCURRENTLY.
func (r *Runner) awaitTurn(ctx context.Context, conn *pgx.Conn) error {
	for {
		var mine bool
		if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1, 0)", r.db.LockKey("aggregate scripts")).Scan(&mine); mine || err != nil {
			return err
		}
		time.Sleep(turnPoll)
	}
}

// execute sends sql as one message, which makes it one transaction, and drops any rows that it returns.
func execute(ctx context.Context, conn *pgx.Conn, sql string) error {
	for _, s := range statements(sql) {
		// The server would wait for the rows for ever.
		if strings.HasPrefix(s.head, "copy ") && strings.Contains(s.head, " from stdin ") {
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
