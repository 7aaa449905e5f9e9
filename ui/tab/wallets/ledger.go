package wallets

import (
	"cmp"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// section is one of a ledger's lists.
type section int

const (
	positions section = iota
	lots
	signals
	sections
)

var sectionNames = [sections]string{"Positions", "Open lots", "Signals"}

func (t *Tab) length(s section) int {
	d := t.ledger.Answer
	return [sections]int{len(d.Positions), len(d.Lots), len(d.Signals)}[s]
}

func (t *Tab) ledgerView(wallet monitor.Wallet, w, h int) draw.Block {
	if !t.ledger.Has(wallet.WalletKey) {
		return draw.Titled(wallet.Address).Draw(w, h, t.ledger.Pending)
	}
	top := max(h*2/5, 8)
	chart, h := t.chart(wallet, w, top), h-top
	switch {
	case !t.open:
		return draw.Stack(chart, t.section(positions, w, h/2), t.section(signals, w, h-h/2))
	case w >= 130 && h >= 14:
		return draw.Stack(chart, draw.Beside(draw.Stack(t.section(positions, w/2, h/2), t.section(lots, w/2, h-h/2)), t.section(signals, w-w/2, h)))
	}
	return draw.Stack(chart, t.box(t.focus, t.strip()).Draw(w, h, t.rowsOf(t.focus)))
}

func (t *Tab) chart(wallet monitor.Wallet, w, h int) draw.Block {
	panel := draw.Panel{
		Title:  draw.Bold.S(wallet.Address),
		Note:   draw.Cat(draw.Dim.S("realised "), gain(wallet.Realized)),
		Foot:   draw.Dots(stateLabel(wallet.State), draw.Warn.S(wallet.Reason), draw.Plain.S(wallet.Label), draw.Dim.S(wallet.Chain)),
		Status: draw.Dim.F("%s · checkpoint %s", format.Count(wallet.Actions, "action"), format.Height(wallet.Checkpoint)),
	}
	if stale := t.ledger.Stale(); stale != nil {
		panel.Foot = stale
	}
	points := t.ledger.Answer.PnL
	if len(points) == 0 {
		return panel.Draw(w, h, draw.Block{draw.Dim.S("Nothing has been realised yet.")}.Centre)
	}
	first, last := points[0].At, points[len(points)-1].At
	series, before := widget.Series{Ink: draw.Good}, 0.0
	if format.Sign(wallet.Realized) < 0 {
		series.Ink = draw.Bad
	}
	for _, p := range points {
		// A float is exact enough to place a dot. The line is stepped, since a gain is realised at once.
		if usd, err := strconv.ParseFloat(string(p.Realized), 64); err == nil {
			x := p.At.Sub(first).Seconds() / last.Sub(first).Seconds()
			series.Points, before = append(series.Points, widget.XY{X: x, Y: before}, widget.XY{X: x, Y: usd}), usd
		}
	}
	series.Points = append(series.Points, widget.XY{X: 1, Y: before})
	return panel.Draw(w, h, widget.Plot{
		Series: []widget.Series{series}, Label: format.Short,
		Ticks: []widget.Tick{{At: 0, Label: draw.Dim.S(format.Minute(first))}, {At: 1, Label: draw.Dim.S(format.Minute(last))}},
	}.View)
}

func (t *Tab) title(s section) draw.Line {
	name := draw.Bold.S(sectionNames[s])
	if t.open && s == t.focus {
		name = (draw.Accent | draw.Bold).S("▸ " + sectionNames[s])
	}
	count := format.Int(t.length(s))
	if t.length(s) >= monitor.MaxPage {
		count += "+"
	}
	return draw.Cat(name, draw.Dim.S(" "+count))
}

// strip names all the sections, where only one fits.
func (t *Tab) strip() draw.Line {
	var line draw.Line
	for s := range sections {
		title := t.title(s)
		if s != t.focus {
			title = title.In(draw.Dim)
		}
		line = draw.Join(draw.Space(3), line, title)
	}
	return line
}

func (t *Tab) box(s section, title draw.Line) draw.Panel {
	panel := draw.Panel{Title: title, Focused: t.open && s == t.focus}
	if panel.Focused {
		panel.Status = widget.Position(t.cursors[s], t.length(s))
	}
	return panel
}

func (t *Tab) section(s section, w, h int) draw.Block {
	return t.box(s, t.title(s)).Draw(w, h, t.rowsOf(s))
}

func (t *Tab) rowsOf(s section) func(w, h int) draw.Block {
	if wallet, _ := t.rows.Selected(); !t.ledger.Has(wallet.WalletKey) {
		return t.ledger.Pending
	}
	if t.length(s) == 0 {
		return draw.Block{draw.Dim.S("None.")}.Centre
	}
	table := [sections]func(monitor.WalletDetail) widget.Table{positionTable, lotTable, signalTable}[s](t.ledger.Answer)
	table.Total, table.Cursor, table.Idle = t.length(s), &t.cursors[s], !t.open || s != t.focus
	return table.View
}

const tokenWidth = 13

func positionTable(d monitor.WalletDetail) widget.Table {
	return widget.Table{
		Columns: []widget.Column{
			{Title: "token", Width: tokenWidth}, {Title: "quantity", Width: 14, Right: true, Grow: 1},
			{Title: "cost", Width: 13, Right: true, Drop: 2}, {Title: "realised", Width: 13, Right: true}, {Width: 8, Drop: 1},
		},
		Row: func(i int) []draw.Line {
			p := d.Positions[i]
			return []draw.Line{
				abbreviate(p.Token, tokenWidth), draw.Plain.S(format.Quantity(p.Quantity)),
				draw.Plain.S(format.USD(p.Cost)), gain(p.Realized), draw.Warn.S(p.Note),
			}
		},
	}
}

func lotTable(d monitor.WalletDetail) widget.Table {
	return widget.Table{
		Columns: []widget.Column{
			{Title: "token", Width: tokenWidth}, {Title: "left", Width: 14, Right: true, Grow: 1}, {Title: "cost", Width: 13, Right: true},
			{Title: "opened", Width: 10, Drop: 2}, {Title: "block", Width: 11, Right: true, Drop: 1},
		},
		Row: func(i int) []draw.Line {
			l := d.Lots[i]
			return []draw.Line{
				abbreviate(l.Token, tokenWidth), draw.Plain.S(format.Quantity(l.Quantity)), draw.Plain.S(format.USD(l.Cost)),
				draw.Dim.S(format.Date(l.OpenedAt)), draw.Dim.S(format.Int(l.Block)),
			}
		},
	}
}

var signalInks = map[string]draw.Ink{"BUY": draw.Good, "SELL": draw.Bad, "SWAP": draw.Violet}

func signalTable(d monitor.WalletDetail) widget.Table {
	return widget.Table{
		Columns: []widget.Column{
			{Title: "time", Width: 16, Drop: 2}, {Title: "block", Width: 11, Right: true, Drop: 1}, {Title: "type", Width: 4},
			{Title: "tokens", Width: 30, Grow: 1}, {Title: "value", Width: 11, Right: true},
		},
		Row: func(i int) []draw.Line {
			s := d.Signals[i]
			var out, in draw.Line
			var paid, got []monitor.Decimal
			for _, leg := range s.Legs {
				line := draw.Cat(draw.Plain.S(format.Quantity(leg.Quantity)+" "), abbreviate(leg.Token, tokenWidth).In(draw.Bold))
				if format.Sign(leg.Quantity) < 0 {
					out, paid = draw.Join(draw.Dim.S(", "), out, line), append(paid, leg.Value)
				} else {
					in, got = draw.Join(draw.Dim.S(", "), in, line), append(got, leg.Value)
				}
			}
			value := cmp.Or(format.Sum(got), format.Sum(paid))
			return []draw.Line{
				draw.Dim.S(format.Minute(s.At)), draw.Dim.S(format.Int(s.Block)), (signalInks[s.Type] | draw.Bold).S(s.Type),
				draw.Join(draw.Dim.S(" → "), out, in), draw.Plain.S(format.USD(value)),
			}
		},
	}
}
