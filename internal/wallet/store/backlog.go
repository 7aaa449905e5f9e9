package store

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// CountWaiting counts a consumer's messages in the outbox, up to a limit.
func CountWaiting(ctx context.Context, db *pg.DB, consumer string, limit int) (n int64, err error) {
	exists, err := Exists(ctx, db)
	if err != nil || !exists {
		return 0, err
	}
	err = db.Pool.QueryRow(ctx, `SELECT count(*) FROM (SELECT FROM signals.outbox WHERE consumer = $1 LIMIT $2) waiting`, consumer, limit).Scan(&n)
	return n, err
}
