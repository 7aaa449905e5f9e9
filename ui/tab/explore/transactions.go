package explore

import (
	"context"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/outline"
	"github.com/basalt-indexer/basalt/ui/widget"
)

func newTxPager(t *Tab, q monitor.TxQuery) *pager[monitor.TxSummary] {
	return newPager(t, func(a, b monitor.TxSummary) bool { return a.TxKey == b.TxKey },
		func(ctx context.Context, m monitor.Monitor, after string) (monitor.Page[monitor.TxSummary], error) {
			paged := q
			paged.After = after
			return m.Transactions(ctx, paged)
		})
}

// onTransactions obeys the keys that every list of transactions has.
func (t *Tab) onTransactions(list *pager[monitor.TxSummary], action keys.Action) {
	if action != keys.Open && action != keys.Copy {
		list.move(action)
		return
	}
	tx, ok := list.chosen()
	switch {
	case ok && action == keys.Open:
		t.push(newTransaction(t, tx.TxKey))
	case ok:
		t.copy("the hash", tx.Hash)
	}
}

// when gives the time of a recent block, and the date of an older one. An age would redraw every line each second.
func (t *Tab) when(at time.Time) draw.Line {
	switch age := t.env.Now().Sub(at); {
	case age < 24*time.Hour:
		return draw.Dim.S(format.Clock(at))
	case age < 300*24*time.Hour:
		return draw.Dim.S(at.UTC().Format("2 Jan"))
	}
	return draw.Dim.S(at.UTC().Format("Jan 2006"))
}

// txListing says how a list of transactions is drawn. dated adds a column of times.
func txListing(all []monitor.TxSummary, dated bool) listing[monitor.TxSummary] {
	whole := slices.ContainsFunc(all, func(tx monitor.TxSummary) bool { return tx.Result != nil })
	columns := []widget.Column{{Title: "height", Width: 10, Right: true}, {Title: "time", Width: 16}, {Title: "hash", Width: 9, Grow: 1}}
	if whole {
		columns = append(columns, widget.Column{Title: "  message", Width: 22, Grow: 1}, widget.Column{Title: "gas", Width: 5, Right: true, Drop: 3},
			widget.Column{Title: "signer", Width: 15, Grow: 3, Drop: 2}, widget.Column{Title: "memo or error", Width: 18, Grow: 3, Drop: 1})
	} else {
		columns = append(columns, widget.Column{Title: "rows", Width: 20, Grow: 1}, widget.Column{Title: "names", Width: 15, Grow: 3, Drop: 1})
	}
	if !dated {
		columns = slices.Delete(columns, 1, 2)
	}
	return listing[monitor.TxSummary]{columns: columns, cells: func(tx monitor.TxSummary) []draw.Line {
		cells := []draw.Line{draw.Plain.S(format.Int(tx.Height))}
		if dated {
			cells = append(cells, draw.Dim.S(format.Minute(tx.Time)))
		}
		if !whole {
			return append(cells, hashOf(tx), outline.Deed(tx), draw.Dim.S(tx.Who))
		}
		mark, gas, remark := draw.Space(2), draw.Line(nil), draw.Line(nil)
		if r := tx.Result; r != nil {
			mark, gas, remark = draw.Good.S("✓ "), draw.Dim.S(format.Short(float64(r.GasUsed))), draw.Plain.S(r.Memo)
			if r.Code != 0 {
				mark, remark = (draw.Bad | draw.Bold).S("✕ "), draw.Bad.S(r.Error)
			}
		}
		return append(cells, hashOf(tx), draw.Cat(mark, outline.Deed(tx)), gas, draw.Dim.S(tx.Who), remark)
	}}
}

func hashOf(tx monitor.TxSummary) draw.Line {
	if tx.OfBlock {
		return draw.Violet.S("the block's own events")
	}
	return draw.Blue.S(tx.Hash)
}

// txPanels draws a list and, where there is room, more of the selected transaction below it.
func txPanels(list *pager[monitor.TxSummary], box draw.Panel, l listing[monitor.TxSummary], w, h int) draw.Block {
	tx, ok := list.selected()
	if !ok || h < 14 {
		return list.view(box, l, w, h)
	}
	facts := []widget.Fact{{Label: "hash", Value: hashOf(tx)}, {Label: "names", Value: draw.Plain.S(tx.Who)}, {Label: "rows", Value: outline.Stored(tx.Stored)}}
	preview := draw.Panel{Title: outline.Deed(tx).In(draw.Bold), Note: draw.Dim.S(outline.Time(tx.Time))}
	if r := tx.Result; r != nil {
		preview.Note = draw.Dots(outline.Outcome(*r), preview.Note)
		facts[1].Label = "signer"
		switch {
		case r.Code != 0:
			facts[2] = widget.Fact{Label: "error", Value: draw.Bad.S(r.Error)}
		case r.Memo != "":
			facts[2] = widget.Fact{Label: "memo", Value: draw.Plain.S(r.Memo)}
		default:
			facts[2] = widget.Fact{Label: "fee", Value: draw.Dots(draw.Plain.S(outline.Fee(*r)), draw.Dim.S("gas "+outline.Gas(*r)))}
		}
	}
	for i := range facts {
		facts[i].Value = facts[i].Value.Clip(w - 12)
	}
	lower := len(facts) + 2
	return draw.Stack(list.view(box, l, w, h-lower), preview.Around(w, lower, widget.Facts(w-4, facts...)))
}

// browse opens the first table that is known to have rows, or else the first of all.
func (t *Tab) browse(stored []monitor.RowCount, filter string) {
	switch all := t.catalog.Answer.Tables; {
	case len(stored) > 0:
		t.push(newRows(t, monitor.RowQuery{Table: stored[0].Table, Filter: filter}))
	case len(all) > 0:
		t.push(newRows(t, monitor.RowQuery{Table: all[0].Name, Filter: filter}))
	}
}
