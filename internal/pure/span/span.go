// Package span is the algebra of block-height ranges. It does no I/O.
package span

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxHeight is the highest height Basalt accepts. It leaves room for arithmetic on ranges.
const MaxHeight int64 = 1 << 53

// Range is the heights From to To, both included. It is empty when To is below From.
type Range struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// At returns the range that holds only height.
func At(height int64) Range { return Range{height, height} }

// Empty reports whether r holds no height.
func (r Range) Empty() bool { return r.To < r.From }

// Len returns the number of heights in r.
func (r Range) Len() int64 { return max(0, r.To-r.From+1) }

// Contains reports whether height is in r.
func (r Range) Contains(height int64) bool { return r.From <= height && height <= r.To }

// Covers reports whether every height of other is in r.
func (r Range) Covers(other Range) bool {
	return other.Empty() || r.From <= other.From && other.To <= r.To
}

// Intersect returns the heights in both ranges, which may be none.
func (r Range) Intersect(other Range) Range {
	return Range{max(r.From, other.From), min(r.To, other.To)}
}

// Head returns the lowest n heights of r.
func (r Range) Head(n int64) Range { return Range{r.From, min(r.To, r.From+n-1)} }

// Tail returns the highest n heights of r.
func (r Range) Tail(n int64) Range { return Range{max(r.From, r.To-n+1), r.To} }

// Halves splits a range of two or more heights in the middle.
func (r Range) Halves() (low, high Range) {
	low = r.Head(r.Len() / 2)
	return low, Range{low.To + 1, r.To}
}

// String returns "7" or "7-9", the form that Parse reads.
func (r Range) String() string {
	if r.From == r.To {
		return strconv.FormatInt(r.From, 10)
	}
	return fmt.Sprintf("%d-%d", r.From, r.To)
}

// Parse reads a height or a range as people type it or copy it from the screen:
// "7", "7-9", "7..9" or "1,000–2,000".
func Parse(s string) (Range, error) {
	plain := strings.NewReplacer(",", "", "_", "", "–", "-", "..", "-").Replace(s)
	first, last, isRange := strings.Cut(plain, "-")
	if !isRange {
		last = first
	}
	from, errFrom := strconv.ParseInt(strings.TrimSpace(first), 10, 64)
	to, errTo := strconv.ParseInt(strings.TrimSpace(last), 10, 64)
	switch {
	case errFrom != nil || errTo != nil || from < 1 || to < 1 || from > MaxHeight || to > MaxHeight:
		return Range{}, fmt.Errorf("%q is not a height or a range: write it like 120 or 120-180", s)
	case to < from:
		return Range{}, fmt.Errorf("range %q ends before it starts: write the lower height first", s)
	}
	return Range{from, to}, nil
}
