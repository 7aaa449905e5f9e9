package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// remove deletes what is stored at the load's heights, and returns the name of a temporary table
// with the rows if the handler keeps a rollup.
func remove(ctx context.Context, tx pgx.Tx, l *load, place int) (removed string, err error) {
	table := l.handler.Table().Ident()
	deleteRows := "DELETE FROM " + table + " WHERE block_height BETWEEN $1 AND $2"
	if _, ok := l.handler.(events.Rollup); ok {
		removed = fmt.Sprintf("pg_temp.basalt_removed_%d", place)
		if _, err := tx.Exec(ctx, "CREATE TABLE "+removed+" (LIKE "+table+") ON COMMIT DROP"); err != nil {
			return "", err
		}
		deleteRows = "WITH gone AS (" + deleteRows + " RETURNING *) INSERT INTO " + removed + " SELECT * FROM gone"
	}
	batch := &pgx.Batch{}
	for _, r := range l.heights {
		batch.Queue(deleteRows, r.From, r.To)
		batch.Queue("DELETE FROM indexer_anomalies WHERE block_height BETWEEN $1 AND $2 AND handler = $3", r.From, r.To, l.handler.Name())
	}
	return removed, tx.SendBatch(ctx, batch).Close()
}

// Spool gathers one handler's rows in temporary files, so that any number of them can replace
// their heights in one transaction that waits for no node.
type Spool struct {
	handler         events.Handler
	heights         span.Set
	entries         events.Entries
	rows, anomalies *os.File
}

// NewSpool returns an empty spool. Its files have no name, so they go when it is closed or
// the process dies.
func NewSpool(handler events.Handler) (*Spool, error) {
	s := &Spool{handler: handler, entries: events.Entries{}}
	for _, file := range []**os.File{&s.rows, &s.anomalies} {
		var err error
		*file, err = os.CreateTemp("", "basalt-spool-")
		if err == nil {
			err = os.Remove((*file).Name())
		}
		if err != nil {
			s.Close()
			return nil, fmt.Errorf("make a temporary file; set TMPDIR to a writable folder: %w", err)
		}
	}
	return s, nil
}

// Add appends those of rows, which must be resolved, that lie in heights.
func (s *Spool) Add(heights span.Set, rows *events.Rows) error {
	_, rowsErr := s.rows.Write(rows.Data.Within(heights))
	_, anomaliesErr := s.anomalies.Write(rows.Anomalies.Within(heights))
	if err := errors.Join(rowsErr, anomaliesErr); err != nil {
		return fmt.Errorf("keep the fetched rows; set TMPDIR to a folder with room, or take a smaller range: %w", err)
	}
	s.heights = s.heights.Union(heights)
	s.entries.Add(rows)
	return nil
}

// Close frees the files.
func (s *Spool) Close() {
	_ = s.rows.Close()
	_ = s.anomalies.Close()
}

// Replace puts the spools' rows in place of whatever is stored at their heights, and covers
// those heights, in one transaction that is on disk when it returns. The spools come in the
// order of w.Handlers, and marks are of blocks that their rows came from. It may be repeated.
func (w Writer) Replace(ctx context.Context, spools []*Spool, marks ...cosmos.Mark) (count Count, err error) {
	const whole = 1 << 62
	var loads []*load
	for _, s := range spools {
		if len(s.heights) > 0 {
			loads = append(loads, &load{
				handler: s.handler, heights: s.heights, entries: s.entries, hasAnomalies: true,
				rows: io.NewSectionReader(s.rows, 0, whole), anomalies: io.NewSectionReader(s.anomalies, 0, whole),
			})
		}
	}
	err = w.DB.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := w.DB.Lock(ctx, tx, replaceLock); err != nil {
			return err
		}
		count, err = w.replace(ctx, tx, loads, slices.Clone(marks))
		return err
	})
	return count, err
}

// replaceLock is needed since two replacements would each miss the other's rows, and leave the coverage unchanged.
const replaceLock = "replace"

// replace writes loads in the place of all that is stored at their heights. The caller holds replaceLock.
func (w Writer) replace(ctx context.Context, tx pgx.Tx, loads []*load, marks []cosmos.Mark) (Count, error) {
	if err := readCoverage(ctx, tx, loads); err != nil {
		return Count{}, err
	}
	for _, l := range loads {
		if len(l.expired) > 0 && !l.uncover {
			return Count{}, ErrExpired
		}
		l.hasOldRows = true
	}
	return w.write(ctx, tx, loads, marks)
}
