package coverage

import (
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	switch {
	case !t.env.Process.Blocks && t.env.State != monitor.Starting:
		return widget.Notice(w, h, draw.Plain.S("○ This process indexes no blocks."), "Give it a node with -rpc URL, or with network.endpoints in its config.")
	case !t.timelines.Loaded:
		return t.timelines.Pending(w, h)
	case !t.ready() && t.filter != "":
		return widget.Notice(w, h, draw.Warn.F("No handler matches %q.", t.filter), "esc clears the filter.")
	case !t.ready():
		return widget.Notice(w, h, draw.Plain.S("◐ "+t.env.Limit()), "Tab 2 shows how the nodes answer, and tab 7 the log.")
	}
	top := t.timelinePanel(w, h)
	rest := h - len(top)
	if rest < 3 {
		return top
	}
	lower := min(max(rest*11/20, 7), 16)
	if t.inspecting {
		lower = max(lower, 9)
	}
	if rest-lower < 3 {
		lower = rest
	}
	return draw.Stack(top, t.rates(w, rest-lower), t.details(w, lower))
}

// timelinePanel draws the handlers' bars, which grow thicker as h grows.
func (t *Tab) timelinePanel(w, h int) draw.Block {
	lines := t.listed()
	thickness := min(max(h/10/len(lines), 1), 3)
	room := max((h/2-5)/(thickness+1), 1)
	compact := len(lines) > room
	indent := 0
	t.cells = max(w-4, 1)
	if compact {
		room = t.compactRoom(len(lines), h)
		indent = nameWidth(lines, w)
		t.cells = max(w-4-indent-percentWidth, 1)
	}
	axis := t.axis()
	from, to := t.handler.Window(len(lines), room)

	var body draw.Block
	for i := from; i < to; i++ {
		if compact {
			body = append(body, t.compactLine(lines[i], axis, indent, i == t.handler.Index))
			continue
		}
		body = append(body, t.heading(lines[i], i == t.handler.Index))
		body = append(body, slices.Repeat(draw.Block{draw.Cells(barCells(lines[i], axis))}, thickness)...)
	}
	below := draw.Block{t.scale(axis), t.readout()}
	if h >= 30 && len(body) < h/2 {
		below = append(below, t.horizons(axis, (h-24)/3)...)
	}
	for _, line := range below {
		body = append(body, draw.Cat(draw.Space(indent), line))
	}
	panel := draw.Panel{Title: draw.Join(draw.Space(2), draw.Bold.S("Heights"), tab.FilterCaption(t.filter).Clip(20)), Note: t.zoomNote(axis), Foot: legend(w-4, t.current().anyExpired), Status: t.timelines.Stale()}
	if to-from < len(lines) {
		panel.Title = draw.Dots(panel.Title, draw.Cat(draw.Dim.S("handler "), widget.Position(t.handler, len(lines))))
	}
	if panel.Status != nil {
		panel.Foot = nil
	}
	return panel.Around(w, len(body)+2, body)
}

func (t *Tab) summary(name string) monitor.Handler {
	if i := slices.IndexFunc(t.env.Handlers, func(h monitor.Handler) bool { return h.Name == name }); i >= 0 {
		return t.env.Handlers[i]
	}
	return monitor.Handler{}
}

func (t *Tab) heading(line timeline, selected bool) draw.Line {
	h := t.summary(line.handler)
	name := draw.Bold.S(line.handler)
	if len(t.timelines.Answer) > 1 {
		name = draw.Plain.S("  " + line.handler)
		if selected {
			name = (draw.Accent | draw.Bold).S("▸ " + line.handler)
		}
	}
	progress := (draw.Good | draw.Bold).S(format.Percent(h.Percent()))
	if h.ETA > 0 {
		progress = draw.Cat(progress, draw.Dim.S("  ETA "), draw.Bold.S(format.Duration(h.ETA)))
	}
	var dates draw.Line
	if !h.DataFrom.IsZero() {
		dates = draw.Dim.F("%s → %s", format.Date(h.DataFrom), format.Date(h.DataTo))
	}
	return draw.Spread(draw.Leading(t.cells-progress.Width()-2, draw.Space(2), name, dates), progress, t.cells)
}

func barCells(line timeline, axis ruler) []draw.Cell {
	cells := make([]draw.Cell, axis.cells)
	for i := range cells {
		cells[i] = line.count(axis.heights(i)).cell()
	}
	return cells
}

