package wallets

import (
	"cmp"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// section is one of a portfolio's lists.
type section int

const (
	positions section = iota
	parts             // a wallet's open lots, or an owner's wallets
	signals
	corrections
	sections
)

func (t *Tab) name(s section) string {
	if s == parts && t.ledger.Answer.IsOwner() {
		return "Wallets"
	}
	return [sections]string{"Positions", "Open lots", "Signals", "Corrections"}[s]
}

func (t *Tab) length(s section) int {
	d := t.ledger.Answer
	return [sections]int{len(d.Positions), len(d.Lots) + len(d.Members), len(d.Signals), len(d.Corrections)}[s]
}

func (t *Tab) title(s section) draw.Line {
	name := draw.Bold.S(t.name(s))
	if t.open && s == t.focus {
		name = (draw.Accent | draw.Bold).S("▸ " + t.name(s))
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
		panel.Foot = t.aboutRow()
	}
	return panel
}

// aboutRow gives what the columns may have no room for.
func (t *Tab) aboutRow() draw.Line {
	d := t.ledger.Answer
	if p, ok := under(t, positions, d.Positions); ok {
		var price draw.Line
		if p.Price != "" {
			price = draw.Dim.F("$%s, %s", format.Quantity(p.Price), format.Since(p.PricedAt, t.env.Now()))
		}
		return draw.Dots(draw.Warn.S(p.Note), price, draw.Dim.S("cost "+format.USD(p.Cost)), t.holder(p.Holder))
	}
	if s, ok := under(t, signals, d.Signals); ok {
		return draw.Dots(draw.Dim.S(natureName(s.Nature)), draw.Dim.S("block "+format.Int(s.Block)), t.holder(s.Holder))
	}
	if c, ok := under(t, corrections, d.Corrections); ok {
		return draw.Dots(draw.Dim.S(c.Note), t.holder(c.Holder))
	}
	return nil
}

// holder names one of an owner's wallets, and nothing in a wallet's own portfolio.
func (t *Tab) holder(key monitor.WalletKey) draw.Line {
	for _, member := range t.ledger.Answer.Members {
		if member.WalletKey == key {
			return draw.Cat(abbreviate(cmp.Or(member.Label, member.Address), shortAddress), draw.Plain.S(" on "+chainOf(member))).In(draw.Dim)
		}
	}
	return nil
}

func (t *Tab) section(s section, w, h int) draw.Block {
	return t.box(s, t.title(s)).Draw(w, h, t.rowsOf(s))
}

func (t *Tab) rowsOf(s section) func(w, h int) draw.Block {
	switch {
	case t.length(s) > 0:
	case s == corrections:
		return draw.Block{draw.Dim.S("None. e corrects a position or a signal.")}.Centre
	default:
		return draw.Block{draw.Dim.S("None.")}.Centre
	}
	return func(w, h int) draw.Block {
		table := [sections]func(int) widget.Table{t.positionTable, t.partTable, t.signalTable, t.correctionTable}[s](w)
		table.Total = t.length(s)
		table.Cursor = &t.cursors[s]
		table.Idle = !t.open || s != t.focus
		return table.View(w, h)
	}
}

const tokenWidth = 11

func (t *Tab) positionTable(int) widget.Table {
	d := t.ledger.Answer
	last := widget.Column{Title: "realised ", Width: 10, Right: true, Drop: 2}
	if d.IsOwner() {
		last = widget.Column{Title: "wallet", Width: 18, Grow: 1, Drop: 2}
	}
	name := 8
	for _, p := range d.Positions {
		name = max(name, abbreviate(p.Token, tokenWidth).Width())
	}
	return widget.Table{
		Columns: []widget.Column{
			{Title: "token", Width: name, Grow: 1}, {Title: "quantity", Width: 12, Right: true}, {Title: "value", Width: 13, Right: true},
			{Title: "cost", Width: 9, Right: true, Drop: 1}, {Title: "unrealised", Width: 12, Right: true}, last,
		},
		Row: func(i int) []draw.Line {
			p := d.Positions[i]
			value, end := draw.Bold.S(format.USD(p.Value)), draw.Cat(signed(p.Realized, brief), mark(p.Note != ""))
			if p.Value == "" {
				value = draw.Warn.S("no price")
			}
			if d.IsOwner() {
				end = t.holder(p.Holder)
			}
			return []draw.Line{
				abbreviate(p.Token, tokenWidth), draw.Plain.S(format.Quantity(p.Quantity)), value, draw.Plain.S(brief(p.Cost)), gain(p.Unrealized), end,
			}
		},
	}
}

func (t *Tab) partTable(w int) widget.Table {
	d := t.ledger.Answer
	if d.IsOwner() {
		var columns []column
		var laid []widget.Column
		for i, c := range (order{column: -1}).layOut(w) {
			if walletColumns[i].sort != monitor.ByOwner {
				columns, laid = append(columns, walletColumns[i]), append(laid, c)
			}
		}
		return widget.Table{Columns: laid, Row: func(i int) []draw.Line { return cellsOf(d.Members[i], columns, laid, t.env.Now()) }}
	}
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

func natureName(nature string) string { return strings.ReplaceAll(nature, "_", " ") }

// moves writes what a signal gave and got, and gives its value. A swap that is wider than w
// leaves out the quantities given, so that what it got still shows.
func moves(s monitor.Signal, w int) (draw.Line, monitor.Decimal) {
	var out, outNames, in draw.Line
	var paid, got []monitor.Decimal
	for _, leg := range s.Legs {
		name := abbreviate(leg.Token, tokenWidth).In(draw.Bold)
		line := draw.Cat(draw.Plain.S(format.Quantity(leg.Quantity)+" "), name)
		if format.Sign(leg.Quantity) < 0 {
			out = draw.Join(draw.Dim.S(", "), out, line)
			outNames = draw.Join(draw.Dim.S(", "), outNames, name)
			paid = append(paid, cmp.Or(leg.Trade, leg.Value))
		} else {
			in = draw.Join(draw.Dim.S(", "), in, line)
			got = append(got, cmp.Or(leg.Trade, leg.Value))
		}
	}
	arrow := draw.Dim.S(" → ")
	if len(got) > 0 && draw.Join(arrow, out, in).Width() > w {
		out = outNames
	}
	return draw.Join(arrow, out, in), cmp.Or(format.Sum(got), format.Sum(paid))
}

func (t *Tab) signalTable(w int) widget.Table {
	when, stamp := widget.Column{Title: "time", Width: 16}, format.Minute
	if w < 74 {
		when, stamp = widget.Column{Title: "date", Width: 10}, format.Date
	}
	const besideTokens = 21 // the cursor, the type, the value and the gaps
	return widget.Table{
		Columns: []widget.Column{when, {Title: "type", Width: 4}, {Title: "tokens", Width: 30, Grow: 1}, {Title: "value", Width: 9, Right: true}},
		Row: func(i int) []draw.Line {
			s := t.ledger.Answer.Signals[i]
			tokens, value := moves(s, w-when.Width-besideTokens)
			if s.Nature != "trade" {
				tokens = draw.Join(draw.Space(2), tokens, draw.Dim.S(natureName(s.Nature)))
			}
			return []draw.Line{draw.Dim.S(stamp(s.At)), (signalInks[s.Type] | draw.Bold).S(s.Type), tokens, draw.Plain.S(brief(value))}
		},
	}
}

func (t *Tab) correctionTable(int) widget.Table {
	return widget.Table{
		Columns: []widget.Column{{Title: "made", Width: 10}, {Title: "correction", Width: 20, Grow: 1}, {Title: "standing", Width: 10}},
		Row: func(i int) []draw.Line {
			c := t.ledger.Answer.Corrections[i]
			ink := draw.Dim
			if c.Standing == "in force" {
				ink = draw.Good
			}
			return []draw.Line{draw.Dim.S(format.Date(c.At)), draw.Plain.S(c.Text), ink.S(c.Standing)}
		},
	}
}
