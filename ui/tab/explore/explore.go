// Package explore is the tab for looking at what is stored. It is a stack of pages: a row opens
// a page on top, and esc takes that off again.
package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// maxPages is how far esc leads back. The oldest pages give way.
const maxPages = 32

// page is a tab within the tab.
type page interface {
	tab.Tab
	crumb() string
}

type visit struct {
	page
	back func() // leads to the tab whose link opened the page; nil for none
}

// Tab is the Explore tab.
type Tab struct {
	env     *tab.Env
	catalog tab.Query[struct{}, monitor.Catalog]
	home    *home
	stack   []visit
	// turns counts the changes of page, so that a search can tell that it has been left.
	turns int
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.catalog.Fetch = func(ctx context.Context, m monitor.Monitor, _ struct{}) (monitor.Catalog, error) {
		return m.Catalog(ctx)
	}
	t.catalog.Arrived = func(struct{}, monitor.Catalog) { t.home.followCatalog() }
	t.home = newHome(t)
	return t
}

func (t *Tab) top() tab.Tab {
	if len(t.stack) == 0 {
		return t.home
	}
	return t.stack[len(t.stack)-1]
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope { return t.top().Scope() }

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	t.catalog.Ask(t.env, struct{}{})
	t.top().Refresh()
}

// Receive implements tab.Host.
func (t *Tab) Receive(link tab.Link, back func()) {
	t.stack = []visit{{newRows(t, monitor.RowQuery{Table: link.Table, Filter: link.Filter}), back}}
	t.turns++
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	switch action {
	case keys.Jump:
		t.env.Ask(tab.Prompt{Label: "Find", Placeholder: "a height, a transaction's hash or an address", Accept: t.Find})
	case keys.Back:
		t.pop()
	default:
		t.top().Act(action)
	}
}

// Find opens a height, a hash or an address.
func (t *Tab) Find(typed string) error {
	query, err := monitor.ParseLookup(typed)
	if err == nil {
		t.open(query)
	}
	return err
}

func (t *Tab) open(q monitor.TxQuery) {
	switch {
	case q.Height > 0:
		t.push(newBlock(t, q.Height))
	case q.Hash != "":
		t.push(newSearch(t, q.Hash))
	default:
		t.push(newAddress(t, q.Address))
	}
}

func (t *Tab) push(p page) {
	if len(t.stack) == maxPages {
		t.stack = slices.Delete(t.stack, 1, 2)
	}
	t.stack = append(t.stack, visit{page: p})
	t.turned()
}

func (t *Tab) replace(p page) {
	t.stack[len(t.stack)-1].page = p
	t.turned()
}

func (t *Tab) pop() {
	if len(t.stack) == 0 {
		t.home.toNewest()
		return
	}
	left := t.stack[len(t.stack)-1]
	t.stack = slices.Delete(t.stack, len(t.stack)-1, len(t.stack))
	t.turned()
	if left.back != nil {
		left.back()
	}
}

func (t *Tab) turned() {
	t.turns++
	t.top().Refresh()
}

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	if len(t.stack) == 0 {
		return t.home.View(w, h)
	}
	return draw.Stack(draw.Block{t.trail(w)}, t.top().View(w, h-1))
}

// trail names the way here, less its start where that does not fit.
func (t *Tab) trail(w int) draw.Line {
	crumbs := []draw.Line{draw.Dim.S("Explore")}
	for _, v := range t.stack {
		crumbs = append(crumbs, draw.Dim.S(v.crumb()))
	}
	last := len(crumbs) - 1
	crumbs[last] = crumbs[last].In(draw.Accent | draw.Bold)
	arrow := draw.Rule.S(" › ")
	for len(crumbs) > 2 && draw.Join(arrow, crumbs...).Width() > w-2 {
		crumbs = crumbs[1:]
		crumbs[0] = draw.Dim.S("…")
	}
	return draw.Cat(draw.Space(1), draw.Join(arrow, crumbs...))
}

// copy cleans the text, since it will be pasted into some other terminal.
func (t *Tab) copy(what, value string) {
	const mostCopied = 64 << 10 // terminals drop a longer sequence, or print it
	if len(value) > mostCopied {
		t.env.Refuse("That is too long for the clipboard; basalt tx -json prints it.")
		return
	}
	t.env.Copy(what, text.Clean(value))
}

// isFinal reports whether asking again would give the same error.
func isFinal(err error) bool {
	return errors.Is(err, monitor.ErrInvalid) || errors.Is(err, monitor.ErrNotFound)
}

// pending is Query.Pending, which would promise to try a mistaken question again.
func pending[Q comparable, A any](q *tab.Query[Q, A], advice string) func(w, h int) draw.Block {
	if !isFinal(q.Err) {
		return q.Pending
	}
	return func(w, h int) draw.Block { return widget.Notice(w, h, draw.Warn.S("▲ "+q.Err.Error()), advice) }
}

// brief keeps both ends of a hash or an address.
func brief(s string) string {
	const head, tail = 10, 4
	runes := []rune(s)
	if len(runes) <= head+tail+1 {
		return s
	}
	return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
}

// InDetail implements tab.Nested.
func (t *Tab) InDetail() bool { return len(t.stack) > 0 }

// TableNames lists the tables that are known by now.
func (t *Tab) TableNames() (names []string) {
	for _, table := range t.catalog.Answer.Tables {
		names = append(names, table.Name)
	}
	return names
}
