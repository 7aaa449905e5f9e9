package widget

import (
	"time"

	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
)

// Ago rules an axis that ends now and starts a length of time before.
func Ago(length time.Duration) []Tick {
	return []Tick{
		{1, draw.Dim.S("now")},
		{0, draw.Dim.S("-" + format.Duration(length))},
		{0.5, draw.Dim.S("-" + format.Duration(length/2))},
	}
}

// smooth averages each point with the two before it. Rows are committed in
// batches, which would otherwise beat against the one-second samples.
func smooth(history []float64) []float64 {
	out := make([]float64, len(history))
	for i := range history {
		recent := Tail(history[:i+1], 3)
		for _, v := range recent {
			out[i] += v / float64(len(recent))
		}
	}
	return out
}

// Rate charts a series with a point a second: with axes where there is room, and
// as a bare sparkline where there is not.
func Rate(history []float64, w, h int, ink draw.Ink) draw.Block {
	return RateWith(0, history, w, h, ink)
}

// RateWith is Rate on an axis that also holds now, the value in the chart's title.
func RateWith(now float64, history []float64, w, h int, ink draw.Ink) draw.Block {
	history = smooth(history)
	if h < 5 {
		return Spark(history, w, h, ink)
	}
	return Bars{Values: history, Holds: now, Ink: ink, Label: format.Short, Ticks: Ago(time.Duration(PlotWidth(w)) * time.Second)}.View(w, h)
}
