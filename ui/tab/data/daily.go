package data

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// maxColumns bounds a calendar, whatever dates the blocks have.
const maxColumns = 20 * 366

// period is what one column of a chart totals.
type period int

const (
	byDay period = iota
	byWeek
	byMonth
	periods
)

var periodLooks = [periods]struct{ unit, title, caption, tick string }{
	{"day", "Daily", time.DateOnly, "Jan 2"},
	{"week", "Weekly", "week of " + time.DateOnly, "Jan 2"},
	{"month", "Monthly", "January 2006", "Jan 06"},
}

// start gives the first day of the period that holds a date. A week starts on Monday.
func (p period) start(date time.Time) time.Time {
	switch p {
	case byWeek:
		return date.AddDate(0, 0, -(int(date.Weekday())+6)%7)
	case byMonth:
		return date.AddDate(0, 0, 1-date.Day())
	}
	return date
}

// calendar is every period from the first with payments to the last, empty ones included.
type calendar struct {
	period     period
	first      time.Time
	cu, relays []float64
}

func newCalendar(days []monitor.Day, by period) calendar {
	c := calendar{period: by}
	for _, d := range days {
		date, err := time.Parse(time.DateOnly, d.Date)
		if err == nil && c.cu == nil {
			c.first = by.start(date)
		}
		i := c.index(date)
		if err != nil || i < 0 || i > maxColumns {
			continue
		}
		gap := make([]float64, max(i+1-len(c.cu), 0))
		c.cu = append(c.cu, gap...)
		c.relays = append(c.relays, gap...)
		c.cu[i] += d.CU
		c.relays[i] += d.Relays
	}
	return c
}

func (c calendar) index(date time.Time) int {
	days := int(date.Sub(c.first) / (24 * time.Hour))
	return [periods]int{days, days / 7, 12*(date.Year()-c.first.Year()) + int(date.Month()-c.first.Month())}[c.period]
}

func (c calendar) date(i int) time.Time {
	if c.period == byMonth {
		return c.first.AddDate(0, i, 0)
	}
	return c.first.AddDate(0, 0, [periods]int{i, 7 * i}[c.period])
}

// cursor gives the index of a date, or of the newest period for the zero time.
func (c calendar) cursor(date time.Time) int {
	if date.IsZero() {
		return len(c.cu) - 1
	}
	return min(max(c.index(date), 0), len(c.cu)-1)
}

func (t *Tab) stepDay(days []monitor.Day, by int) {
	c := newCalendar(days, t.period)
	i := max(c.cursor(t.day)+by, 0)
	t.day = time.Time{}
	if i < len(c.cu)-1 {
		t.day = c.date(i)
	}
}

func (t *Tab) chartPanel(box draw.Panel, days []monitor.Day, w, h int) draw.Block {
	c := newCalendar(days, t.period)
	if len(c.cu) == 0 {
		return box.Draw(w, h, draw.Block{draw.Dim.S("No payments are stored yet.")}.Centre)
	}
	at := c.cursor(t.day)
	box.Note = draw.Dots(draw.Bold.S(c.date(at).Format(periodLooks[t.period].caption)),
		draw.Accent.S(format.Short(c.cu[at])+" CU"), draw.Violet.S(format.Short(c.relays[at])+" relays"))
	view := newDayView(len(c.cu), at, widget.PlotWidth(w-4))
	length := format.Count(len(c.cu), periodLooks[t.period].unit)
	if view.days < len(c.cu) {
		length = format.Int(view.days) + " of " + length
	}
	box.Status = draw.Dim.S("CU above, relays below · " + length)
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
		ticks = append(ticks, widget.Tick{At: place(day), Label: draw.Dim.S(c.date(day).Format(periodLooks[c.period].tick))})
	}
	return ticks
}
