package logs

import (
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	if !t.page.Loaded {
		return t.page.Pending(w, h)
	}
	if !t.held || len(t.shown) == 0 {
		return t.lines(w, h)
	}
	// A held line is also shown whole.
	line := t.shown[t.cursor.Index].LogLine
	whole := render(line).Wrap(w - 4)
	lower := min(max(len(whole)+2, 6), h*2/3)
	return draw.Stack(t.lines(w, h-lower), draw.Panel{Title: draw.Bold.S("This line"), Note: draw.Dim.S(format.Date(line.At))}.Around(w, lower, whole))
}

func (t *Tab) lines(w, h int) draw.Block {
	panel := draw.Panel{
		Title: draw.Join(draw.Space(2), draw.Bold.S("Log"), tab.FilterCaption(t.filter)),
		Note:  draw.Good.S("● following"), Foot: t.page.Stale(), Status: draw.Dim.S(format.Count(len(t.shown), "line")), Focused: true,
	}
	if t.level > 0 {
		panel.Title = draw.Cat(panel.Title, draw.Warn.F("  %s and above", levels[t.level]))
	}
	if t.held {
		panel.Note, panel.Status = draw.Warn.S("‖ held"), widget.Position(t.cursor, len(t.shown))
	}
	if panel.Foot == nil {
		panel.Foot = draw.Dim.S(t.page.Answer.File).Clip(w - 24)
	}
	return panel.Draw(w, h, func(w, h int) draw.Block {
		switch {
		case len(t.all) == 0:
			return draw.Block{draw.Dim.S("Nothing has been logged yet.")}.Centre(w, h)
		case len(t.shown) == 0:
			return widget.Notice(w, h, draw.Warn.S("No line matches."), "esc shows them all.")
		}
		var out draw.Block
		from, to := t.cursor.Window(len(t.shown), h)
		for i := from; i < to; i++ {
			line := render(t.shown[i].LogLine)
			if t.held {
				line = widget.Row(line, w, i == t.cursor.Index)
			}
			out = append(out, line)
		}
		return out
	})
}

func render(l monitor.LogLine) draw.Line {
	level, message := draw.Dim, draw.Dim
	switch {
	case l.Level >= slog.LevelError:
		level, message = draw.Bad|draw.Bold, draw.Bad
	case l.Level >= slog.LevelWarn:
		level, message = draw.Warn|draw.Bold, draw.Warn
	case l.Level >= slog.LevelInfo:
		level, message = draw.Accent, draw.Plain
	}
	line := draw.Cat(draw.Dim.S(format.Clock(l.At)+" "), level.F("%-5s ", l.Level), message.S(l.Message))
	for _, f := range l.Fields {
		line = append(line, draw.Cat(draw.Dim.S("  "+f.Key+"="), draw.Plain.S(f.Value))...)
	}
	return line
}
