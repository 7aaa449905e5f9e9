package explore

import (
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/outline"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// validator is the page of one validator, as it stood when the page was opened.
type validator struct {
	*Tab
	monitor.Validator
	heights span.Range
	days    tab.Query[string, []monitor.ValidatorDay]
	tree    tree
}

func newValidator(t *Tab, v monitor.Validator, heights span.Range) *validator {
	p := &validator{Tab: t, Validator: v, heights: heights, tree: tree{tab: t}}
	p.days.Fetch = func(ctx context.Context, m monitor.Monitor, address string) ([]monitor.ValidatorDay, error) {
		return m.ValidatorDays(ctx, address)
	}
	p.days.Arrived = func(string, []monitor.ValidatorDay) { p.tree.roots = p.nodes() }
	return p
}

func (p *validator) nodes() (nodes []*outline.Node) {
	if p.Operator != "" {
		nodes = append(nodes, &outline.Node{Label: draw.Bold.S("Operator"), Value: p.Operator, Link: monitor.TxQuery{Address: p.Operator}})
	}
	nodes = append(nodes, &outline.Node{Label: draw.Bold.S("Consensus"), Value: p.Address})
	missed := outline.Section("Missed", nil)
	for i, mark := range slices.Backward([]byte(p.Marks)) {
		if mark == monitor.MarkMissed {
			height := p.heights.From + int64(i)
			missed.Children = append(missed.Children, &outline.Node{Value: format.Int(height), Link: monitor.TxQuery{Height: height}})
		}
	}
	signed, absent := votes(p.Marks)
	missed.Note = draw.Dim.F("%d of the last %d", absent, signed+absent)
	missed.Open = false
	days := outline.Section("By day", nil)
	for _, day := range slices.Backward(p.days.Answer) {
		meter := widget.Meter(float64(day.Signed)/float64(day.Signed+day.Missed), 20, draw.Good)
		counts := draw.Dim.F("%s signed, %s missed", format.Int(day.Signed), format.Int(day.Missed))
		days.Children = append(days.Children, &outline.Node{Value: day.Date, Note: draw.Join(draw.Space(2), meter, uptime(day.Signed, day.Missed).Right(6), counts)})
	}
	return append(nodes, missed, days)
}

func (p *validator) crumb() string     { return nameOf(p.Validator) }
func (p *validator) Scope() keys.Scope { return keys.Tree }
func (p *validator) Refresh()          { p.days.Want(p.env, p.Address) }

func (p *validator) Act(action keys.Action) {
	if action == keys.Parent {
		p.push(newRows(p.Tab, monitor.RowQuery{Table: "chain_blocks", Filter: "proposer=" + p.Address}))
		return
	}
	p.tree.act(action)
}

func (p *validator) View(w, h int) draw.Block {
	box := draw.Panel{Title: draw.Bold.S(nameOf(p.Validator)), Note: uptime(votes(p.Marks)), Foot: stripLegend()}
	top := box.Draw(w, 4, func(w, _ int) draw.Block {
		return draw.Block{strip(p.Marks, w), draw.Spread(draw.Dim.S(format.Int(p.heights.From)), draw.Dim.S(format.Int(p.heights.To)), min(w, len(p.Marks))).Right(w)}
	})
	record := draw.Panel{Title: draw.Bold.S("Record"), Focused: true}
	if !p.days.Loaded {
		return draw.Stack(top, record.Draw(w, h-len(top), p.days.Pending))
	}
	return draw.Stack(top, p.tree.view(record, w, h-len(top)))
}
