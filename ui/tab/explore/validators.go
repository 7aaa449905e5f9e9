package explore

import (
	"cmp"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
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
