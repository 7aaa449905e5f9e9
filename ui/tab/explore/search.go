package explore

import (
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
)

// search is the page of a hash until its transaction is found.
type search struct {
	*Tab
	hash string
	txs  *pager[monitor.TxSummary]
}

func newSearch(t *Tab, hash string) *search {
	p := &search{t, hash, newTxPager(t, monitor.TxQuery{Hash: hash})}
	p.txs.live = false
	p.txs.arrived = p.openIfFound
	return p
}

func (p *search) openIfFound() {
	if len(p.txs.items) > 0 {
		p.replace(newTransaction(p.Tab, p.txs.items[0].TxKey))
	}
}

func (p *search) crumb() string     { return brief(p.hash) }
func (p *search) Scope() keys.Scope { return keys.TxList }

func (p *search) Refresh() {
	if len(p.txs.items) == 0 {
		p.txs.refresh()
	}
	p.openIfFound()
}

func (p *search) Act(action keys.Action) {
	if action == keys.Open && p.catalog.Answer.Blocks {
		p.replace(newRows(p.Tab, monitor.RowQuery{Table: "chain_blocks", Filter: "hash=" + p.hash}))
	}
}

func (p *search) View(w, h int) draw.Block {
	l := txListing(nil, false)
	l.empty, l.advice = "No stored transaction has this hash.", "Only those that made rows are known. "+chainTablesAdvice
	if p.catalog.Answer.Blocks {
		l.advice = "Its height may not be indexed yet. enter looks for a block with this hash."
	}
	return p.txs.view(draw.Panel{Title: draw.Bold.S(p.hash), Focused: true}, l, w, h)
}