// scale labels the axis, and points at the cursor and the selection.
func (t *Tab) scale(axis ruler) draw.Line {
	place := func(cell int) float64 { return float64(cell) / float64(max(axis.cells-1, 1)) }
	chosen := t.selection().Intersect(axis.Range)
	first := axis.cellOf(chosen.From)
	last := axis.cellOf(chosen.To)
	at := axis.cellOf(t.height())
	pointer := draw.Accent.Repeat('━', last-first+1).Put(at-first, (draw.Accent | draw.Bold).S("▴"))

	line := draw.Space(axis.cells).Put(min(first, at), pointer)
	ticks := []widget.Tick{{At: 0, Label: draw.Dim.S(format.Int(axis.From))}, {At: 1, Label: draw.Dim.S(format.Int(axis.To))}}
	step := roundStep(axis.Len() / int64(max(axis.cells/13, 1)))
	for height := (axis.From/step + 1) * step; height < axis.To; height += step {
		label := format.Int(height)
		if step >= 1000 && axis.To/step < 100 { // three digits say it all
			label = format.Short(float64(height))
		}
		ticks = append(ticks, widget.Tick{At: place(axis.cellOf(height)), Label: draw.Dim.S(label)})
	}
	return overlay(widget.Ruler(axis.cells, ticks...), line, min(first, at), pointer.Width())
}

// roundStep gives the first of 1, 2, 5, 10, 20… that is at least n.
func roundStep(n int64) int64 {
	for unit := int64(1); ; unit *= 10 {
		for _, step := range [...]int64{unit, 2 * unit, 5 * unit} {
			if step >= n {
				return step
			}
		}
	}
}

// overlay puts n cells of top, from x on, over the labels. A label that it would
// cut is left out whole, since part of a number reads as another number.
func overlay(labels, top draw.Line, x, n int) draw.Line {
	text := labels.String()
	from := x
	to := x + n
	for from > 0 && text[from-1] != ' ' {
		from--
	}
	for to < len(text) && text[to] != ' ' {
		to++
	}
	return labels.Put(from, top.Slice(from, to))
}

func (t *Tab) readout() draw.Line {
	r := t.selection()
	parts := []draw.Line{(draw.Accent | draw.Bold).S(format.Range(r))}
	n := t.current().count(r)
	for _, s := range [...]state{dead, dismissed, indexed, inFlight, missing, unreachable, expired} {
		if n[s] > 0 {
			parts = append(parts, draw.Cat(s.glyph(), draw.Plain.F(" %s %s", format.Int(n[s]), looks[s].name)))
		}
	}
	// The readout follows the cursor as far as it can.
	line := draw.Leading(t.cells, draw.Space(2), parts...)
	return draw.Cat(draw.Space(min(t.axis().cellOf(t.height()), t.cells-line.Width())), line)
}

// horizons draws, on the same axis, the heights that each of up to limit nodes holds.
func (t *Tab) horizons(axis ruler, limit int) draw.Block {
	var out draw.Block
	for i, e := range t.blockNodes() {
		if e.Latest == 0 || len(out) == limit {
			continue
		}
		track := draw.Rule.Repeat('·', axis.cells)
		label := draw.Nth(i).F(" %s ", e.Name)
		x := axis.cells - label.Width()
		if held := (span.Range{From: e.Earliest, To: e.Latest}).Intersect(axis.Range); !held.Empty() {
			first, last := axis.cellOf(held.From), axis.cellOf(held.To)
			track = track.Put(first, draw.Nth(i).Repeat('─', last-first+1)).Put(first, draw.Nth(i).S("├"))
			x = first - label.Width()
			if x < 0 {
				x = first + 2
			}
		}
		out = append(out, track.Put(max(x, 0), label))
	}
	return out
}

func (t *Tab) zoomNote(axis ruler) draw.Line {
	note := draw.Dim.S("a cell is " + format.Count((axis.Len()+int64(axis.cells)-1)/int64(axis.cells), "height"))
	if whole := t.whole(); axis.Range != whole {
		const width = 12
		overview := ruler{whole, width}
		first, last := overview.cellOf(axis.From), overview.cellOf(axis.To)
		return draw.Cat(draw.Dim.S("zoom "), draw.Rule.Repeat('·', width).Put(first, draw.Accent.Repeat('━', last-first+1)), draw.Space(1), note)
	}
	return note
}

// legend tightens its spacing before it leaves a glyph unexplained.
func legend(w int, anyExpired bool) draw.Line {
	var parts []draw.Line
	for s := range states {
		if s == expired && !anyExpired {
			continue
		}
		parts = append(parts, draw.Cat(s.glyph(), draw.Dim.S(" "+looks[s].name)))
	}
	all := slices.Concat(parts[:1], []draw.Line{draw.Cat(draw.Cells([]draw.Cell{partly}), draw.Dim.S(" partly"))}, parts[1:])
	if roomy := draw.Join(draw.Space(2), all...); roomy.Width() <= w {
		return roomy
	}
	if anyExpired && draw.Join(draw.Space(1), all...).Width() > w {
		all = parts // a partly filled cell is the easiest to guess
	}
	return draw.Leading(w, draw.Space(1), all...)
}
