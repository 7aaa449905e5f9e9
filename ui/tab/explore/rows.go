package explore

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

const filterExample = "chain=NEAR cu>1000 memo~text 100-200"

// positionColumns say only where a row is, so they come after what it holds.
var positionColumns = []string{"timestamp", "tx_hash", "event_type", "tx_code", "tx_index", "event_idx", "record_idx"}

// rows is the page of one table.
type rows struct {
	*Tab
	query monitor.RowQuery
	list  *pager[monitor.Row]
	// heading is the latest page, for its table's name and columns. The fetch sets it.
	heading  atomic.Pointer[monitor.RowPage]
	scrolled int   // columns that are out of view to the left
	widths   []int // which only grow, so that the columns hold still
}

func newRows(t *Tab, q monitor.RowQuery) *rows {
	p := &rows{Tab: t, query: q}
	p.heading.Store(&monitor.RowPage{Table: q.Table})
	same := func(a, b monitor.Row) bool {
		return slices.EqualFunc(a.Cells, b.Cells, func(x, y *string) bool { return x == y || x != nil && y != nil && *x == *y })
	}
	p.list = newPager(t, same, func(ctx context.Context, m monitor.Monitor, after string) (monitor.Page[monitor.Row], error) {
		paged := q
		paged.After = after
		page, err := m.Rows(ctx, paged)
		if err == nil {
			p.heading.Store(&page)
		}
		return page.Page, err
	})
	p.list.live = !q.Ascending
	return p
}

func (p *rows) crumb() string     { return p.heading.Load().Table }
func (p *rows) Scope() keys.Scope { return keys.Rows }
func (p *rows) Refresh()          { p.list.refresh() }

func (p *rows) Act(action keys.Action) {
	q := p.query
	switch action {
	case keys.Filter:
		p.env.Ask(tab.Prompt{Label: "Filter", Placeholder: filterExample, Initial: q.Filter, Accept: func(typed string) error {
			q.Filter = typed
			p.requery(q)
			return nil
		}})
	case keys.Cycle:
		q.Ascending = !q.Ascending
		p.requery(q)
	case keys.Next:
		p.toTable(1)
	case keys.Prev:
		p.toTable(-1)
	case keys.Left:
		p.scrolled = max(p.scrolled-1, 0)
	case keys.Right:
		p.scrolled = max(min(p.scrolled+1, len(p.heading.Load().Columns)-2), 0)
	case keys.Open, keys.Copy:
		p.onRow(action)
	default:
		p.list.move(action)
	}
}

func (p *rows) requery(q monitor.RowQuery) {
	next := newRows(p.Tab, q)
	next.scrolled = p.scrolled
	p.replace(next)
}

func (p *rows) toTable(step int) {
	all := p.catalog.Answer.Tables
	if len(all) == 0 {
		return
	}
	at := max(slices.IndexFunc(all, func(t monitor.IndexedTable) bool { return t.Name == p.crumb() }), 0)
	q := p.query
	q.Table = all[(at+step+len(all))%len(all)].Name
	p.replace(newRows(p.Tab, q))
}

func (p *rows) onRow(action keys.Action) {
	row, ok := p.list.chosen()
	switch {
	case !ok:
	case action == keys.Copy:
		var fields []string
		for _, field := range p.fields(row) {
			fields = append(fields, field.String())
		}
		p.copy("the row", strings.Join(fields, ", "))
	case row.Hash == "":
		p.push(newBlock(p.Tab, row.Height))
	default:
		p.push(newTransaction(p.Tab, row.TxKey))
	}
}

// order returns the places of the columns, in the order in which they are shown.
func order(columns []monitor.Column) (places []int) {
	for i := range columns {
		places = append(places, i)
	}
	slices.SortStableFunc(places, func(a, b int) int {
		return slices.Index(positionColumns, columns[a].Name) - slices.Index(positionColumns, columns[b].Name)
	})
	return places
}

