package readable

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Stamp is the height and the time of a row. The zero Stamp stands for no row.
type Stamp struct {
	Height int64
	Time   time.Time
}

// Around returns the last row before a time, and the first that is not. Times rise with heights,
// so it halves its way there and needs no index on them. The table must have a Time.
func (s Spec) Around(ctx context.Context, q pg.Querier, t time.Time) (before, after Stamp, err error) {
	lowest := "SELECT " + Height + ", " + quote(s.Time) + " FROM " + s.Ident() + " WHERE " + Height + " BETWEEN $1 AND $2 ORDER BY 1 LIMIT 1"
	for unknown := (span.Range{From: 1, To: span.MaxHeight}); !unknown.Empty(); {
		upper := unknown.Tail((unknown.Len() + 1) / 2)
		var row Stamp
		err := q.QueryRow(ctx, lowest, upper.From, upper.To).Scan(&row.Height, &row.Time)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			unknown.To = upper.From - 1
		case err != nil:
			return before, after, err
		case row.Time.Before(t):
			before = row
			unknown.From = row.Height + 1
		default:
			after = row
			unknown.To = upper.From - 1
		}
	}
	return before, after, nil
}
