package explore

import (
	"context"
	"slices"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/outline"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

type panel int

const (
	blocks panel = iota
	transactions
	tables
	validators
	panels
)

var panelNames = [panels]string{"Blocks", "Transactions", "Tables", "Validators"}

const chainTablesAdvice = "chain_tables: [blocks, transactions], or -tables, adds them."

// blocksWidth is the least that the list of blocks needs to show a proposer.
const blocksWidth = 57

// home is the first page: the newest of everything.
type home struct {
	*Tab
	focus  panel
	whole  bool // all panels were in view when it was last drawn
	blocks *pager[monitor.BlockSummary]
	txs    *pager[monitor.TxSummary]
	// uptime is asked for again when the newest stored block, its question, changes.
	uptime           tab.Query[int64, monitor.Uptime]
	table, validator widget.Cursor
}

func newHome(t *Tab) *home {
	p := &home{Tab: t, txs: newTxPager(t, monitor.TxQuery{})}
	p.blocks = newPager(t, func(a, b monitor.BlockSummary) bool { return a.Height == b.Height },
		func(ctx context.Context, m monitor.Monitor, after string) (monitor.Page[monitor.BlockSummary], error) {
			return m.Blocks(ctx, after)
		})
	p.uptime.Fetch = func(ctx context.Context, m monitor.Monitor, _ int64) (monitor.Uptime, error) { return m.Uptime(ctx) }
	p.uptime.Arrived = func(_ int64, old monitor.Uptime) {
		if p.validator.Index > 0 {
			widget.Follow(&p.validator, old.Validators, p.uptime.Answer.Validators, func(a, b monitor.Validator) bool { return a.Address == b.Address })
		}
	}
	return p
}

func (p *home) Scope() keys.Scope { return keys.Explore }

func (p *home) inView(which panel) bool { return p.whole || which/2 == p.focus/2 }

func (p *home) Refresh() {
	if p.inView(blocks) {
		p.blocks.refresh()
		p.txs.refresh()
	}
}

func (p *home) followCatalog() {
	i := slices.IndexFunc(p.catalog.Answer.Tables, func(t monitor.IndexedTable) bool { return t.Name == "chain_blocks" })
	if i >= 0 && len(p.stack) == 0 && (p.inView(validators) || !p.uptime.Loaded) {
		p.uptime.Want(p.env, p.catalog.Answer.Tables[i].Heights.To)
	}
}

func (p *home) toNewest() {
	p.blocks.move(keys.First)
	p.txs.move(keys.First)
}

func (p *home) Act(action keys.Action) {
	switch {
	case action == keys.Next:
		p.focus = (p.focus + 1) % panels
	case action == keys.Prev:
		p.focus = (p.focus + panels - 1) % panels
	case p.focus == blocks:
		p.onBlocks(action)
	case p.focus == transactions:
		p.onTransactions(p.txs, action)
	case p.focus == tables:
		p.onTables(action)
	default:
		p.onValidators(action)
	}
}

func (p *home) onBlocks(action keys.Action) {
	if action != keys.Open && action != keys.Copy {
		p.blocks.move(action)
		return
	}
	block, ok := p.blocks.chosen()
	switch {
	case ok && action == keys.Open:
		p.push(newBlock(p.Tab, block.Height))
	case ok:
		p.copy("the height", strconv.FormatInt(block.Height, 10))
	}
}

func (p *home) onTables(action keys.Action) {
	all := p.catalog.Answer.Tables
	moved := p.table.Move(action, len(all))
	switch {
	case moved:
	case p.table.Index >= len(all):
		p.env.Refuse("No table is selected.")
	case action == keys.Open:
		p.push(newRows(p.Tab, monitor.RowQuery{Table: all[p.table.Index].Name}))
	case action == keys.Copy:
		p.copy("the table's name", all[p.table.Index].Name)
	}
}

func (p *home) onValidators(action keys.Action) {
	uptime := p.uptime.Answer
	moved := p.validator.Move(action, len(uptime.Validators))
	switch {
	case moved:
	case p.validator.Index >= len(uptime.Validators):
		p.env.Refuse("No validator is selected.")
	case action == keys.Open:
		p.push(newValidator(p.Tab, uptime.Validators[p.validator.Index], uptime.Heights))
	case action == keys.Copy:
		p.copy("the consensus address", uptime.Validators[p.validator.Index].Address)
	}
}

func (p *home) View(w, h int) draw.Block {
	switch {
	case !p.catalog.Loaded:
		return p.catalog.Pending(w, h)
	case len(p.catalog.Answer.Tables) == 0:
		return widget.Notice(w, h, draw.Plain.S("○ No blocks are stored in this database."), "Give Basalt a node with -rpc URL, or with network.endpoints in its config.")
	}
	p.whole = w >= 120 && h >= 28
	if p.whole {
		left := max(w*2/5, blocksWidth)
		lower := min(max(len(p.catalog.Answer.Tables)+3, len(p.uptime.Answer.Validators)+3, 10), h*2/5)
		chart := min((h-lower)/3, 9)
		return draw.Stack(
			draw.Beside(draw.Stack(p.chart(left, chart), p.draw(blocks, left, h-lower-chart)), p.draw(transactions, w-left, h-lower)),
			draw.Beside(p.draw(tables, left, lower), p.draw(validators, w-left, lower)))
	}
	first := p.focus / 2 * 2
	upper := (h - 1) / 2
	if first == tables {
		upper = min(len(p.catalog.Answer.Tables)+3, upper)
	}
	return draw.Stack(draw.Block{p.strip()}, p.draw(first, w, upper), p.draw(first+1, w, h-1-upper))
}

// strip names all the panels, where only two fit.
func (p *home) strip() draw.Line {
	labels := make([]draw.Line, panels)
	for which, name := range panelNames {
		labels[which] = draw.Dim.S(name)
	}
	labels[p.focus] = (draw.Accent | draw.Bold).S("▸ " + panelNames[p.focus])
	return draw.Cat(draw.Space(1), draw.Join(draw.Space(2), labels...))
}

func (p *home) draw(which panel, w, h int) draw.Block {
	box := draw.Titled(panelNames[which])
	if which == p.focus {
		box.Title = (draw.Accent | draw.Bold).S("▸ " + panelNames[which])
		box.Focused = true
	}
	switch which {
	case blocks:
		return p.blocks.view(box, p.blockListing(), w, h)
	case transactions:
		if !p.catalog.Answer.Transactions {
			box.Foot = draw.Dim.S("those that made rows; -tables stores them all")
		}
		l := txListing(p.txs.items, false)
		l.empty = "No transaction is stored yet."
		return p.txs.view(box, l, w, h)
	case tables:
		return p.tablePanel(box, w, h)
	}
	return p.validatorPanel(box, w, h)
}

// chart plots the newest blocks that are loaded.
func (p *home) chart(w, h int) draw.Block {
	newest := p.blocks.items[:min(len(p.blocks.items), widget.PlotWidth(w-4))]
	box := draw.Titled("Transactions in each block")
	if len(newest) == 0 {
		return box.Around(w, h, nil)
	}
	var counts []float64
	for _, b := range slices.Backward(newest) {
		counts = append(counts, float64(b.Txs))
	}
	ticks := []widget.Tick{
		{At: 1, Label: draw.Dim.S(format.Int(newest[0].Height))},
		{At: 1 - float64(len(newest))/float64(widget.PlotWidth(w-4)), Label: draw.Dim.S(format.Int(newest[len(newest)-1].Height))},
	}
	return box.Draw(w, h, widget.Bars{Values: counts, Ink: draw.Accent, Label: format.Short, Ticks: ticks, Solid: true}.View)
}

func (p *home) blockListing() listing[monitor.BlockSummary] {
	l := listing[monitor.BlockSummary]{empty: "No block is stored yet."}
	l.columns = []widget.Column{{Title: "height", Width: 10, Right: true}, {Title: "time", Width: 8}, {Title: "txs", Width: 4, Right: true}}
	if p.catalog.Answer.Blocks {
		l.columns = append(l.columns, widget.Column{Title: "signed", Width: 9, Right: true},
			widget.Column{Title: "proposer", Width: 12, Grow: 1}, widget.Column{Title: "hash", Width: 12, Grow: 1, Drop: 1})
	} else {
		l.columns = append(l.columns, widget.Column{Title: "rows", Width: 12, Grow: 1})
	}
	l.cells = func(b monitor.BlockSummary) []draw.Line {
		txs := draw.Plain.S(format.Int(b.Txs))
		if b.Txs == 0 {
			txs = txs.In(draw.Dim)
		}
		cells := []draw.Line{draw.Bold.S(format.Int(b.Height)), p.when(b.Time), txs}
		if p.catalog.Answer.Blocks {
			return append(cells, signed(b), draw.Plain.S(b.Proposer), draw.Dim.S(b.Hash))
		}
		return append(cells, outline.Stored(b.Stored))
	}
	return l
}

func (p *home) tablePanel(box draw.Panel, w, h int) draw.Block {
	all := p.catalog.Answer.Tables
	box.Foot = p.catalog.Stale()
	if box.Focused {
		box.Status = widget.Position(p.table, len(all))
	}
	return box.Draw(w, h, widget.Table{
		Columns: []widget.Column{{Title: "name", Width: 20, Grow: 1}, {Title: "rows", Width: 6, Right: true}, {Title: "heights", Width: 21, Right: true, Drop: 1}},
		Total:   len(all), Cursor: &p.table, Idle: !box.Focused,
		Row: func(i int) []draw.Line {
			if all[i].Heights.To == 0 {
				return []draw.Line{draw.Plain.S(all[i].Name), draw.Dim.S("0"), draw.Dim.S(format.Unknown)}
			}
			return []draw.Line{draw.Plain.S(all[i].Name), draw.Plain.S("~" + format.Short(float64(all[i].Rows))), draw.Dim.S(format.Range(all[i].Heights))}
		},
	}.View)
}
