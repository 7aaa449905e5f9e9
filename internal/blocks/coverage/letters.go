package coverage

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Failure is why a height could not be stored. Its texts must hold no secret.
type Failure struct {
	Height  int64
	Class   string
	Reason  string
	Replies []Reply
}

// Reply is what one endpoint said of a height.
type Reply struct {
	Endpoint string    `json:"endpoint"`
	Class    string    `json:"class"`
	Message  string    `json:"message"`
	At       time.Time `json:"at"`
}

// RecordFailure makes a dead letter for each handler, or counts an attempt on the one there is.
// It becomes permanent at maxAttempts, unless that is 0. A covered height gets none.
func RecordFailure(ctx context.Context, db *pg.DB, handlers []string, f Failure, maxAttempts int) error {
	return db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		QueueLock(batch, db)
		batch.Queue(`
			INSERT INTO indexer_failures AS old (handler, height, class, reason, replies, retries, permanent, max_retries_reached_at)
			SELECT name, $2, $3, $4, $5, 1, $6 = 1, CASE WHEN $6 = 1 THEN now() END FROM unnest($1::text[]) AS name
			WHERE NOT EXISTS (`+overlapping("name", "$2::bigint", "$2")+`)
			ON CONFLICT (handler, height) DO UPDATE SET
				class = $3, reason = $4, replies = $5, retries = old.retries + 1, last_seen_at = now(), queued = false,
				permanent = $6 BETWEEN 1 AND old.retries + 1,
				max_retries_reached_at = coalesce(old.max_retries_reached_at, CASE WHEN $6 BETWEEN 1 AND old.retries + 1 THEN now() END)`,
			handlers, f.Height, f.Class, f.Reason, append([]Reply{}, f.Replies...), maxAttempts)
		return tx.SendBatch(ctx, batch).Close()
	})
}

// Sweep queues up to limit of a handler's dead letters within a range, highest first, of those
// that are still retrying and have rested for a time.
func Sweep(ctx context.Context, db *pg.DB, handler string, within span.Range, rested time.Duration, limit int) error {
	_, err := changeLetters(ctx, db, `
		UPDATE indexer_failures SET queued = true WHERE handler = $1 AND height IN (
			SELECT height FROM indexer_failures
			WHERE handler = $1 AND height BETWEEN $2 AND $3 AND last_seen_at <= now() - $4::interval
				AND NOT (queued OR permanent) AND dismissed_at IS NULL
			ORDER BY height DESC LIMIT $5)`, handler, within.From, within.To, rested, limit)
	return err
}

const atHeights = ` unnest($2::bigint[], $3::bigint[]) AS wanted (first, last) WHERE handler = $1 AND height BETWEEN first AND last`

// RetryLetters has the dead letters at heights tried once more, whatever their state,
// by the indexer that is running or by the next one.
func RetryLetters(ctx context.Context, db *pg.DB, handler string, heights span.Set) (int64, error) {
	froms, tos := heights.Bounds()
	return changeLetters(ctx, db, "UPDATE indexer_failures SET queued = true, permanent = false, dismissed_at = NULL FROM"+atHeights,
		handler, froms, tos)
}

// DismissLetters sets the dead letters at heights aside. The heights stay holes.
func DismissLetters(ctx context.Context, db *pg.DB, handler string, heights span.Set) (int64, error) {
	froms, tos := heights.Bounds()
	return changeLetters(ctx, db, "UPDATE indexer_failures SET queued = false, dismissed_at = now() FROM"+atHeights+" AND dismissed_at IS NULL",
		handler, froms, tos)
}

// ForgetLetters removes the dead letters at heights that a run's nodes do not hold, which are
// then simply missing. It does nothing while another run is open, whose nodes may hold them.
func ForgetLetters(ctx context.Context, db *pg.DB, run RunID, handler string, heights span.Set) (int64, error) {
	froms, tos := heights.Bounds()
	return changeLetters(ctx, db, "DELETE FROM indexer_failures USING"+atHeights+
		" AND NOT EXISTS (SELECT FROM indexer_runs WHERE ended_at IS NULL AND id <> $4)", handler, froms, tos, run)
}

func changeLetters(ctx context.Context, db *pg.DB, sql string, args ...any) (changed int64, err error) {
	err = db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := db.Lock(ctx, tx, "coverage"); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, sql, args...)
		changed = tag.RowsAffected()
		return err
	})
	return changed, err
}

// Letter is a dead letter, without its replies.
type Letter struct {
	Handler              string
	Height               int64
	Class, Reason        string
	Attempts             int
	FirstAt, LastAt      time.Time
	Permanent, Dismissed bool
}

// Letters calls each for every dead letter, by handler and height.
func Letters(ctx context.Context, db *pg.DB, each func(Letter)) error {
	rows, _ := db.Pool.Query(ctx, `SELECT handler, height, class, reason, retries, first_seen_at, last_seen_at, permanent,
		dismissed_at IS NOT NULL FROM indexer_failures ORDER BY handler, height`)
	var l Letter
	_, err := pgx.ForEachRow(rows, []any{&l.Handler, &l.Height, &l.Class, &l.Reason, &l.Attempts, &l.FirstAt, &l.LastAt, &l.Permanent, &l.Dismissed},
		func() error {
			each(l)
			return nil
		})
	return err
}

// CountLetters counts the dead letters by state.
func CountLetters(ctx context.Context, db *pg.DB) (retrying, permanent, dismissed int64, err error) {
	err = db.Pool.QueryRow(ctx, `SELECT count(*) FILTER (WHERE NOT permanent AND dismissed_at IS NULL),
		count(*) FILTER (WHERE permanent AND dismissed_at IS NULL), count(dismissed_at) FROM indexer_failures`).Scan(&retrying, &permanent, &dismissed)
	return retrying, permanent, dismissed, err
}

// Said is why a height failed, and what each endpoint said of it.
type Said struct {
	Reason  string
	Replies []Reply
}

// Replies returns what was said of each handler's height, in the order given.
func Replies(ctx context.Context, db *pg.DB, handlers []string, heights []int64) ([]Said, error) {
	rows, _ := db.Pool.Query(ctx, `SELECT coalesce(reason, ''), coalesce(replies, '[]')
		FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS wanted (handler, height, place)
		LEFT JOIN indexer_failures USING (handler, height) ORDER BY place`, handlers, heights)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Said])
}
