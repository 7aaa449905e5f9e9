package snapshot

import (
	"context"
	"embed"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
)

//go:embed migrations
var migrations embed.FS

// longestWait is the most time between two attempts at a date.
const longestWait = 24 * time.Hour

// failure is a row of snapshot_failures: a date whose last attempt failed.
type failure struct {
	Date      string
	Reason    string
	Waiting   bool // its next attempt is not due yet
	Dismissed bool
}

func readFailures(ctx context.Context, db pg.Querier, snapshotter string) ([]failure, error) {
	rows, _ := db.Query(ctx, `
		SELECT to_char(snapshot_date, 'YYYY-MM-DD'), error, retry_at > now(), dismissed
		FROM snapshot_failures WHERE snapshotter = $1`, snapshotter)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[failure])
}

// recordFailure puts the next attempt off by firstWait, doubled for each failure before this one.
// It returns how often the date has failed in a row, and the wait.
func recordFailure(ctx context.Context, tx pgx.Tx, date dateJob, reason string, firstWait time.Duration) (count int, wait time.Duration, err error) {
	err = tx.QueryRow(ctx, `
		INSERT INTO snapshot_failures AS f VALUES ($1, $2, 1, $3, now(), now() + $4::interval)
		ON CONFLICT (snapshotter, snapshot_date) DO UPDATE
		SET attempts = f.attempts + 1, error = $3, failed_at = now(), dismissed = false,
		    retry_at = now() + least($4::interval * 2 ^ least(f.attempts, 20), $5::interval)
		RETURNING attempts, retry_at - failed_at`,
		date.Snapshotter, date.Date, reason, min(firstWait, longestWait), longestWait).Scan(&count, &wait)
	return count, wait, err
}

const ofDate = ` WHERE snapshotter = $1 AND snapshot_date = $2`

func forgetFailure(ctx context.Context, db pg.Querier, date dateJob) error {
	_, err := db.Exec(ctx, `DELETE FROM snapshot_failures`+ofDate, date.Snapshotter, date.Date)
	return err
}

// makeDue ends a failed date's wait, and its dismissal.
func makeDue(ctx context.Context, db pg.Querier, date dateJob) error {
	_, err := db.Exec(ctx, `UPDATE snapshot_failures SET retry_at = now(), dismissed = false`+ofDate, date.Snapshotter, date.Date)
	return err
}

// HandleDismissals lets a client dismiss the dead letters of dates, which are then left alone.
func HandleDismissals(client *jobs.Client) {
	client.OnDismiss(dateJob{}.Kind(), func(ctx context.Context, tx pgx.Tx, args []byte) error {
		var date dateJob
		if err := json.Unmarshal(args, &date); err != nil {
			return nil // a job that cannot be read names no date
		}
		_, err := tx.Exec(ctx, `UPDATE snapshot_failures SET dismissed = true`+ofDate, date.Snapshotter, date.Date)
		return err
	})
}
