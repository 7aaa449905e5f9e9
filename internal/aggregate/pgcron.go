package aggregate

import (
	"context"
	"log/slog"
	"regexp"

	"github.com/jackc/pgx/v5"
)

// pgCron is the extension as one transaction sees it. What it refuses of schedule
// and unschedule is logged and undone, and those two do nothing on a nil *pgCron.
type pgCron struct {
	tx     pgx.Tx
	log    *slog.Logger
	schema string
}

// openCron returns nil unless this role can use pg_cron in this database. With
// create, it first tries to add the extension, which the server allows only to a
// superuser and only in the database that pg_cron is configured for.
func (r *Runner) openCron(ctx context.Context, tx pgx.Tx, create bool) (*pgCron, error) {
	c := &pgCron{tx: tx, log: r.log, schema: r.db.Schema}
	if create {
		if err := c.try(ctx, "CREATE EXTENSION IF NOT EXISTS pg_cron SCHEMA pg_catalog"); err != nil {
			r.log.Debug("pg_cron is not available here", "error", err)
		}
	}
	var usable bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron')
		AND EXISTS (SELECT FROM pg_namespace WHERE nspname = 'cron' AND has_schema_privilege(oid, 'USAGE'))`).Scan(&usable)
	if !usable {
		return nil, err
	}
	return c, nil
}

func (c *pgCron) try(ctx context.Context, sql string, args ...any) error {
	return pgx.BeginFunc(ctx, c.tx, func(savepoint pgx.Tx) error {
		_, err := savepoint.Exec(ctx, sql, args...)
		return err
	})
}

// standsAlone matches the statements that refuse to share a message with another.
var standsAlone = regexp.MustCompile(`^(vacuum|call|reindex|cluster|(create (unique )?|drop )index concurrently) `)

// schedule reports whether pg_cron took the job.
func (c *pgCron) schedule(ctx context.Context, job Job) bool {
	if c == nil {
		return false
	}
	command := job.SQL
	if !standsAlone.MatchString(statements(command)[0].head) {
		command = "SET search_path = " + pgx.Identifier{c.schema}.Sanitize() + ", public; " + command
	}
	err := c.try(ctx, "SELECT cron.schedule($1, $2, $3)", job.Name, job.Schedule, command)
	if err != nil {
		c.log.Info("pg_cron refused a job, so Basalt runs it", "job", job.Name, "error", reason(err))
		c.unschedule(ctx, job.Name)
	}
	return err == nil
}

// ownJob is the condition for this role's job of the name in $1.
const ownJob = "jobname = $1 AND username = current_user AND database = current_database()"

func (c *pgCron) unschedule(ctx context.Context, name string) {
	if c == nil {
		return
	}
	if err := c.try(ctx, "SELECT cron.unschedule(jobid) FROM cron.job WHERE "+ownJob, name); err != nil {
		c.log.Warn("cannot remove a pg_cron job; call cron.unschedule as its owner", "job", name, "error", reason(err))
	}
}

// retireOldRefresh takes the refresh of this schema's mv_relay_daily out of every
// job, whatever its name. Left alone it would fail at each firing.
func (c *pgCron) retireOldRefresh(ctx context.Context) error {
	type job struct {
		ID      int64
		Command string
	}
	rows, _ := c.tx.Query(ctx, `SELECT jobid, command FROM cron.job WHERE database = current_database() AND command ILIKE '%mv_relay_daily%'`)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[job])
	for _, job := range found {
		rest, removed := withoutOldView(job.Command, c.schema)
		switch {
		case removed == 0:
			continue
		case len(statements(rest)) == 0:
			_, err = c.tx.Exec(ctx, "SELECT cron.unschedule($1::bigint)", job.ID)
		default:
			_, err = c.tx.Exec(ctx, "SELECT cron.alter_job($1, command := $2)", job.ID, rest)
		}
		if err != nil {
			return err
		}
		c.log.Info("retired pg_cron's refresh of mv_relay_daily, which is always current now", "jobid", job.ID)
	}
	return err
}
