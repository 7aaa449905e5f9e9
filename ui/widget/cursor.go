// Package widget has the lists, tables and charts that the tabs share. Each
// accepts any size and any number, however small, large or undefined.
package widget

import (
	"slices"

	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
)

// Cursor is the selected row of a list, and how far the list is scrolled.
type Cursor struct {
	Index int
	top   int
	page  int
}

// Move obeys one of the Lists keys, and reports whether action was one.
func (c *Cursor) Move(action keys.Action, total int) bool {
	switch action {
	case keys.Up:
		c.Index--
	case keys.Down:
		c.Index++
	case keys.PageUp:
		c.Index -= max(c.page, 1)
	case keys.PageDown:
		c.Index += max(c.page, 1)
	case keys.First:
		c.Index = 0
	case keys.Last:
		c.Index = total
	default:
		return false
	}
	c.Clamp(total)
	return true
}

// Clamp keeps the cursor on a row, or on 0 where there is none.
func (c *Cursor) Clamp(total int) { c.Index = max(min(c.Index, total-1), 0) }

// Window scrolls as little as keeps the cursor among h rows, and gives the rows
// to show: from from up to, but not including, to.
func (c *Cursor) Window(total, h int) (from, to int) {
	c.Clamp(total)
	c.page = max(h, 0)
	c.top = max(min(c.top, c.Index, total-h), c.Index-max(h, 1)+1, 0)
	return c.top, min(c.top+c.page, total)
}

// Follow keeps the cursor on the same row when a list is replaced.
func Follow[T any](c *Cursor, old, fresh []T, same func(a, b T) bool) {
	if c.Index < len(old) {
		if i := slices.IndexFunc(fresh, func(row T) bool { return same(old[c.Index], row) }); i >= 0 {
			c.Index = i
		}
	}
	c.Clamp(len(fresh))
}

// Scroll is how far a text without a cursor is scrolled.
type Scroll struct {
	at   Cursor
	last int
}

// Move obeys one of the Lists keys, and reports whether action was one.
func (s *Scroll) Move(action keys.Action) bool { return s.at.Move(action, s.last+1) }

// Around draws the lines in view inside a panel, which says so if more follow.
func (s *Scroll) Around(panel draw.Panel, w, h int, lines draw.Block) draw.Block {
	s.at.page = max(h-2, 0)
	s.last = max(len(lines)-s.at.page, 0)
	s.at.Clamp(s.last + 1)
	if s.at.Index < s.last {
		panel.Status = draw.Accent.S("↓ more")
	}
	return panel.Around(w, h, lines[s.at.Index:])
}
