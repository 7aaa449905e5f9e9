// Package truth compares what an indexer stored with what the chain holds, in both directions.
package truth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// Source knows the right rows of each height, in event order. A [sim.Chain] is one.
type Source interface {
	Payments(height int64) []sim.Payment
}

// Want is what the database should hold.
type Want struct {
	From, To int64   // the covered heights, and no others
	Holes    []int64 // heights between them that must be neither covered nor stored
	Partial  bool    // the run is unfinished: check only that covered and stored agree
	REST     bool    // some rows came from REST, which counts event_idx differently
	Rollup   bool    // mv_relay_daily must equal the GROUP BY
	Schema   string  // default "app"
}

// Summary describes a database that passed.
type Summary struct {
	Heights, Rows int64
}

// Mismatch is the error for a database that differs from the truth.
type Mismatch struct {
	Count    int
	Examples []string // the first few
}

func (m *Mismatch) Error() string {
	return fmt.Sprintf("%d differences from the truth:\n  %s", m.Count, strings.Join(m.Examples, "\n  "))
}

func (m *Mismatch) add(format string, args ...any) {
	m.Count++
	if m.Count <= 10 {
		m.Examples = append(m.Examples, fmt.Sprintf(format, args...))
	}
}

// Check reads the database at url in one snapshot, so it may run beside an indexer.
func Check(ctx context.Context, url string, source Source, want Want) (Summary, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return Summary{}, err
	}
	config.RuntimeParams["search_path"] = pgx.Identifier{cmp.Or(want.Schema, "app")}.Sanitize()
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return Summary{}, err
	}
	c := &checker{source: source, want: want}
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if err := c.coverage(ctx, tx); err != nil {
			return fmt.Errorf("read coverage: %w", err)
		}
		if err := c.payments(ctx, tx); err != nil {
			return fmt.Errorf("read payments: %w", err)
		}
		if want.Rollup {
			return c.rollup(ctx, tx)
		}
		return nil
	})
	if err == nil && c.found.Count > 0 {
		err = &c.found
	}
	return c.summary, errors.Join(err, conn.Close(ctx))
}

type checker struct {
	source  Source
	want    Want
	covered []bool // from want.From on
	summary Summary
	found   Mismatch
}

func (c *checker) coverage(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, `SELECT from_height, to_height FROM indexer_ranges WHERE handler = 'lava_relay_payment'`)
	c.covered = make([]bool, c.want.To-c.want.From+1)
	var from, to int64
	_, err := pgx.ForEachRow(rows, []any{&from, &to}, func() error {
		if from < c.want.From || to > c.want.To {
			c.found.add("range %d-%d reaches outside %d-%d", from, to, c.want.From, c.want.To)
		}
		for height := max(from, c.want.From); height <= min(to, c.want.To); height++ {
			c.covered[height-c.want.From] = true
		}
		return nil
	})
	for i, covered := range c.covered {
		height := c.want.From + int64(i)
		switch hole := slices.Contains(c.want.Holes, height); {
		case covered && hole:
			c.found.add("height %d is covered, but should be a hole", height)
		case covered:
			c.summary.Heights++
		case !hole && !c.want.Partial:
			c.found.add("height %d is not covered", height)
		}
	}
	return err
}
