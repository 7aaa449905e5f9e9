package explore

import (
	"context"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/outline"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// block is the page of one height. It keeps asking, since the handlers store a height one by one.
type block struct {
	*Tab
	height int64
	header tab.Query[int64, monitor.Block]
	txs    *pager[monitor.TxSummary]
}

func newBlock(t *Tab, height int64) *block {
	p := &block{Tab: t, height: height, txs: newTxPager(t, monitor.TxQuery{Height: height})}
	p.txs.live = false
	p.header.Fetch = func(ctx context.Context, m monitor.Monitor, height int64) (monitor.Block, error) {
		return m.Block(ctx, height)
	}
	return p
}

func (p *block) crumb() string     { return "block " + format.Int(p.height) }
func (p *block) Scope() keys.Scope { return keys.TxList }

func (p *block) Refresh() {
	p.header.Ask(p.env, p.height)
	if p.txs.query.Loaded && len(p.txs.items) == 0 {
		p.txs.query.Ask(p.env, "")
	}
	p.txs.refresh()
}

func (p *block) Act(action keys.Action) {
	switch action {
	case keys.Left:
		p.replace(newBlock(p.Tab, max(p.height-1, 1)))
	case keys.Right:
		p.replace(newBlock(p.Tab, p.height+1))
	case keys.Browse:
		p.browse(p.header.Answer.Stored, strconv.FormatInt(p.height, 10))
	default:
		p.onTransactions(p.txs, action)
	}
}

func (p *block) View(w, h int) draw.Block {
	box := draw.Titled("Block " + format.Int(p.height))
	if !p.header.Loaded {
		return box.Draw(w, h, pending(&p.header, "It appears here once it is. Tab 1 can have it fetched first."))
	}
	b := p.header.Answer
	box.Foot = p.header.Stale()
	if !b.Time.IsZero() {
		box.Note = draw.Dots(draw.Plain.S(outline.Time(b.Time)), draw.Dim.S(format.Since(b.Time, p.env.Now())))
	}
	facts := widget.Facts(w-4, blockFacts(b, w)...)
	facts = facts[:min(len(facts), max(h/3, 1))]
	l := txListing(p.txs.items, false)
	l.empty = "This block has no transactions."
	if b.Hash == "" || b.Txs > 0 {
		l.empty, l.advice = "No transaction of this block made a row.", "The others are not stored. "+chainTablesAdvice
	}
	list := draw.Panel{Title: draw.Bold.S(format.Count(b.Txs, "transaction")), Focused: true}
	return draw.Stack(box.Around(w, len(facts)+2, facts), txPanels(p.txs, list, l, w, h-len(facts)-2))
}

func blockFacts(b monitor.Block, w int) (facts []widget.Fact) {
	if b.Hash != "" {
		facts = append(facts, widget.Fact{Label: "hash", Value: draw.Blue.S(b.Hash)}, widget.Fact{Label: "proposer", Value: draw.Plain.S(b.Proposer)})
	}
	if b.Validators > 0 {
		votes := draw.Cat(widget.Meter(1-float64(b.Absent)/float64(b.Validators), 16, draw.Good), draw.Space(1), signed(b.BlockSummary))
		var names []draw.Line
		for _, name := range b.Missed {
			names = append(names, draw.Warn.S(name))
		}
		if names != nil {
			votes = draw.Cat(votes, draw.Dim.S("  without "), draw.Dots(names...))
		}
		facts = append(facts, widget.Fact{Label: "commit", Value: votes.Clip(w - 14)})
	}
	rows := outline.Stored(b.Stored)
	if rows == nil {
		rows = draw.Dim.S("none")
	}
	return append(facts, widget.Fact{Label: "rows", Value: rows})
}

func signed(b monitor.BlockSummary) draw.Line {
	switch {
	case b.Validators == 0:
		return draw.Dim.S(format.Unknown)
	case b.Absent > 0:
		return draw.Warn.F("%d/%d", b.Validators-b.Absent, b.Validators)
	}
	return draw.Good.F("%d/%[1]d", b.Validators)
}
