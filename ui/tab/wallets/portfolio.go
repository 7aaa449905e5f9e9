package wallets

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// portfolioView draws the selected wallet or owner: over the whole tab if it is open, and else beside the list.
func (t *Tab) portfolioView(selected monitor.Wallet, w, h int) draw.Block {
	if !t.ledger.Has(selected.WalletKey) {
		return draw.Titled(selected.Address).Draw(w, h, t.ledger.Pending)
	}
	wide := w >= 130 && h >= 30
	var top draw.Block
	switch {
	case !t.open:
		top = draw.Stack(t.headline(w), t.chart(w, h/3))
		h -= len(top)
		return draw.Stack(top, t.section(positions, w, h/2), t.section(signals, w, h-h/2))
	case wide:
		const side, tradingRows = 52, 6
		rows := h * 2 / 5
		top = draw.Stack(t.headline(w), draw.Beside(t.chart(w-side, rows), draw.Stack(t.allocation(side, rows-tradingRows), t.trading(side, tradingRows))))
	default:
		side, rows := min(w/3, 40), max(h/3, 7)
		top = draw.Stack(t.headline(w), draw.Beside(t.chart(w-side, rows), t.allocation(side, rows)))
	}
	h -= len(top)
	if !wide {
		return draw.Stack(top, t.box(t.focus, t.strip()).Draw(w, h, t.rowsOf(t.focus)))
	}
	left, upper, lower := w*11/20, h/2+1, min(max(t.length(corrections)+3, 4), h/3)
	return draw.Stack(top, draw.Beside(
		draw.Stack(t.section(positions, left, upper), t.section(parts, left, h-upper)),
		draw.Stack(t.section(signals, w-left, h-lower), t.section(corrections, w-left, lower))))
}

// headline has the totals, and in its foot what they leave out.
func (t *Tab) headline(w int) draw.Block {
	d := t.ledger.Answer
	panel := draw.Panel{Title: draw.Bold.S(d.Owner), Note: draw.Dots(draw.Dim.S(format.Count(d.Wallets, "wallet")), stateLabel(d.State))}
	if !d.IsOwner() {
		panel.Note = draw.Dots(draw.Dim.S(chainOf(d.Wallet)), stateLabel(d.State))
		names := draw.Dots(draw.Bold.S(d.Label), draw.Plain.S(d.Owner))
		panel.Title = draw.Dots(abbreviate(d.Address, max(w-names.Width()-panel.Note.Width()-11, shortAddress)).In(draw.Bold), names)
	}
	panel.Foot = draw.Dots(draw.Warn.S(d.Reason), doubts(d.Wallet))
	if stale := t.ledger.Stale(); stale != nil {
		panel.Foot = stale
	}
	if w >= 130 && !d.IsOwner() {
		panel.Status = draw.Dim.F("%s · checkpoint %s", format.Count(d.Actions, "action"), format.Height(d.Checkpoint))
	}
	write := format.USD
	if w < 100 {
		write = brief
	}
	figure := func(name string, value draw.Line) draw.Line { return draw.Cat(draw.Dim.S(name+" "), value) }
	return panel.Around(w, 3, draw.Block{draw.Leading(w-4, draw.Space(3),
		figure("value", (draw.Accent|draw.Bold).S(format.USD(d.Value))),
		figure("unrealised", signed(d.Unrealized, write)), figure("realised", signed(d.Realized, write)),
		figure("fees", draw.Plain.S(write(d.Fees))), figure("cost", draw.Plain.S(write(d.Cost))))})
}

func (t *Tab) chart(w, h int) draw.Block {
	d := t.ledger.Answer
	if t.gains && t.open {
		return draw.Panel{Title: draw.Bold.S("Realised gain"), Note: gain(d.Realized)}.Draw(w, h, gainCurve(d.Realized, d.PnL))
	}
	panel := draw.Titled("Value")
	if !d.PricedAt.IsZero() {
		panel.Note = draw.Dim.S("prices from " + format.Since(d.PricedAt, t.env.Now()))
	}
	if slices.ContainsFunc(d.Daily, func(day monitor.DayValue) bool { return day.Unpriced > 0 }) {
		panel.Foot = draw.Warn.S("* without unpriced holdings")
	}
	return panel.Draw(w, h, valueCurve(d.Daily))
}

func dateTicks(first, last time.Time) []widget.Tick {
	return []widget.Tick{{At: 0, Label: draw.Dim.S(format.Date(first))}, {At: 1, Label: draw.Dim.S(format.Date(last))}}
}