func cellOf(row monitor.Row, place int, column monitor.Column) draw.Line {
	switch {
	case place >= len(row.Cells) || row.Cells[place] == nil:
		return draw.Dim.S(format.Unknown)
	case column.Name == "block_height":
		return draw.Bold.S(format.Int(row.Height))
	case strings.HasSuffix(column.Name, "hash"):
		return draw.Blue.S(*row.Cells[place])
	case slices.Contains(positionColumns, column.Name):
		return draw.Dim.S(*row.Cells[place])
	}
	return draw.Plain.S(*row.Cells[place])
}

func (p *rows) fields(row monitor.Row) (fields []draw.Line) {
	columns := p.heading.Load().Columns
	for _, place := range order(columns) {
		if place < len(row.Cells) && row.Cells[place] != nil {
			fields = append(fields, draw.Cat(draw.Dim.S(columns[place].Name+" "), cellOf(row, place, columns[place])))
		}
	}
	return fields
}

// measure widens the columns for the rows near the cursor.
func (p *rows) measure(columns []monitor.Column, w int) {
	if len(p.widths) != len(columns) {
		p.widths = make([]int, len(columns))
	}
	near := p.list.items[min(max(p.list.Index-lookAhead, 0), len(p.list.items)):min(p.list.Index+lookAhead, len(p.list.items))]
	for place, column := range columns {
		widest := min(max(w/4, 19), 48)
		if strings.HasSuffix(column.Name, "hash") {
			widest = 12
		}
		for _, row := range near {
			p.widths[place] = max(p.widths[place], cellOf(row, place, column).Width())
		}
		p.widths[place] = max(min(p.widths[place], widest), min(draw.Plain.S(column.Name).Width(), 24))
	}
}

// listing keeps the height in view, and as many columns after the scrolled ones as fit. hidden counts the rest.
func (p *rows) listing(w int) (l listing[monitor.Row], hidden int) {
	columns := p.heading.Load().Columns
	p.measure(columns, w)
	var shown []int
	for i, place := range order(columns) {
		switch {
		case i > 0 && i <= p.scrolled:
		case len(shown) > 1 && (hidden > 0 || p.widths[place] > w):
			hidden++
		default:
			shown = append(shown, place)
			l.columns = append(l.columns, widget.Column{Title: columns[place].Name, Width: p.widths[place], Right: columns[place].Number})
			w -= p.widths[place] + 2
		}
	}
	l.cells = func(row monitor.Row) (cells []draw.Line) {
		for _, place := range shown {
			cells = append(cells, cellOf(row, place, columns[place]))
		}
		return cells
	}
	l.empty = "This table has no rows yet."
	if p.query.Filter != "" {
		l.empty, l.advice = "No row matches.", "/ changes the filter, as in "+filterExample+". n tries the next table."
	}
	return l, hidden
}

func (p *rows) View(w, h int) draw.Block {
	l, hidden := p.listing(w - 6)
	box := draw.Panel{Title: draw.Join(draw.Space(2), draw.Bold.S(p.crumb()), tab.FilterCaption(p.query.Filter).Clip(w/3)), Focused: true}
	if p.query.Ascending {
		box.Note = draw.Dim.S("oldest first")
	}
	if p.scrolled > 0 {
		box.Foot = draw.Accent.F("← %d", p.scrolled)
	}
	if hidden > 0 {
		box.Foot = draw.Dots(box.Foot, draw.Accent.F("%s →", format.Count(hidden, "more column")))
	}
	row, ok := p.list.selected()
	if !ok {
		return p.list.view(box, l, w, h)
	}
	lower := min(max(h/3, 4), 8)
	detail := draw.Titled("This row").Draw(w, lower, func(w, _ int) (out draw.Block) {
		for _, field := range p.fields(row) {
			if n := len(out); n > 0 && out[n-1].Width()+field.Width()+3 <= w {
				out[n-1] = draw.Cat(out[n-1], draw.Space(3), field)
			} else {
				out = append(out, field.Wrap(w)...)
			}
		}
		return out
	})
	return draw.Stack(p.list.view(box, l, w, h-lower), detail)
}
