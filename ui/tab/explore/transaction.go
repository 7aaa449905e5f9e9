package explore

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/outline"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// transaction is the page of one transaction.
type transaction struct {
	*Tab
	key  monitor.TxKey
	tx   tab.Query[monitor.TxKey, monitor.Tx]
	tree tree
}

func newTransaction(t *Tab, key monitor.TxKey) *transaction {
	p := &transaction{Tab: t, key: key, tree: tree{tab: t}}
	p.tx.Fetch = func(ctx context.Context, m monitor.Monitor, key monitor.TxKey) (monitor.Tx, error) {
		return m.Transaction(ctx, key)
	}
	p.tx.Arrived = func(monitor.TxKey, monitor.Tx) {
		p.tree.roots = append(parties(p.tx.Answer), outline.Transaction(p.tx.Answer)...)
	}
	return p
}

// parties returns a node for each signer. They come first in the tree, so that enter leads on to an address.
func parties(tx monitor.Tx) (nodes []*outline.Node) {
	title, names := "Names", []string{tx.Who}
	if tx.Result != nil {
		title, names = "Signer", tx.Result.Signers
	}
	for _, name := range names[:min(len(names), 3)] {
		if n := outline.Text("", name); n.Link.Address != "" {
			n.Label = draw.Bold.S(title)
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (p *transaction) crumb() string     { return "tx " + brief(p.key.Hash) }
func (p *transaction) Scope() keys.Scope { return keys.Tree }

func (p *transaction) Refresh() {
	if !isFinal(p.tx.Err) {
		p.tx.Want(p.env, p.key)
	}
}

func (p *transaction) Act(action keys.Action) {
	if action == keys.Parent {
		p.push(newBlock(p.Tab, p.key.Height))
		return
	}
	p.tree.act(action)
}

func (p *transaction) View(w, h int) draw.Block {
	box := draw.Titled("Transaction")
	if !p.tx.Loaded {
		return box.Draw(w, h, pending(&p.tx, "Its block may have been replaced."))
	}
	tx := p.tx.Answer
	place := draw.Dots(draw.Plain.S(format.Int(tx.Height)), draw.Plain.S(outline.Time(tx.Time)), draw.Dim.S(format.Since(tx.Time, p.env.Now())))
	facts := []widget.Fact{{Label: "hash", Value: hashOf(tx.TxSummary)}, {Label: "block", Value: place}}
	contents := draw.Panel{Title: outline.Deed(tx.TxSummary).In(draw.Bold), Focused: true}
	if r := tx.Result; r != nil {
		box.Note = outline.Outcome(*r)
		ink := draw.Accent
		if r.GasUsed > r.GasWanted {
			ink = draw.Bad
		}
		gas := draw.Cat(widget.Meter(float64(r.GasUsed)/float64(r.GasWanted), 16, ink), draw.Plain.S(" "+outline.Gas(*r)))
		facts = append(facts, widget.Fact{Label: "gas", Value: draw.Dots(gas, draw.Cat(draw.Dim.S("fee "), draw.Plain.S(outline.Fee(*r)))).Clip(w - 11)})
	} else if !tx.OfBlock && !p.catalog.Answer.Transactions {
		contents.Foot = draw.Dim.S("-tables also stores its messages, memo and gas")
	}
	lines := widget.Facts(w-4, facts...)
	return draw.Stack(box.Around(w, len(lines)+2, lines), p.tree.view(contents, w, h-len(lines)-2))
}
