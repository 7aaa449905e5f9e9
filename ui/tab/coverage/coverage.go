// Package coverage is the tab that shows which heights are stored, and how fast
// the rest are coming.
package coverage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// Tab is the Coverage tab. All handlers share one axis and one cursor.
type Tab struct {
	env        *tab.Env
	timelines  tab.Query[struct{}, []timeline]
	inspection tab.Query[monitor.InspectQuery, monitor.Inspection]

	handler    widget.Cursor
	cells      int        // the width of the timeline when last drawn
	zoomed     span.Range // zero for the whole chain
	cursor     int64      // 0 rides on the tip
	anchor     span.Range // where a selection began; zero for none
	exact      span.Range // a typed range or a hole jumped to, until the cursor moves
	inspecting bool
	filter     string // of the handlers' names
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env, cells: 1}
	t.timelines.Fetch = fetchTimelines
	t.inspection.Fetch = func(ctx context.Context, m monitor.Monitor, q monitor.InspectQuery) (monitor.Inspection, error) {
		return m.Inspect(ctx, q)
	}
	return t
}

func fetchTimelines(ctx context.Context, m monitor.Monitor, _ struct{}) ([]timeline, error) {
	all, err := m.Coverage(ctx)
	var out []timeline
	for _, c := range all {
		if c.Window.To > 0 && !c.Window.Empty() {
			out = append(out, newTimeline(c))
		}
	}
	return out, err
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope { return keys.Coverage }

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	t.timelines.Ask(t.env, struct{}{})
	if t.inspecting && t.ready() {
		t.inspection.Ask(t.env, t.inspected())
	}
}

// InDetail implements tab.Nested.
func (t *Tab) InDetail() bool { return t.inspecting }

func (t *Tab) ready() bool { return len(t.listed()) > 0 }

func (t *Tab) current() timeline {
	lines := t.listed()
	t.handler.Clamp(len(lines))
	return lines[t.handler.Index]
}

// whole spans every handler's window.
func (t *Tab) whole() span.Range {
	r := t.timelines.Answer[0].window
	for _, line := range t.timelines.Answer {
		r = hull(r, line.window)
	}
	return r
}

func hull(a, b span.Range) span.Range {
	return span.Range{From: min(a.From, b.From), To: max(a.To, b.To)}
}

func isSet(r span.Range) bool { return r != span.Range{} }

func (t *Tab) height() int64 {
	whole := t.whole()
	if t.cursor == 0 {
		return whole.To
	}
	return min(max(t.cursor, whole.From), whole.To)
}

// axis is the heights in view. A zoomed view moves only as far as keeps the cursor in it.
func (t *Tab) axis() ruler {
	whole := t.whole()
	n := t.zoomed.Len()
	if !isSet(t.zoomed) || n >= whole.Len() {
		return ruler{whole, t.cells}
	}
	from := min(max(t.zoomed.From, t.height()-n+1, whole.From), t.height(), whole.To-n+1)
	return ruler{span.Range{From: from, To: from + n - 1}, t.cells}
}

// selection is the heights that enter and f act on.
func (t *Tab) selection() span.Range {
	if isSet(t.exact) {
		return t.exact
	}
	axis := t.axis()
	under := axis.heights(axis.cellOf(t.height()))
	if isSet(t.anchor) {
		return hull(t.anchor, under)
	}
	return under
}

func (t *Tab) inspected() monitor.InspectQuery {
	return monitor.InspectQuery{Handler: t.current().handler, Heights: t.selection()}
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	if action == keys.Filter {
		t.env.Filter(t.filter, "words of a handler's name", t.setFilter)
		return
	}
	if action == keys.Back {
		t.back()
	}
	if !t.ready() {
		return
	}
	switch action {
	case keys.Left:
		t.move(-1)
	case keys.Right:
		t.move(1)
	case keys.FarLeft:
		t.move(-10)
	case keys.FarRight:
		t.move(10)
	case keys.First:
		t.cursor, t.exact = t.whole().From, span.Range{}
	case keys.Last:
		t.cursor, t.exact = 0, span.Range{}
	case keys.More:
		t.zoomIn()
	case keys.Less:
		t.zoom(t.axis().Len() * zoomStep)
	case keys.Reset:
		t.zoomed = span.Range{}
	case keys.Next:
		t.toHole(1)
	case keys.Prev:
		t.toHole(-1)
	case keys.Jump:
		t.env.Ask(tab.Prompt{Label: "Go to", Placeholder: "a height, such as 2.5M, or a range, such as 100-200", Accept: t.GoTo})
	case keys.Mark:
		t.toggleAnchor()
	case keys.Open:
		t.inspecting = !t.inspecting
	case keys.Queue:
		t.queue()
	case keys.Browse:
		t.browse()
	case keys.Letters:
		t.openLetters()
	default:
		t.handler.Move(action, len(t.listed()))
	}
	t.reinspect()
}

