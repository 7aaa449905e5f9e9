// Package oldview keeps lava-indexer's SQL working now that mv_relay_daily is a live view. Its files
// and pg_cron jobs build and refresh a materialised one, and those statements would fail.
package oldview

import (
	"context"
	"log/slog"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pure/sqlscript"
)

const (
	view = "mv_relay_daily"
	// filesSchema is where lava-indexer's own files put the view, whatever its config said.
	filesSchema = "app"
)

// Rollup implements aggregate.Rollup for mv_relay_daily.
type Rollup struct {
	Schema string
	Log    *slog.Logger
}

// View implements aggregate.Rollup.
func (Rollup) View() string { return view }

// Rewrite implements aggregate.Rollup.
func (r Rollup) Rewrite(name, sql string) string {
	rest, removed := withoutOldView(sql, r.Schema, filesSchema)
	if removed > 0 {
		r.Log.Info("skipped statements for lava-indexer's materialised view: mv_relay_daily is always current now",
			"in", name, "statements", removed)
	}
	return rest
}

// RetireCronJobs takes the refresh of this schema's view out of every pg_cron job, whatever its name.
func (r Rollup) RetireCronJobs(ctx context.Context, tx pgx.Tx) error {
	type job struct {
		ID      int64
		Command string
	}
	rows, _ := tx.Query(ctx, `SELECT jobid, command FROM cron.job WHERE database = current_database() AND command ILIKE '%mv_relay_daily%'`)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[job])
	for _, job := range found {
		rest, removed := withoutOldView(job.Command, r.Schema)
		switch {
		case removed == 0:
			continue
		case len(sqlscript.Split(rest)) == 0:
			_, err = tx.Exec(ctx, "SELECT cron.unschedule($1::bigint)", job.ID)
		default:
			_, err = tx.Exec(ctx, "SELECT cron.alter_job($1, command := $2)", job.ID, rest)
		}
		if err != nil {
			return err
		}
		r.Log.Info("retired pg_cron's refresh of mv_relay_daily, which is always current now", "jobid", job.ID)
	}
	return err
}

// onOldView matches the head of a statement that only a materialised
// mv_relay_daily could take, and captures the schema if it names one.
var onOldView = regexp.MustCompile(`^(?:` +
	`(?:create|refresh|drop|alter|comment on) materialized view (?:concurrently |if not exists |if exists )?|` +
	`create (?:unique )?index (?:\S+ ){0,5}?on (?:only )?` +
	`)(?:(\S+) \. )?mv_relay_daily (?:[^.,]|$)`)

// withoutOldView blanks the statements that build or refresh the materialised view in one of
// schemas. The rest keeps its line numbers.
func withoutOldView(sql string, schemas ...string) (rest string, removed int) {
	kept := []byte(sql)
	for _, s := range sqlscript.Split(sql) {
		m := onOldView.FindStringSubmatch(s.Head)
		if m == nil || m[1] != "" && !slices.Contains(schemas, m[1]) {
			continue
		}
		removed++
		for i := s.From; i < s.To; i++ {
			if kept[i] != '\n' {
				kept[i] = ' '
			}
		}
	}
	return string(kept), removed
}
