package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/when"
	"github.com/basalt-indexer/basalt/internal/timeline"
)

// ErrNoBlocksThen means that a range of dates has no block that the nodes hold.
var ErrNoBlocksThen = errors.New("the nodes hold no block in that range")

// Calendar finds a chain's blocks by their time. It reads only headers.
type Calendar struct {
	chain Source
	line  timeline.Timeline
}

// NewCalendar returns the calendar of a chain.
func NewCalendar(chain Source) *Calendar {
	return &Calendar{chain: chain, line: timeline.Timeline{TimeOf: func(ctx context.Context, height int64) (time.Time, error) {
		batch, err := chain.Fetch(ctx, Request{Heights: span.At(height)})
		if err != nil {
			return time.Time{}, err
		}
		defer batch.Release()
		return batch.Blocks[0].Time, nil
	}}}
}

// Place is where a time falls among the blocks that the nodes hold.
type Place struct {
	// Height is the first of them that is not before the time, or the one above them all.
	Height int64
	// Unsure says that the nodes lack the block below, which may not be before the time either.
	Unsure bool
	// Held is the hull of the nodes' heights.
	Held span.Range
}

// Find returns the place of a time.
func (c *Calendar) Find(ctx context.Context, t time.Time) (Place, error) {
	var held span.Set
	for _, n := range c.chain.Nodes() {
		if n.Usable() {
			held = held.Add(n.Holds)
		}
	}
	place := Place{Height: held.Hull().To + 1, Held: held.Hull()}
	if len(held) == 0 {
		return place, errors.New("no node answers")
	}
	// From the top, until a block turns up that is before t.
	for i := len(held) - 1; i >= 0; i-- {
		r := held[i]
		top, err := c.line.Time(ctx, r.To)
		if err != nil || top.Before(t) {
			return place, err
		}
		place.Height, err = c.line.Search(ctx, r.From, r.To, t)
		place.Unsure = errors.Is(err, timeline.ErrBeforeOldest) || place.Height == r.From && r.From > 1
		if errors.Is(err, timeline.ErrBeforeOldest) {
			return place, nil
		}
		if err != nil || !place.Unsure {
			return place, err
		}
	}
	return place, nil
}

// Heights turns the ends of a range into heights, or 0 where it is open. A date beyond what the
// nodes hold is brought back to that, with a warning.
func (c *Calendar) Heights(ctx context.Context, asked when.Range) (heights span.Range, warnings []string, err error) {
	heights = asked.Heights()
	if asked.From.IsDate() {
		first, err := c.Find(ctx, asked.From.Start)
		switch {
		case err != nil:
			return heights, nil, fmt.Errorf("find the block for -from: %w", err)
		case first.Height > first.Held.To:
			return heights, nil, fmt.Errorf("%w: -from is after their newest, block %d", ErrNoBlocksThen, first.Held.To)
		case first.Unsure:
			warnings = append(warnings, fmt.Sprintf("-from: no node holds block %d, so this begins at %d; if the chain is older, add an archive node", first.Height-1, first.Height))
		}
		heights.From = first.Height
	}
	if asked.To.IsDate() {
		next, err := c.Find(ctx, asked.To.End)
		switch {
		case err != nil:
			return heights, nil, fmt.Errorf("find the block for -to: %w", err)
		case next.Height == next.Held.From:
			return heights, nil, fmt.Errorf("%w: -to is before their oldest, block %d", ErrNoBlocksThen, next.Held.From)
		case next.Height > next.Held.To:
			warnings = append(warnings, fmt.Sprintf("-to: the chain has not come that far, so this ends at its newest block, %d", next.Held.To))
		}
		heights.To = next.Height - 1
	}
	if heights.To > 0 && heights.Empty() {
		return heights, warnings, fmt.Errorf("%w: -from is at block %d and -to at %d", ErrNoBlocksThen, heights.From, heights.To)
	}
	return heights, warnings, nil
}
