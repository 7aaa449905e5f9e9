// Package changelog records which heights of which table each transaction changed, in commit order.
//
// Each height of an entry has Stride numbers of its own. So a reader may cut an entry into
// messages wherever it likes, and one number still says exactly how far it has come.
package changelog

import (
	"context"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Stride is how many numbers a height takes. The last stands for the whole height, and the others
// for its parts, should it need several messages.
const Stride = 1000

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate creates or upgrades the log.
func Migrate(ctx context.Context, db *pg.DB) error { return db.Migrate(ctx, "feed", migrations) }

// QueueChange adds to a batch the entry for heights whose rows the transaction wrote, replaced or
// updated. It takes the log's lock, which must be the transaction's last, and is held until the
// commit: that makes numbers grow in commit order.
func QueueChange(batch *pgx.Batch, db *pg.DB, table string, heights span.Set) {
	queueLock(batch, db)
	batch.Queue(appendChange, table, multirange(heights))
}

// QueueRemoval is QueueChange for heights whose rows were removed. They may reach to
// span.MaxHeight: only those that the log has named before are recorded.
func QueueRemoval(batch *pgx.Batch, db *pg.DB, table string, heights span.Set) {
	queueLock(batch, db)
	batch.Queue(appendRemoval, table, multirange(heights))
}

func queueLock(batch *pgx.Batch, db *pg.DB) {
	batch.Queue("SELECT pg_advisory_xact_lock($1, 0)", db.LockKey("feed"))
}

var (
	appendChange  = appendEntry("$2::int8multirange")
	appendRemoval = appendEntry("(SELECT range_agg(r) FROM indexer_feed, unnest(heights * $2::int8multirange) r WHERE table_name = $1)")
)

// appendEntry returns the statement that logs some heights of table $1, unless there are none.
func appendEntry(heights string) string {
	return fmt.Sprintf(`INSERT INTO indexer_feed (seq, base, table_name, heights)
		SELECT head + %d * (SELECT sum(upper(r) - lower(r)) FROM unnest(changed) r), head, $1, changed
		FROM (SELECT coalesce(max(seq), 0) AS head, %s AS changed FROM indexer_feed) log WHERE NOT isempty(changed)`, Stride, heights)
}

type storedHeights = pgtype.Multirange[pgtype.Range[int64]]

func multirange(heights span.Set) storedHeights {
	stored := make(storedHeights, len(heights))
	for i, r := range heights {
		stored[i] = pgtype.Range[int64]{Lower: r.From, Upper: r.To + 1, LowerType: pgtype.Inclusive, UpperType: pgtype.Exclusive, Valid: true}
	}
	return stored
}

func setOf(stored storedHeights) span.Set {
	heights := make(span.Set, len(stored))
	for i, r := range stored {
		heights[i] = span.Range{From: r.Lower, To: r.Upper - 1}
	}
	return heights
}
