package data

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// list draws a panel's table. While it has the keys, more of the selected row goes below.
type list struct {
	columns []widget.Column
	row     func(i int) []draw.Line
	more    func(i int) draw.Line
	empty   draw.Line
}

func (t *Tab) listPanel(p panel, box draw.Panel, l list, w, h int) draw.Block {
	total := t.rows(p)
	cursor := &t.cursors[p]
	if total == 0 {
		return box.Draw(w, h, draw.Block{l.empty}.Centre)
	}
	if p == t.focus {
		box.Status = widget.Position(*cursor, total)
	}
	return box.Draw(w, h, func(w, h int) draw.Block {
		var more draw.Block
		if p == t.focus && l.more != nil {
			more = l.more(cursor.Index).Wrap(w)
			more = more[:min(len(more), h/3)]
		}
		table := widget.Table{Columns: l.columns, Total: total, Row: l.row, Cursor: cursor, Idle: p != t.focus}
		return draw.Stack(table.View(w, h-len(more)).Fit(w, h-len(more)), more)
	})
}

func meterWidth(w int) int { return min(max(w/5, 6), 30) }

func (t *Tab) usagePanel(p panel, box draw.Panel, usage []monitor.Usage, w, h int) draw.Block {
	box.Note = draw.Dim.S("top by CU")
	return t.listPanel(p, box, usageList(usage, w), w, h)
}

func (t *Tab) aggregatePanel(box draw.Panel, w, h int) draw.Block {
	all := t.data.Answer.Aggregates
	return t.listPanel(aggregates, box, list{
		columns: []widget.Column{
			{Width: 1}, {Title: "name", Width: 16, Grow: 2}, {Title: "schedule", Width: 12, Grow: 1}, {Title: "run by", Width: 8, Drop: 1},
			{Title: "last run", Width: 10, Right: true}, {Title: "took", Width: 6, Right: true, Drop: 2},
		},
		row: func(i int) []draw.Line {
			a := all[i]
			state := draw.Good.S("●")
			schedule := draw.Plain.S(a.Schedule)
			if a.Note != "" {
				state, schedule = draw.Accent.S("◐"), draw.Accent.S(a.Note)
			}
			if a.Error != "" {
				state = draw.Bad.S("✕")
			}
			return []draw.Line{
				state, draw.Plain.S(a.Name), schedule, draw.Dim.S(a.Runner),
				draw.Plain.S(format.Since(a.LastRunAt, t.env.Now())), draw.Dim.S(format.Millis(float64(a.Took) / float64(time.Millisecond))),
			}
		},
		more: func(i int) draw.Line {
			if a := all[i]; a.Error != "" || a.NextRunAt.IsZero() {
				return draw.Dots(draw.Bad.S(a.Error), draw.Accent.S(a.Note))
			}
			return draw.Dim.S("Next run " + format.Since(all[i].NextRunAt, t.env.Now()) + ".")
		},
		empty: draw.Dim.S("No aggregates."),
	}, w, h)
}

func (t *Tab) tablePanel(box draw.Panel, w, h int) draw.Block {
	all := t.data.Answer.Tables
	box.Note = draw.Dim.S("database " + format.Bytes(t.env.Database.SizeBytes))
	return t.listPanel(tables, box, list{
		columns: []widget.Column{
			{Title: "name", Width: 20, Grow: 1}, {Title: "rows", Width: 14, Right: true}, {Title: "size", Width: 8, Right: true}, {Width: meterWidth(w), Drop: 1},
		},
		row: func(i int) []draw.Line {
			rows := format.Int(all[i].Rows)
			if all[i].Estimated {
				rows = "~" + rows
			}
			return []draw.Line{
				draw.Plain.S(all[i].Name), draw.Plain.S(rows), draw.Plain.S(format.Bytes(all[i].Bytes)),
				widget.Meter(float64(all[i].Bytes)/float64(all[0].Bytes), meterWidth(w), draw.Blue),
			}
		},
		empty: draw.Dim.S("No tables."),
	}, w, h)
}

func (t *Tab) anomalyPanel(box draw.Panel, w, h int) draw.Block {
	all := t.data.Answer.Anomalies
	if n := t.data.Answer.AnomalyCount; n > 0 {
		box.Note = draw.Warn.S(format.Int(n) + " in indexer_anomalies")
	}
	return t.listPanel(anomalies, box, list{
		columns: []widget.Column{
			{Title: "height", Width: 10, Right: true}, {Title: "field", Width: 12}, {Title: "reason", Width: 16, Grow: 1}, {Title: "value", Width: 16, Grow: 1, Drop: 1},
		},
		row: func(i int) []draw.Line {
			return []draw.Line{draw.Plain.S(format.Int(all[i].Height)), draw.Plain.S(all[i].Field), draw.Warn.S(all[i].Reason), draw.Dim.S(all[i].Value)}
		},
		more: func(i int) draw.Line {
			return draw.Dots(draw.Dim.S(all[i].Handler), draw.Warn.S(all[i].Reason), draw.Plain.S(all[i].Value))
		},
		empty: draw.Good.S("✓ Every value was stored as it came."),
	}, w, h)
}
