// Package retention decides which heights are older than indexer.keep, and removes them in small steps.
package retention

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// stepRows is about how many rows one transaction removes. It always takes whole heights.
	stepRows   = 10_000
	askTimeout = 30 * time.Second
)

// Keeper applies one age to some handlers' tables. It serves one goroutine.
type Keeper struct {
	writer   commit.Writer
	chain    source.Source
	calendar *source.Calendar
	keep     time.Duration
}

// New returns a keeper that does nothing unasked.
func New(db *pg.DB, chain source.Source, handlers []events.Handler, keep time.Duration) *Keeper {
	return &Keeper{writer: commit.Writer{DB: db, Handlers: handlers}, chain: chain, calendar: source.NewCalendar(chain), keep: keep}
}

// Cut is where the kept blocks begin. The zero Cut keeps everything.
type Cut struct {
	Time   time.Time // blocks before it are too old
	Height int64     // the highest that is known to be, or 0
	// Unasked is why the nodes could not be asked. Height then goes by the stored rows alone.
	Unasked error
}

// FindCut measures age from the newest block, or from now if that is earlier. So neither a halted
// chain, a wrong clock nor a node's false time empties the tables.
func (k *Keeper) FindCut(ctx context.Context) (cut Cut, err error) {
	var newest time.Time
	for _, n := range k.chain.Nodes() {
		if n.Usable() && n.LatestTime.After(newest) {
			newest = n.LatestTime
		}
	}
	if newest.IsZero() {
		return Cut{Unasked: errors.New("no node has shown its newest block")}, nil
	}
	cut.Time = newest.Add(-k.keep)
	if now := time.Now(); now.Before(newest) {
		cut.Time = now.Add(-k.keep)
	}
	asking, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	place, unasked := k.calendar.Find(asking, cut.Time)
	cut.Unasked = unasked
	byNodes := unasked == nil && !place.Unsure
	if byNodes {
		cut.Height = place.Height - 1
	}
	ceiling := span.MaxHeight
	for _, h := range k.writer.Handlers {
		old, young, err := events.Specs(h)[0].Around(ctx, k.writer.DB.Pool, cut.Time)
		if err != nil {
			return Cut{}, err
		}
		if !byNodes {
			cut.Height = max(cut.Height, old.Height)
		}
		if young.Height > 0 {
			ceiling = min(ceiling, young.Height-1)
		}
	}
	cut.Height = min(cut.Height, ceiling)
	return cut, nil
}

// Remove expires what is stored up to the cut. It rests between steps for as long as they take.
func (k *Keeper) Remove(ctx context.Context, cut Cut) error {
	var failures []error
	for _, h := range k.writer.Handlers {
		if err := k.removeOf(ctx, h, cut); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", h.Table().Name, err))
		}
	}
	return errors.Join(failures...)
}

func (k *Keeper) removeOf(ctx context.Context, h events.Handler, cut Cut) error {
	rows := stepRows
	for left := (span.Range{From: 1, To: cut.Height}); !left.Empty(); {
		began := time.Now()
		step, err := k.nextStep(ctx, h, left, cut.Time, rows)
		if err == nil && step.Empty() {
			return nil
		}
		if err == nil {
			err = k.writer.Expire(ctx, h, step)
		}
		switch {
		case err == nil:
			left.From = step.To + 1
		case (pg.IsTimeout(err) || commit.IsContention(err)) && rows > 1:
			rows /= 2
		default:
			return err
		}
		if err := sleep.For(ctx, time.Since(began)); err != nil {
			return err
		}
	}
	return nil
}

// nextStep returns the lowest heights that hold about so many rows, or none if nothing is stored
// there. Whatever the cut's height, a step ends before the first row that is not too old.
func (k *Keeper) nextStep(ctx context.Context, h events.Handler, within span.Range, before time.Time, rows int) (step span.Range, err error) {
	err = k.writer.DB.Pool.QueryRow(ctx, `
		SELECT coalesce(least(min(block_height),
				(SELECT min(from_height) FROM indexer_ranges WHERE handler = $5 AND from_height BETWEEN $1 AND $2),
				(SELECT min(height) FROM indexer_failures WHERE handler = $5 AND height BETWEEN $1 AND $2)), $2 + 1),
			least($2, CASE WHEN count(*) = $4 THEN max(block_height) END, min(block_height) FILTER (WHERE timestamp >= $3) - 1)
		FROM (SELECT block_height, timestamp FROM `+h.Table().Ident()+`
			WHERE block_height BETWEEN $1::bigint AND $2::bigint ORDER BY 1 LIMIT $4) AS lowest`,
		within.From, within.To, before, rows, h.Name()).Scan(&step.From, &step.To)
	return step, err
}
