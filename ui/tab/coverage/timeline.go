package coverage

import (
	"math/bits"
	"sort"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/ui/draw"
)

// state is what has become of a height.
type state int

const (
	indexed state = iota
	inFlight
	missing
	dead
	dismissed
	unreachable
	expired
	states
)

var looks = [states]struct {
	draw.Cell
	name string
}{
	indexed:     {draw.Cell{Glyph: '█', Ink: draw.Good}, "indexed"},
	inFlight:    {draw.Cell{Glyph: '▒', Ink: draw.Accent}, "in flight"},
	missing:     {draw.Cell{Glyph: '░', Ink: draw.Rule}, "missing"},
	dead:        {draw.Cell{Glyph: '✕', Ink: draw.Bad | draw.Reverse}, "dead"},
	dismissed:   {draw.Cell{Glyph: '○', Ink: draw.Violet}, "dismissed"},
	unreachable: {draw.Cell{Glyph: '╌', Ink: draw.Warn}, "on no node"},
	expired:     {draw.Cell{Glyph: '▁', Ink: draw.Dim}, "expired"},
}

var partly = draw.Cell{Glyph: '▓', Ink: draw.Good}

func (s state) glyph() draw.Line { return draw.Cells([]draw.Cell{looks[s].Cell}) }

func (s state) label() draw.Line { return draw.Cat(s.glyph(), draw.Plain.S(" "+looks[s].name)) }

// stretch is a run of heights in one state.
type stretch struct {
	span.Range
	state state
}

// timeline is a handler's window cut into stretches, in order and without gaps.
type timeline struct {
	handler    string
	window     span.Range
	stretches  []stretch
	anyExpired bool
}

func newTimeline(c monitor.Coverage) timeline {
	t := timeline{handler: c.Handler, window: c.Window, anyExpired: c.Expired.Overlaps(c.Window)}
	rest := span.NewSet(c.Window)
	take := func(s state, heights span.Set) {
		for _, r := range rest.Intersect(heights) {
			t.stretches = append(t.stretches, stretch{r, s})
		}
		rest = rest.Subtract(heights)
	}
	take(indexed, c.Indexed)
	take(expired, c.Expired)
	take(inFlight, c.InFlight)
	take(dead, c.Dead)
	take(dismissed, c.Dismissed)
	take(unreachable, c.Unreachable)
	take(missing, rest)
	sort.Slice(t.stretches, func(i, j int) bool { return t.stretches[i].From < t.stretches[j].From })
	return t
}

// search gives the index of the first stretch that ends at or after height.
func (t timeline) search(height int64) int {
	return sort.Search(len(t.stretches), func(i int) bool { return t.stretches[i].To >= height })
}

// within gives the stretches that touch r.
func (t timeline) within(r span.Range) []stretch {
	if r.Empty() {
		return nil
	}
	return t.stretches[t.search(r.From):min(t.search(r.To)+1, len(t.stretches))]
}

type tally [states]int64

func (t timeline) count(r span.Range) (n tally) {
	for _, s := range t.within(r) {
		n[s.state] += s.Intersect(r).Len()
	}
	return n
}

// cell shows the state that most needs to be seen, however few heights have it:
// a cell is solid only if it has no hole at all.
func (n tally) cell() draw.Cell {
	for _, s := range [...]state{dead, inFlight, dismissed} {
		if n[s] > 0 {
			return looks[s].Cell
		}
	}
	switch {
	case n[indexed] > 0 && n[missing]+n[unreachable] > 0:
		return partly
	case n[indexed] > 0:
		return looks[indexed].Cell
	case n[missing] > 0:
		return looks[missing].Cell
	case n[unreachable] > 0:
		return looks[unreachable].Cell
	case n[expired] > 0:
		return looks[expired].Cell
	}
	return draw.Cell{}
}

func (s stretch) isHole() bool {
	return s.state != indexed && s.state != inFlight && s.state != expired
}

// hole finds the nearest hole that starts after height (step 1) or before it
// (step -1), going round the ends.
func (t timeline) hole(height int64, step int) (stretch, bool) {
	n := len(t.stretches)
	at := t.search(height)
	if at < n && (t.stretches[at].From-height)*int64(step) > 0 {
		at -= step
	}
	for i := 1; i <= n; i++ {
		if s := t.stretches[(at+i*step+2*n)%n]; s.isHole() {
			return s, true
		}
	}
	return stretch{}, false
}

// ruler shares a range of heights out among cells. With fewer heights than
// cells, a height takes several.
type ruler struct {
	span.Range
	cells int
}

func (r ruler) start(cell int) int64 {
	hi, lo := bits.Mul64(uint64(r.Len()), uint64(cell))
	offset, _ := bits.Div64(hi, lo, uint64(r.cells))
	return r.From + int64(offset)
}

// heights gives the heights of a cell: always at least one.
func (r ruler) heights(cell int) span.Range {
	from := r.start(cell)
	return span.Range{From: from, To: max(r.start(cell+1)-1, from)}
}

// cellOf gives the first cell that holds height, or the nearest one.
func (r ruler) cellOf(height int64) int {
	return sort.Search(r.cells-1, func(cell int) bool { return r.heights(cell).To >= height })
}
