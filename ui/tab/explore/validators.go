package explore

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/outline"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

var (
	signedCell  = draw.Cell{Glyph: '▇', Ink: draw.Good}
	partlyCell  = draw.Cell{Glyph: '▄', Ink: draw.Warn}
	missedCell  = draw.Cell{Glyph: '▁', Ink: draw.Bad | draw.Bold}
	unknownCell = draw.Cell{Glyph: '·', Ink: draw.Rule}
)

func nameOf(v monitor.Validator) string { return cmp.Or(v.Moniker, v.Address) }

func votes(marks string) (signed, missed int64) {
	return int64(strings.Count(marks, string(monitor.MarkSigned))), int64(strings.Count(marks, string(monitor.MarkMissed)))
}

// strip shares marks out among up to w cells, flush right. One missed block always shows.
func strip(marks string, w int) draw.Line {
	cells := make([]draw.Cell, max(min(w, len(marks)), 0))
	for i := range cells {
		switch signed, missed := votes(marks[len(marks)*i/len(cells) : len(marks)*(i+1)/len(cells)]); {
		case signed > 0 && missed > 0:
			cells[i] = partlyCell
		case missed > 0:
			cells[i] = missedCell
		case signed > 0:
			cells[i] = signedCell
		default:
			cells[i] = unknownCell
		}
	}
	return draw.Cells(cells).Right(w)
}

func stripLegend() draw.Line {
	entry := func(cell draw.Cell, name string) draw.Line {
		return draw.Cat(draw.Cells([]draw.Cell{cell}), draw.Dim.S(" "+name))
	}
	return draw.Join(draw.Space(2), entry(signedCell, "signed"), entry(partlyCell, "some missed"), entry(missedCell, "missed"), entry(unknownCell, "unknown"))
}

// uptime rounds down, so that 100 % means that nothing was missed.
func uptime(signed, missed int64) draw.Line {
	switch {
	case signed+missed <= 0:
		return draw.Dim.S(format.Unknown)
	case missed == 0:
		return draw.Good.S("100 %")
	}
	ink := draw.Warn
	if 10*missed > signed+missed {
		ink = draw.Bad
	}
	return ink.F("%.1f %%", float64(1000*signed/(signed+missed))/10)
}

func (p *home) validatorPanel(box draw.Panel, w, h int) draw.Block {
	all := p.uptime.Answer.Validators
	if len(all) == 0 && p.catalog.Answer.Blocks && !p.uptime.Loaded {
		return box.Draw(w, h, p.uptime.Pending)
	} else if len(all) == 0 {
		return box.Draw(w, h, func(w, h int) draw.Block {
			return widget.Notice(w, h, draw.Plain.S("○ No signatures are stored."), chainTablesAdvice)
		})
	}
	box.Note = draw.Dim.S("heights " + format.Range(p.uptime.Answer.Heights))
	box.Foot = stripLegend()
	if stale := p.uptime.Stale(); stale != nil {
		box.Foot = stale
	}
	if box.Focused {
		box.Status = widget.Position(p.validator, len(all))
	}
	return box.Draw(w, h, func(w, h int) draw.Block {
		const nameWidth, shareWidth = 16, 6
		stripWidth := w - nameWidth - shareWidth - 6
		out := draw.Block{}
		from, to := p.validator.Window(len(all), h)
		for i := from; i < to; i++ {
			// The strip keeps its colours under the cursor.
			name := widget.Row(draw.Plain.S(nameOf(all[i])).Left(nameWidth), nameWidth+2, box.Focused && i == p.validator.Index)
			out = append(out, draw.Join(draw.Space(2), name, strip(all[i].Marks, stripWidth), uptime(votes(all[i].Marks)).Right(shareWidth)))
		}
		return out
	})
}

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