func (t *Tab) reinspect() {
	if t.inspecting {
		t.inspection.Want(t.env, t.inspected())
	}
}

func (t *Tab) move(cells int) {
	axis := t.axis()
	target := axis.cellOf(t.height()) + cells
	if axis.Len() >= int64(t.cells) && target >= 0 && target < t.cells {
		t.cursor = axis.heights(target).From
	} else {
		t.cursor = max(t.height()+int64(cells)*max(axis.Len()/int64(t.cells), 1), 1)
	}
	t.exact = span.Range{}
	if isSet(t.zoomed) {
		t.zoomed = t.axis().Range
	}
}

const zoomStep = 4

func (t *Tab) zoomIn() {
	if n := t.axis().Len(); n > int64(t.cells) {
		t.zoom(max(n/zoomStep, int64(t.cells)))
		return
	}
	t.env.Refuse("Single heights are showing: there is no closer view.")
}

// zoom shows n heights around the cursor.
func (t *Tab) zoom(n int64) {
	t.zoomed = span.Range{}
	if n < t.whole().Len()-t.whole().Len()/zoomStep/zoomStep {
		from := t.height() - n/2
		t.zoomed = span.Range{From: from, To: from + n - 1}
	}
}

func (t *Tab) goTo(r span.Range) {
	t.cursor = r.From
	t.exact = r
	t.anchor = span.Range{}
	if isSet(t.zoomed) {
		t.zoom(t.zoomed.Len())
	}
}

func (t *Tab) toHole(step int) {
	if hole, ok := t.current().hole(t.height(), step); ok {
		t.goTo(hole.Range)
		return
	}
	t.env.Say("%s has no holes.", t.current().handler)
}

// GoTo selects a height or a range, as it is typed.
func (t *Tab) GoTo(typed string) error {
	if !t.ready() {
		return errors.New("the timeline is gone: press esc")
	}
	r, err := parseHeights(typed)
	if err != nil {
		return err
	}
	r = r.Intersect(t.whole())
	if r.Empty() {
		return fmt.Errorf("%s is outside the heights being indexed, %s", typed, format.Range(t.whole()))
	}
	t.goTo(r)
	t.reinspect()
	return nil
}

// parseHeights also reads a height as the axis writes it: 2.5M, 40k.
func parseHeights(typed string) (span.Range, error) {
	for suffix, unit := range map[string]float64{"k": 1e3, "m": 1e6} {
		number, found := strings.CutSuffix(strings.ToLower(typed), suffix)
		if v, err := strconv.ParseFloat(number, 64); found && err == nil && v*unit >= 1 && v*unit <= float64(span.MaxHeight) {
			return span.At(int64(math.Round(v * unit))), nil
		}
	}
	return span.Parse(typed)
}

func (t *Tab) toggleAnchor() {
	if isSet(t.anchor) {
		t.anchor = span.Range{}
		return
	}
	t.anchor = t.selection()
	t.cursor = t.height()
}

func (t *Tab) queue() {
	r := t.selection()
	var n tally
	for _, line := range t.timelines.Answer {
		for s, count := range line.count(r) {
			n[s] += count
		}
	}
	switch {
	case n[missing] > 0:
		t.env.Do(monitor.Command{Op: monitor.QueueFirst, Heights: r})
	case n[dead]+n[dismissed] > 0:
		t.env.Refuse("Only dead letters are left in %s: retry them in tab 3.", format.Range(r))
	case n[unreachable] > 0:
		t.env.Refuse("No node holds what is left of %s: add an archive node.", format.Range(r))
	case n[expired] > 0:
		t.env.Refuse("What is not stored of %s has expired: see indexer.keep.", format.Range(r))
	default:
		t.env.Refuse("Nothing is missing in %s.", format.Range(r))
	}
}

func (t *Tab) back() {
	switch {
	case t.inspecting:
		t.inspecting = false
	case !t.ready():
		t.setFilter("")
	case isSet(t.anchor) || isSet(t.exact):
		t.anchor, t.exact = span.Range{}, span.Range{}
	case isSet(t.zoomed):
		t.zoomed = span.Range{}
	default:
		t.setFilter("")
	}
}
