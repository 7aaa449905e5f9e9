// Package snapshot records chain state on a monthly calendar. A Snapshotter
// says what is stored and takes one date; the Runner decides what is due,
// shares the work between hosts, commits, and retries what failed.
package snapshot

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/store"
)

// Snapshotter takes one kind of snapshot. The Runner calls Take for one date at a time.
type Snapshotter interface {
	Name() string
	// Source is the URL that it reads, without secrets.
	Source() string
	// Migrate creates its tables, or takes over lava-indexer's.
	Migrate(ctx context.Context) error
	// Stored lists the dates that have a row.
	Stored(ctx context.Context) ([]Stored, error)
	// Take does all the fetching, with no transaction open, and returns what to write.
	// Beside an error it may still return a Save, for a failed row or the part that arrived.
	Take(ctx context.Context, slot Slot) (Save, error)
}

// Save writes one date. It must be safe to repeat, and makes no network call.
type Save func(ctx context.Context, tx pgx.Tx) error

// Refresher is a Snapshotter that keeps something derived from its tables. It
// is asked after each commit and each check, so that operators' edits show too.
type Refresher interface {
	Refresh(ctx context.Context) error
}

// Stored is the row of one date.
type Stored struct {
	Date   string
	Height int64 // 0 if the snapshot belongs to no block
	OK     bool
	// Complete is false for a date that is to be taken again, even if it is OK.
	Complete bool
	// Note is the error of a failed date, or what an incomplete one lacks.
	Note string
}

// QueryStored runs a query whose columns are the fields of Stored.
func QueryStored(ctx context.Context, db store.Querier, sql string) ([]Stored, error) {
	rows, _ := db.Query(ctx, sql)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Stored])
}

// ErrNotReached means that the node has no block as late as the slot. The date
// stays missing, and is no failure.
var ErrNotReached = errors.New("the node has not reached this date")

type lasting struct{ error }

func (l lasting) Unwrap() error { return l.error }

// Lasting marks a failure that only a change of node, key or plan will mend,
// so that it is retried once a day rather than at the next check.
func Lasting(err error) error { return lasting{err} }

// IsLasting reports whether err was marked by Lasting.
func IsLasting(err error) bool { return errors.As(err, new(lasting)) }