func valueCurve(days []monitor.DayValue) func(w, h int) draw.Block {
	if !slices.ContainsFunc(days, func(day monitor.DayValue) bool { return day.Value != "" }) {
		return draw.Block{draw.Dim.S("Nothing has a value yet.")}.Centre
	}
	first, last := days[0], days[len(days)-1]
	series := widget.Series{Ink: draw.Accent, Points: []widget.XY{{Y: approximate(first.Value)}}}
	for _, day := range days[1:] {
		series.Points = append(series.Points, widget.XY{X: day.Day.Sub(first.Day).Seconds() / last.Day.Sub(first.Day).Seconds(), Y: approximate(day.Value)})
	}
	series.Points = append(series.Points, widget.XY{X: 1, Y: approximate(last.Value)})
	return widget.Plot{Series: []widget.Series{series}, Label: format.Short, Ticks: dateTicks(first.Day, last.Day)}.View
}

// gainCurve plots the running total of a gain. The line is stepped, since a gain is realised at once.
func gainCurve(total monitor.Decimal, points []monitor.PnLPoint) func(w, h int) draw.Block {
	if len(points) == 0 {
		return draw.Block{draw.Dim.S("Nothing has been realised yet.")}.Centre
	}
	first, last := points[0].At, points[len(points)-1].At
	series := widget.Series{Ink: draw.Good}
	if format.Sign(total) < 0 {
		series.Ink = draw.Bad
	}
	before := 0.0
	for _, p := range points {
		x, usd := p.At.Sub(first).Seconds()/last.Sub(first).Seconds(), approximate(p.Realized)
		series.Points = append(series.Points, widget.XY{X: x, Y: before}, widget.XY{X: x, Y: usd})
		before = usd
	}
	series.Points = append(series.Points, widget.XY{X: 1, Y: before})
	return widget.Plot{Series: []widget.Series{series}, Holds: []float64{approximate(total)}, Label: format.Short, Ticks: dateTicks(first, last)}.View
}

// allocation shows each token's share of the value. A token's holdings on several chains count as one.
func (t *Tab) allocation(w, h int) draw.Block {
	worth, total := map[string]float64{}, approximate(t.ledger.Answer.Value)
	for _, p := range t.ledger.Answer.Positions {
		if usd := approximate(p.Value); usd > 0 {
			worth[p.Token] += usd
		}
	}
	tokens := slices.SortedFunc(maps.Keys(worth), func(a, b string) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), cmp.Compare(a, b)) })
	return draw.Titled("Allocation").Draw(w, h, func(w, h int) (out draw.Block) {
		if len(tokens) == 0 {
			return draw.Block{draw.Dim.S("Nothing priced.")}.Centre(w, h)
		}
		const name, percent = 7, 6
		rest := total
		for i, token := range tokens[:min(len(tokens), h)] {
			label, usd, ink := draw.Plain.S(token), worth[token], draw.Nth(i)
			if i == h-1 && len(tokens) > h {
				label, usd, ink = draw.Dim.F("%d more", len(tokens)-i), rest, draw.Dim
			}
			rest -= usd
			out = append(out, draw.Cat(label.Left(name), draw.Space(1), widget.Meter(usd/total, max(w-name-percent-1, 0), ink), draw.Plain.S(format.Share(usd/total)).Right(percent)))
		}
		return out
	})
}

func (t *Tab) trading(w, h int) draw.Block {
	periods := t.ledger.Answer.Trading
	if len(periods) == 0 {
		return draw.Titled("Trades").Draw(w, h, draw.Block{draw.Dim.S("None.")}.Centre)
	}
	return draw.Titled("Trades").Draw(w, h, widget.Table{
		Columns: []widget.Column{
			{Width: 3, Grow: 1}, {Title: "trades", Width: 6, Right: true}, {Title: "won", Width: 5, Right: true},
			{Title: "volume", Width: 10, Right: true}, {Title: "gain ", Width: 11, Right: true},
		},
		Total: len(periods),
		Row: func(i int) []draw.Line {
			p := periods[i]
			return []draw.Line{
				draw.Dim.S(p.Period), draw.Plain.S(format.Int(p.Trades)), draw.Plain.S(format.Share(approximate(p.WinRate))),
				draw.Plain.S(brief(p.Volume)), draw.Cat(signed(p.Gain, brief), mark(p.Unpriced > 0)),
			}
		},
	}.View)
}
