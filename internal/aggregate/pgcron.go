package aggregate

import (
	"context"
	"log/slog"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sqlscript"
)

// pgCron is the extension as one transaction sees it. A call that the extension refuses is logged
// and undone, and the transaction goes on. A nil *pgCron stands for its absence, and does nothing.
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
	return pg.Savepoint(ctx, c.tx, func(savepoint pgx.Tx) error {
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
	if c.takenByAnotherSchema(ctx, job.Name) {
		c.log.Info("pg_cron has a job of this name for another schema, so Basalt runs it", "job", job.Name)
		return false
	}
	command := job.SQL
	if !standsAlone.MatchString(sqlscript.Split(command)[0].Head) {
		command = "SET search_path = " + pgx.Identifier{c.schema}.Sanitize() + ", public; " + command
	}
	err := c.try(ctx, "SELECT cron.schedule($1, $2, $3)", job.Name, job.Schedule, command)
	if err != nil {
		c.log.Info("pg_cron refused a job, so Basalt runs it", "job", job.Name, "error", reason(err))
		c.unschedule(ctx, job.Name)
	}
	return err == nil
}

const (
	// namedJob is the condition for this role's job of the name in $1.
	namedJob = "jobname = $1 AND username = current_user AND database = current_database()"
	// otherSchema is the condition for a job that another instance has scheduled.
	otherSchema = `(starts_with(command, 'SET search_path = "')
		AND NOT starts_with(command, 'SET search_path = "' || replace(current_schema(), '"', '""') || '",'))`
	ownJob = namedJob + " AND NOT " + otherSchema
)

func (c *pgCron) takenByAnotherSchema(ctx context.Context, name string) (taken bool) {
	err := pg.Savepoint(ctx, c.tx, func(savepoint pgx.Tx) error {
		return savepoint.QueryRow(ctx, "SELECT EXISTS (SELECT FROM cron.job WHERE "+namedJob+" AND "+otherSchema+")", name).Scan(&taken)
	})
	return err == nil && taken
}

func (c *pgCron) unschedule(ctx context.Context, name string) {
	if c == nil {
		return
	}
	if err := c.try(ctx, "SELECT cron.unschedule(jobid) FROM cron.job WHERE "+ownJob, name); err != nil {
		c.log.Warn("cannot remove a pg_cron job; call cron.unschedule as its owner", "job", name, "error", reason(err))
	}
}
