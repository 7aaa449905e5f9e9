// Package snapshot records chain state on a monthly calendar. A Snapshotter
// says what is stored and takes one date; the Runner queues a job for each date
// that is due, commits it, and retries what failed.
package snapshot

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Snapshotter takes one kind of snapshot. The Runner calls Take for one date at a time.
type Snapshotter struct {
	Name string
	// Source is the URL that it reads, without secrets.
	Source string
	// Migrate creates its tables, or takes over lava-indexer's.
	Migrate func(ctx context.Context) error
	// StoredSQL lists the dates that have a row. Its columns are the fields of Stored.
	StoredSQL string
	// Take does all the fetching, with no transaction open, and returns what to write.
	// Beside an error it may still return a Save, for a failed row or the part that arrived.
	// A hopeless error makes the date a dead letter at once, to be tried again a day later.
	Take func(ctx context.Context, slot Slot) (Save, error)
	// Refresh, if set, updates what is derived from its tables. It is called after each commit and
	// each check, so that operators' edits show too.
	Refresh func(ctx context.Context) error
}

// Save writes one date. It must be safe to repeat, and makes no network call.
type Save func(ctx context.Context, tx pgx.Tx) error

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

// ErrNotReached means that the node has no block as late as the slot. The date
// stays missing, and is no failure.
var ErrNotReached = errors.New("the node has not reached this date")
