package explore

import (
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

const (
	// lookAhead is how many items below the cursor are kept loaded.
	lookAhead = 60
	// maxItems is how many stay in memory. Those far above the cursor give way.
	maxItems = 10_000
)

// pager is a list of unknown length, which loads its next page as the cursor nears the end.
// A live one takes in new items while the cursor is at the top, and holds still otherwise.
type pager[Item any] struct {
	widget.Cursor
	tab   *Tab
	query tab.Query[string, monitor.Page[Item]]
	same  func(a, b Item) bool
	live  bool
	// arrived, if set, is called after each page.
	arrived func()

	items    []Item
	next     string
	searched int64
	dropped  int // from the start of items
	turn     int // the tab's turns when the list was last in view
}

func newPager[Item any](t *Tab, same func(a, b Item) bool, fetch func(context.Context, monitor.Monitor, string) (monitor.Page[Item], error)) *pager[Item] {
	p := &pager[Item]{tab: t, same: same, live: true}
	p.query.Fetch = fetch
	p.query.Arrived = func(string, monitor.Page[Item]) { p.receive(p.query.Asked, p.query.Answer) }
	return p
}

func (p *pager[Item]) receive(after string, page monitor.Page[Item]) {
	switch {
	case after == "":
		p.restart(page)
	case after == p.next:
		p.items = slices.Concat(p.items, page.Items)
		p.next = page.Next
	}
	p.searched = page.Searched
	if extra := min(len(p.items)-maxItems, p.Index); extra > 0 {
		p.items = p.items[extra:]
		p.Index -= extra
		p.dropped += extra
	}
	if p.turn != p.tab.turns {
		return
	}
	if p.arrived != nil {
		p.arrived()
	}
	p.wantMore()
}

// restart takes a fresh first page. If that would not fill the screen, the items after it stay.
func (p *pager[Item]) restart(page monitor.Page[Item]) {
	items, next := page.Items, page.Next
	if n := len(items); n > 0 && n < lookAhead && next != "" && len(p.items) < 4*lookAhead {
		last := slices.IndexFunc(p.items, func(old Item) bool { return p.same(old, page.Items[n-1]) })
		if last >= 0 {
			items, next = slices.Concat(items, p.items[last+1:]), p.next
		}
	}
	if p.Index > 0 {
		widget.Follow(&p.Cursor, p.items, items, p.same)
	}
	p.items = items
	p.next = next
	p.dropped = 0
}

func (p *pager[Item]) wantMore() {
	if p.next != "" && p.turn == p.tab.turns && len(p.items) < p.Index+lookAhead {
		p.query.Ask(p.tab.env, p.next)
	}
}

// following reports whether the list takes in new items now. It is false for a search,
// which costs too much to repeat each second.
func (p *pager[Item]) following() bool {
	return p.live && p.Index == 0 && p.dropped == 0 && p.searched == 0
}

func (p *pager[Item]) refresh() {
	p.turn = p.tab.turns
	switch {
	case isFinal(p.query.Err):
	case !p.query.Loaded || p.following():
		p.query.Ask(p.tab.env, "")
	default:
		p.wantMore()
	}
}

// move obeys one of the Lists keys.
func (p *pager[Item]) move(action keys.Action) {
	p.Move(action, len(p.items))
	if action == keys.First && p.dropped > 0 {
		p.query.Ask(p.tab.env, "")
		return
	}
	p.wantMore()
}

func (p *pager[Item]) selected() (item Item, ok bool) {
	if p.Index < len(p.items) {
		return p.items[p.Index], true
	}
	return item, false
}

// chosen is selected for a key to act on. It says so if there is nothing.
func (p *pager[Item]) chosen() (Item, bool) {
	item, ok := p.selected()
	if !ok {
		p.tab.env.Refuse("No row is selected.")
	}
	return item, ok
}

func (p *pager[Item]) searching() bool {
	return p.searched > 0 && p.next != "" && len(p.items) < p.Index+lookAhead
}

// frame puts the list's state into a panel's border.
func (p *pager[Item]) frame(panel draw.Panel) draw.Panel {
	switch {
	case !p.query.Loaded:
		return panel
	case p.searching():
		panel.Note = draw.Dots(panel.Note, draw.Accent.S("◐ searching at "+format.Int(p.searched)))
	case p.following():
		panel.Note = draw.Dots(panel.Note, draw.Good.S("● live"))
	case p.live && p.searched == 0:
		panel.Note = draw.Dots(panel.Note, draw.Cat(draw.Violet.S("‖ held "), widget.Key("g", "follows")))
	}
	if panel.Focused && len(p.items) > 0 {
		more := ""
		if p.next != "" {
			more = "+"
		}
		panel.Status = draw.Dim.F("%s of %s%s", format.Int(p.dropped+p.Index+1), format.Int(p.dropped+len(p.items)), more)
	}
	if stale := p.query.Stale(); stale != nil {
		panel.Foot = stale
	}
	return panel
}

// listing is how a pager's items are drawn.
type listing[Item any] struct {
	columns []widget.Column
	cells   func(Item) []draw.Line
	// empty and advice fill a list without items.
	empty, advice string
}

func (p *pager[Item]) view(panel draw.Panel, l listing[Item], w, h int) draw.Block {
	return p.frame(panel).Draw(w, h, func(w, h int) draw.Block {
		switch {
		case !p.query.Loaded:
			return pending(&p.query, l.advice)(w, h)
		case len(p.items) == 0 && p.next != "":
			return widget.Notice(w, h, draw.Accent.S("◐ Searching, at height "+format.Height(p.searched)+"…"), "No index serves this, so the rows are read in turn. esc stops.")
		case len(p.items) == 0:
			return widget.Notice(w, h, draw.Plain.S("○ "+l.empty), l.advice)
		}
		return widget.Table{
			Columns: l.columns, Total: len(p.items), Cursor: &p.Cursor, Idle: !panel.Focused,
			Row: func(i int) []draw.Line { return l.cells(p.items[i]) },
		}.View(w, h)
	})
}
