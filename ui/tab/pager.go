package tab

import (
	"slices"

	"github.com/basalt-indexer/basalt/ui/widget"
)

// PageSize is how many rows a Pager holds: a stride either side of the cursor's
// own, which is more than any screen shows.
const (
	PageSize = 3 * stride
	stride   = 100
)

// Pager is a cursor on a long list of which only the nearby rows are loaded.
type Pager[T any] struct {
	widget.Cursor
	Total  int
	offset int
	rows   []T
}

// Offset is where the page that the cursor needs begins.
func (p *Pager[T]) Offset() int { return max(p.Index/stride-1, 0) * stride }

// Row gives row i, if it is loaded.
func (p *Pager[T]) Row(i int) (row T, ok bool) {
	if i -= p.offset; i >= 0 && i < len(p.rows) {
		return p.rows[i], true
	}
	return row, false
}

// Selected gives the row under the cursor, if it is loaded.
func (p *Pager[T]) Selected() (T, bool) { return p.Row(p.Index) }

// Load takes a page, and keeps the cursor on the row that it was on.
func (p *Pager[T]) Load(offset int, rows []T, total int, same func(a, b T) bool) {
	if was, ok := p.Selected(); ok {
		if i := slices.IndexFunc(rows, func(row T) bool { return same(was, row) }); i >= 0 {
			p.Index = offset + i
		}
	}
	p.offset, p.rows, p.Total = offset, rows, total
	p.Clamp(total)
}
