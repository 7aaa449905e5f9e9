package ui

import (
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/report"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// leastDetail is the height that the selected instance keeps below a long list.
const leastDetail = 7

func (m *model) overviewHeader(w int) draw.Line {
	o := &m.overview
	name := draw.Join(draw.Space(2), (draw.Accent | draw.Bold).S("◆ basalt"), draw.Bold.S("overview"))
	healthy, known := 0, 0
	for _, instance := range o.list.Answer {
		if s, answered := o.sighting(instance); answered {
			known++
			if s.Healthy() {
				healthy++
			}
		}
	}
	count := draw.Good.F("● %d of %d healthy", healthy, len(o.list.Answer))
	switch {
	case healthy < known:
		count = draw.Warn.F("▲ %d of %d healthy", healthy, len(o.list.Answer))
	case known == 0:
		count = nil
	}
	return draw.Spread(name, count, w)
}

func (m *model) overviewBody(w, h int) draw.Block {
	o := &m.overview
	all := o.list.Answer
	switch {
	case len(all) > 0:
	case !o.list.Loaded:
		return o.list.Pending(w, h)
	default:
		return widget.Notice(w, h, draw.Plain.S("○ No instance runs here, and no remote is saved."), "basalt remote add NAME URL saves one.")
	}
	columns := []widget.Column{
		{Title: "NAME", Width: 4},
		{Title: "STATE", Width: 13},
		{Title: "CHAIN", Width: 5, Drop: 5},
		{Title: "TIP", Width: 3, Right: true, Drop: 3},
		{Title: "LAG", Width: 5, Right: true},
		{Title: "INDEXED", Width: 7, Right: true},
		{Title: "BLOCKS/S", Width: 8, Right: true, Drop: 1},
		{Title: "DEAD", Width: 4, Right: true, Drop: 4},
		{Width: 16, Grow: 1, Drop: 2},
	}
	rows := make([][]draw.Line, len(all))
	for i, instance := range all {
		rows[i] = m.overviewRow(instance)
		for c, cell := range rows[i][:len(columns)-1] {
			columns[c].Width = max(columns[c].Width, min(cell.Width(), w/4))
		}
	}
	table := widget.Table{Columns: columns, Total: len(all), Cursor: &o.cursor, Row: func(i int) []draw.Line { return rows[i] }}
	listHeight := min(len(all)+3, h-leastDetail)
	list := draw.Panel{Title: draw.Bold.S("Instances"), Focused: true, Note: o.list.Stale(), Status: widget.Position(o.cursor, len(all))}
	top := list.Draw(w, listHeight, table.View)
	selected := all[o.cursor.Index]
	return draw.Stack(top, draw.Titled(selected.Name).Draw(w, h-listHeight, func(w, _ int) draw.Block { return o.detail(selected, w) }))
}

func (m *model) overviewRow(instance monitor.Instance) []draw.Line {
	name := draw.Bold.S(instance.Name)
	if instance.Name == m.opts.Name && m.opts.Monitor != nil {
		name = draw.Cat(name, draw.Accent.S("*"))
	}
	s, answered := m.overview.sighting(instance)
	if !answered {
		return []draw.Line{name, draw.Dim.S("◐ asking"), nil, nil, nil, nil, nil, nil, nil}
	}
	line := s.Line()
	cells := []draw.Line{name, standing(s, line.State)}
	for _, figure := range []string{line.Chain, line.Tip, line.Lag, line.Indexed, line.Speed, line.Dead} {
		cells = append(cells, draw.Plain.S(figure))
	}
	return append(cells, draw.Dim.S(line.Note))
}

// standing shows by a glyph, and not by colour alone, whether an instance needs a look.
func standing(s report.Sighting, state string) draw.Line {
	switch {
	case s.Stopped():
		return draw.Dim.S("○ " + state)
	case s.Failure != nil:
		return (draw.Bad | draw.Bold).S("✕ " + state)
	case s.Status.Shown() != monitor.Starting && s.Status.Shown() != monitor.Draining && !s.Healthy():
		return (draw.Warn | draw.Bold).S("▲ " + state)
	}
	return stateBadge(s.Status)
}

func (o *overview) detail(instance monitor.Instance, w int) draw.Block {
	where := widget.Fact{Label: "Data", Value: draw.Plain.S(instance.Where)}
	if instance.Remote {
		where.Label = "Remote"
	}
	s, answered := o.sighting(instance)
	switch {
	case !answered:
		return widget.Facts(w, where)
	case s.Stopped():
		start := draw.Plain.F("basalt -instance %s, or systemctl start basalt@%[1]s", instance.Name)
		return widget.Facts(w, where, widget.Fact{Label: "To start", Value: start})
	case s.Failure != nil:
		return draw.Stack(draw.Bad.F("✕ %v", s.Failure).Wrap(w), widget.Facts(w, where))
	}
	var out draw.Block
	for _, p := range s.Status.AllProblems() {
		out = append(out, problemLine(p).Wrap(w)...)
	}
	p := s.Status.Process
	process := []draw.Line{
		draw.Plain.F("basalt %s", p.Version), draw.Plain.F("pid %d on %s", p.PID, p.Host),
		draw.Plain.F("up %s", format.Duration(s.Status.At.Sub(p.StartedAt))), draw.Plain.S(format.Bytes(p.MemoryBytes)),
	}
	if p.ReadOnly {
		process = append(process, draw.Violet.S("read-only"))
	}
	return draw.Stack(out, widget.Facts(w,
		widget.Fact{Label: "Now", Value: draw.Plain.S(s.Status.Limit())},
		widget.Fact{Label: "Process", Parts: process},
		widget.Fact{Label: "Tables", Value: draw.Plain.S(format.Bytes(s.Status.Database.SizeBytes))},
		where))
}
