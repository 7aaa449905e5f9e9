// Package when reads the ends of a range as people type them: a height, a day or a moment.
package when

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Bound is one end of a range, which includes it. The zero Bound leaves that end open.
type Bound struct {
	Height int64
	// Start and End are set in place of Height: the first instant of the day or second, and the one after its last.
	Start, End time.Time
}

// IsDate reports whether the bound is given by time.
func (b Bound) IsDate() bool { return !b.End.IsZero() }

var layouts = []struct {
	layout string
	length time.Duration
}{
	{time.DateOnly, 24 * time.Hour},
	{"2006-01-02T15:04", time.Minute},
	{"2006-01-02T15:04Z07:00", time.Minute},
	{"2006-01-02T15:04:05", time.Second},
	{"2006-01-02T15:04:05Z07", time.Second}, // as psql prints it
	{time.RFC3339, time.Second},
}

// Parse reads 4912340, 4,912,340, 2025-01-31, "2025-01-31 14:30" or RFC 3339. A time without a zone is UTC.
func Parse(typed string) (Bound, error) {
	typed = strings.TrimSpace(typed)
	height, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "").Replace(typed), 10, 64)
	if err == nil && height >= 0 && height <= span.MaxHeight {
		return Bound{Height: height}, nil
	}
	for _, form := range layouts {
		start, err := time.Parse(form.layout, strings.Replace(typed, " ", "T", 1))
		if err != nil {
			continue
		}
		if start.Nanosecond() != 0 {
			form.length = time.Microsecond
		}
		return Bound{Start: start.UTC(), End: start.UTC().Add(form.length)}, nil
	}
	return Bound{}, fmt.Errorf("want a height from 1 to %d, or a date in UTC such as 2025-01-31 or 2025-01-31T14:30", span.MaxHeight)
}

// Range is the blocks from one bound to another.
type Range struct{ From, To Bound }

// HasDate reports whether either end is given by time.
func (r Range) HasDate() bool { return r.From.IsDate() || r.To.IsDate() }

// Heights returns the ends that are heights. The others are 0.
func (r Range) Heights() span.Range { return span.Range{From: r.From.Height, To: r.To.Height} }

// Check refuses ends of one kind that are in the wrong order.
func (r Range) Check() error {
	if r.To.Height > 0 && r.To.Height < r.From.Height || r.To.IsDate() && !r.From.Start.Before(r.To.End) {
		return errors.New("-to is below -from")
	}
	return nil
}
