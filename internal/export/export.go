// Package export writes a handler's table out as CSV, JSON lines or Parquet. Rows stream through
// from one snapshot, so memory does not grow with them.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// Format is a kind of file. It is also its extension.
type Format string

// The formats.
const (
	CSV     Format = "csv"
	JSON    Format = "json"
	Parquet Format = "parquet"
)

// Formats lists them all.
var Formats = []Format{CSV, JSON, Parquet}

// progressRows is how many rows pass between two reports.
const progressRows = 8192

// Export is some rows of a table, and where they go.
type Export struct {
	Table   readable.Table
	Heights span.Range
	Format  Format
	// Path is a file, or with ByDay a folder for a file a day. If it is empty, the rows go to Out.
	Path  string
	ByDay bool
	Out   io.Writer

	Progress func(rows int64, done float64)
	Warn     func(string)
}

// Written counts what an export wrote.
type Written struct {
	Rows, Bytes int64
	Files       int
}

// encoder writes the rows of one file. Values are as readable.Binary gives them, and are only lent.
type encoder interface {
	add(values [][]byte) error
	finish() error
}

// Run writes the rows in order. tx must see one snapshot. A file gets its name only once it is whole.
func (e Export) Run(ctx context.Context, tx pgx.Tx) (Written, error) {
	// One statement reads it all. Unsorted, its first row comes at once and it needs no temporary files.
	if _, err := tx.Exec(ctx, "SET LOCAL statement_timeout = 0; SET LOCAL enable_sort = off"); err != nil {
		return Written{}, err
	}
	var stored span.Range
	err := tx.QueryRow(ctx, "SELECT coalesce(min(t.block_height), 1), coalesce(max(t.block_height), 0) FROM "+e.Table.Ident()+" t"+e.where()).
		Scan(&stored.From, &stored.To)
	if err != nil {
		return Written{}, err
	}
	out := &output{Export: e}
	defer out.abandon()
	if e.Format == Parquet {
		out.layout, err = e.parquetLayout(ctx, tx)
	}
	if err == nil && !e.ByDay {
		err = out.open(e.Path)
	}
	if err == nil {
		err = e.copyRows(ctx, tx, stored, out)
	}
	if err == nil {
		err = out.close()
	}
	return out.written, err
}

func (e Export) where() string {
	return fmt.Sprintf(" WHERE t.block_height BETWEEN %d AND %d", e.Heights.From, e.Heights.To)
}

func (e Export) copyRows(ctx context.Context, tx pgx.Tx, stored span.Range, out *output) error {
	bulk, err := e.Table.Bulk(ctx, tx)
	if err != nil {
		return err
	}
	// Closing the rows would otherwise read all the rest of them.
	ctx, stop := context.WithCancel(ctx)
	rows, _ := tx.Query(ctx, bulk.Select+e.where()+" ORDER BY "+e.Table.Order(), readable.Binary)
	defer rows.Close()
	defer stop()
	heightAt := e.Table.Place(readable.Height)
	timeAt := e.Table.Place(e.Table.Time)
	for rows.Next() {
		values := rows.RawValues()
		bulk.PutNames(values)
		if e.ByDay {
			if err := out.turnTo(time.UnixMicro(readable.UnixMicro(values[timeAt]))); err != nil {
				return err
			}
		}
		if err := out.encoder.add(values); err != nil {
			return err
		}
		out.written.Rows++
		if out.written.Rows%progressRows == 0 {
			e.Progress(out.written.Rows, float64(readable.Int(values[heightAt])-stored.From)/float64(stored.Len()))
		}
	}
	return rows.Err()
}

// ParseFormat reads a format's name.
func ParseFormat(name string) (Format, error) {
	if name == "jsonl" || name == "ndjson" {
		return JSON, nil
	}
	if !slices.Contains(Formats, Format(name)) {
		return "", errors.New("want csv, json or parquet")
	}
	return Format(name), nil
}
