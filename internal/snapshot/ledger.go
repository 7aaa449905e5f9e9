package snapshot

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/store"
)

//go:embed migrations
var migrations embed.FS

// Migrate applies the files in the "migrations" folder of files.
func Migrate(ctx context.Context, db *store.DB, component string, files fs.FS) error {
	folder, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	return db.Migrate(ctx, component, folder)
}

const (
	// leaseTime is how long a killed process keeps the others from its snapshotter.
	leaseTime = 30 * time.Second
	// longestWait is the most time between two attempts at a date.
	longestWait = 24 * time.Hour
)

// ledger is what the hosts share about one snapshotter. A lease, unlike an
// advisory lock, keeps no connection busy while the network is slow. It only
// saves effort: saving a date twice is harmless.
type ledger struct {
	db           *store.DB
	name, holder string
}

// hold takes or renews the lease, and reports whether this process has it.
func (l ledger) hold(ctx context.Context) (bool, error) {
	tag, err := l.db.Pool.Exec(ctx, `
		INSERT INTO snapshot_leases AS l (snapshotter, holder, held_until) VALUES ($1, $2, now() + $3::interval)
		ON CONFLICT (snapshotter) DO UPDATE SET holder = $2, held_until = excluded.held_until
		WHERE l.holder = $2 OR l.held_until <= now()`, l.name, l.holder, leaseTime)
	return tag.RowsAffected() == 1, err
}

func (l ledger) release(ctx context.Context) error {
	_, err := l.db.Pool.Exec(ctx, `
		UPDATE snapshot_leases SET held_until = now(), running_date = NULL, last_run_at = now()
		WHERE snapshotter = $1 AND holder = $2`, l.name, l.holder)
	return err
}

func (l ledger) begin(ctx context.Context, date string) error {
	_, err := l.db.Pool.Exec(ctx, `UPDATE snapshot_leases SET running_date = $3 WHERE snapshotter = $1 AND holder = $2`, l.name, l.holder, date)
	return err
}

// activity gives the date that some host is taking, if any, and when the last check ended.
func (l ledger) activity(ctx context.Context) (running string, lastRun time.Time, err error) {
	var last *time.Time
	err = l.db.Pool.QueryRow(ctx, `
		SELECT coalesce(CASE WHEN held_until > now() THEN to_char(running_date, 'YYYY-MM-DD') END, ''), last_run_at
		FROM snapshot_leases WHERE snapshotter = $1`, l.name).Scan(&running, &last)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	} else if last != nil {
		lastRun = *last
	}
	return running, lastRun, err
}

type failure struct {
	Date    string
	Reason  string
	Waiting bool // its next attempt is not due yet
}

func (l ledger) failures(ctx context.Context) ([]failure, error) {
	rows, _ := l.db.Pool.Query(ctx, `
		SELECT to_char(snapshot_date, 'YYYY-MM-DD'), error, retry_at > now()
		FROM snapshot_failures WHERE snapshotter = $1`, l.name)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[failure])
}

// fail puts the next attempt off by wait, doubled for each failure before this one.
func (l ledger) fail(ctx context.Context, tx pgx.Tx, date, reason string, wait time.Duration) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO snapshot_failures AS f VALUES ($1, $2, 1, $3, now(), now() + $4::interval)
		ON CONFLICT (snapshotter, snapshot_date) DO UPDATE
		SET attempts = f.attempts + 1, error = $3, failed_at = now(),
		    retry_at = now() + least($4::interval * 2 ^ least(f.attempts, 20), $5::interval)`,
		l.name, date, reason, min(wait, longestWait), longestWait)
	return err
}

func (l ledger) succeed(ctx context.Context, tx pgx.Tx, date string) error {
	_, err := tx.Exec(ctx, `DELETE FROM snapshot_failures WHERE snapshotter = $1 AND snapshot_date = $2`, l.name, date)
	return err
}

// hasten makes a failed date due now or, if date is empty, every one.
func (l ledger) hasten(ctx context.Context, date string) error {
	_, err := l.db.Pool.Exec(ctx, `
		UPDATE snapshot_failures SET retry_at = now()
		WHERE snapshotter = $1 AND $2 IN ('', to_char(snapshot_date, 'YYYY-MM-DD'))`, l.name, date)
	return err
}
