package endpoints

import (
	"slices"

	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// gauge is one figure of a card, with its recent history.
type gauge struct {
	label, reading string
	now            float64
	history        []float64
	format         func(float64) string
	ink            draw.Ink
}

// view puts the sparkline below the caption or, in a single row, beside it.
func (g gauge) view(w, h int) draw.Block {
	caption := draw.Cat(draw.Dim.S(g.label+" "), (g.ink | draw.Bold).S(g.reading))
	if h == 1 {
		const captionWidth = 14
		return draw.Beside(draw.Block{caption.Left(captionWidth)}, widget.Spark(g.history, w-captionWidth, 1, g.ink)).Fit(w, h)
	}
	// The history may be a few seconds behind the reading.
	if peak := max(widget.Peak(widget.Tail(g.history, w)), g.now); peak > 0 && w >= 26 {
		caption = draw.Spread(caption, draw.Dim.S("peak "+g.format(peak)), w)
	}
	return draw.Stack(draw.Block{caption}, widget.Spark(g.history, w, h-1, g.ink)).Fit(w, h)
}

// whileBusy blanks a latency in the seconds without requests, where it only repeats old ones.
func whileBusy(latency, perSec []float64) []float64 {
	out := slices.Clone(latency)
	for i := range min(len(out), len(perSec)) {
		if perSec[i] == 0 {
			out[i] = 0
		}
	}
	return out
}
