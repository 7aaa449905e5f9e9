package data

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

const (
	oneDay  = 24 * time.Hour
	maxDays = 366
)

// calendar is every day from the first with payments to the last, empty ones included.
type calendar struct {
	first      time.Time
	cu, relays []float64
}

func newCalendar(days []monitor.Day) (c calendar) {
	for _, d := range days {
		date, err := time.Parse(time.DateOnly, d.Date)
		if err == nil && c.cu == nil {
			c.first = date
		}
		i := c.index(date)
		if err != nil || i < len(c.cu) || i > maxDays {
			continue
		}
		gap := make([]float64, i-len(c.cu))
		c.cu, c.relays = append(append(c.cu, gap...), d.CU), append(append(c.relays, gap...), d.Relays)
	}
	return c
}

func (c calendar) index(date time.Time) int { return int(date.Sub(c.first) / oneDay) }

func (c calendar) date(i int) time.Time { return c.first.AddDate(0, 0, i) }

// cursor gives the index of a date, or of the newest day for the zero time.
func (c calendar) cursor(date time.Time) int {
	if date.IsZero() {
		return len(c.cu) - 1
	}
	return min(max(c.index(date), 0), len(c.cu)-1)
}

func (t *Tab) stepDay(by int) {
	c := newCalendar(t.data.Answer.Days)
	i := max(c.cursor(t.day)+by, 0)
	if t.day = (time.Time{}); i < len(c.cu)-1 {
		t.day = c.date(i)
	}
}

func (t *Tab) dailyPanel(box draw.Panel, w, h int) draw.Block {
	c := newCalendar(t.data.Answer.Days)
	if len(c.cu) == 0 {
		return box.Draw(w, h, draw.Block{draw.Dim.S("No payments are stored yet.")}.Centre)
	}
	at := c.cursor(t.day)
	box.Note = draw.Dots(draw.Bold.S(format.Date(c.date(at))),
		draw.Accent.S(format.Short(c.cu[at])+" CU"), draw.Violet.S(format.Short(c.relays[at])+" relays"))
	view, days := newDayView(len(c.cu), at, widget.PlotWidth(w-4)), format.Count(len(c.cu), "day")
	if view.days < len(c.cu) {
		days = format.Int(view.days) + " of " + days
	}
	box.Status = draw.Dim.S("CU above, relays below · " + days)
	return box.Draw(w, h, func(w, h int) draw.Block {
		chart := func(values []float64, ink draw.Ink, h int) draw.Block {
			return widget.Bars{Values: view.spread(values), Ink: ink, Label: format.Short, Ticks: view.ticks(c, at), Solid: view.each > 2}.View(w, h)
		}
		upper := chart(c.cu, draw.Accent, h-h/2+1)
		return draw.Stack(upper[:max(len(upper)-1, 0)], chart(c.relays, draw.Violet, h/2))
	})
}

// dayView is the days that fit in a chart, each some columns wide.
type dayView struct{ from, days, each, columns int }

func newDayView(total, cursor, columns int) dayView {
	days := max(min(total, columns), 1)
	return dayView{from: min(total-days, cursor), days: days, each: min(max(columns/days, 1), 8), columns: columns}
}

func (v dayView) spread(values []float64) []float64 {
	var out []float64
	for _, value := range values[v.from : v.from+v.days] {
		for column := range v.each {
			if column == 0 && v.each > 2 {
				out = append(out, 0)
			} else {
				out = append(out, value)
			}
		}
	}
	return out
}

func (v dayView) ticks(c calendar, cursor int) []widget.Tick {
	place := func(day int) float64 {
		return float64(v.columns-(v.from+v.days-day)*v.each+v.each/2) / float64(max(v.columns-1, 1))
	}
	ticks := []widget.Tick{{At: place(cursor), Label: (draw.Accent | draw.Bold).S("▴")}}
	for day := v.from; day < v.from+v.days; day += max(12/v.each, 1) {
		ticks = append(ticks, widget.Tick{At: place(day), Label: draw.Dim.S(c.date(day).Format("Jan 2"))})
	}
	return ticks
}
