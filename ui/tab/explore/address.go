package explore

import (
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
)

// address is the page of an address's history.
type address struct {
	*Tab
	address string
	txs     *pager[monitor.TxSummary]
}

func newAddress(t *Tab, typed string) *address {
	return &address{t, typed, newTxPager(t, monitor.TxQuery{Address: typed})}
}

func (p *address) crumb() string     { return brief(p.address) }
func (p *address) Scope() keys.Scope { return keys.TxList }
func (p *address) Refresh()          { p.txs.refresh() }

func (p *address) Act(action keys.Action) {
	switch action {
	case keys.Browse:
		tx, _ := p.txs.selected()
		p.browse(tx.Stored, p.address)
	case keys.Left, keys.Right:
		p.env.Refuse("Those keys step from one block to the next; enter and then b opens this row's.")
	default:
		p.onTransactions(p.txs, action)
	}
}

func (p *address) View(w, h int) draw.Block {
	l := txListing(p.txs.items, true)
	l.empty, l.advice = "No stored transaction names this address.", "Its history may lie in heights that are not indexed yet."
	box := draw.Panel{Title: draw.Bold.S(p.address), Focused: true}
	if !p.catalog.Answer.Transactions {
		box.Foot = draw.Dim.S("those that made rows; -tables stores them all")
		l.advice = "Only the tables' rows were searched. " + chainTablesAdvice
	}
	return txPanels(p.txs, box, l, w, h)
}
