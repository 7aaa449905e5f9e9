package endpoints

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// A card has between these many rows, as the screen allows.
const shortestCard, tallestCard = 4, 14

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	switch {
	case len(t.list) == 0:
		return widget.Notice(w, h, draw.Plain.S("○ No endpoints."), "Give a node with -rpc URL, or with network.endpoints in the config.")
	case t.open:
		return t.detailView(w, h)
	}
	room := h - 1
	// A few cards leave room for the selected one's full charts.
	cards := len(t.list) * min(max(h/5, shortestCard+1), 8)
	t.charted = room-cards >= max(h/2, 14)
	if t.charted {
		room = cards
	}
	from, to := t.cursor.Window(len(t.list), max(room/shortestCard, 1))
	out := draw.Block{t.workers(w, to-from < len(t.list))}
	for i, height := range cardHeights(t.list[from:to], w, room) {
		out = append(out, t.card(t.list[from+i], from+i == t.cursor.Index, w, height)...)
	}
	if t.charted {
		out = append(out, t.history(t.selected(), w, h-len(out))...)
	}
	return out
}

// cardHeights gives the nodes equal cards, and the wallet providers, which are
// mostly idle, equal shares of the rows that the nodes leave.
func cardHeights(endpoints []monitor.Endpoint, w, room int) []int {
	nodes := len(slices.DeleteFunc(slices.Clone(endpoints), func(e monitor.Endpoint) bool { return e.Wallet }))
	providers := len(endpoints) - nodes
	least := shortestCard
	if w >= 110 { // a sparkline fits beside its caption
		least--
	}
	node := min((room-providers*least)/max(nodes, 1), tallestCard)
	heights := make([]int, len(endpoints))
	for i, e := range endpoints {
		heights[i] = node
		if e.Wallet {
			heights[i] = min((room-nodes*node)/providers, tallestCard)
		}
	}
	return heights
}

func (t *Tab) workers(w int, scrolled bool) draw.Line {
	var left, right draw.Line
	if pool := t.env.Workers; t.env.Process.Blocks {
		mode := "fixed"
		if pool.Adaptive {
			mode = "adaptive"
		}
		left = draw.Cat(draw.Dim.S(" workers "), widget.Meter(float64(pool.Busy)/float64(pool.Count), w/6, draw.Accent),
			draw.Plain.F(" %d of %d busy", pool.Busy, pool.Count), draw.Dim.F(" · %s · batch %d", mode, pool.BatchSize))
	}
	if scrolled {
		right = widget.Position(t.cursor, len(t.list))
	}
	return draw.Spread(left, right, w-1)
}

func header(e monitor.Endpoint, selected bool, w int) draw.Panel {
	name := draw.Bold.S(e.Name)
	if selected {
		name = (draw.Accent | draw.Bold).S("▸ " + e.Name)
	}
	kind := e.Kind
	if e.Wallet {
		kind = strings.TrimPrefix(kind+" wallet provider", e.Name+" ")
	}
	title := draw.Join(draw.Space(2), name, widget.Health(e.Health), draw.Dim.S(kind))
	return draw.Panel{Title: title, Note: reach(e, w-title.Width()-7), Focused: selected}
}

// reach gives the heights held and the share of traffic, as fully as w cells allow.
// Nodes share one whole and wallet providers another, so it names which.
func reach(e monitor.Endpoint, w int) draw.Line {
	share := draw.Plain.S(format.Share(e.Share))
	if e.Wallet {
		return draw.Cat(share, draw.Dim.S(" of wallet traffic"))
	}
	var exact, rough draw.Line
	if e.Latest > 0 {
		exact = draw.Dim.S(format.Range(span.Range{From: e.Earliest, To: e.Latest}))
		rough = draw.Dim.F("%s–%s", format.Short(float64(e.Earliest)), format.Short(float64(e.Latest)))
	}
	named := draw.Cat(share, draw.Dim.S(" of node traffic"))
	for _, held := range []draw.Line{exact, rough} {
		if line := draw.Join(draw.Space(2), held, named); line.Width() <= w {
			return line
		}
	}
	return draw.Join(draw.Space(2), rough, draw.Dim.S("share "+format.Share(e.Share)))
}

// why explains the endpoint's health, and any limit that it is held to.
func (t *Tab) why(e monitor.Endpoint) draw.Line {
	var retry, knee draw.Line
	if e.RetryAt.Sub(t.env.Now()) >= time.Second {
		retry = draw.Warn.S("probe " + format.Since(e.RetryAt, t.env.Now()))
	}
	if e.PastKnee {
		knee = draw.Warn.F("past its knee, held to %d", e.Limit)
	}
	return draw.Dots(retry, draw.Warn.S(e.Reason), knee)
}

func errorCounts(e monitor.Endpoint) []draw.Line {
	var out []draw.Line
	for _, c := range e.ByClass {
		out = append(out, draw.Cat(draw.Bad.S(format.Int(c.Count)), draw.Dim.S(" "+c.Class)))
	}
	return out
}

func (t *Tab) card(e monitor.Endpoint, selected bool, w, h int) draw.Block {
	panel := header(e, selected, w)
	panel.Foot = t.why(e).Clip(w * 3 / 5)
	if panel.Foot == nil {
		panel.Foot = draw.Dim.S(e.URL).Clip(w / 2)
	}
	room := w - panel.Foot.Width() - 7
	classes := errorCounts(e)
	panel.Status = draw.Dots(classes...)
	if panel.Status.Width() > room {
		panel.Status = draw.Dots(draw.Leading(room-4, draw.Dim.S(" · "), classes...), draw.Dim.S("…"))
	}
	trend := e.History
	for _, charted := range t.env.Charts.Endpoints {
		if charted.Name == e.Name {
			trend = charted.History
		}
	}
	gauges := [...]gauge{
		{"req/s", format.Rate(e.Load.PerSec), e.Load.PerSec, trend.PerSec, format.Rate, draw.Accent},
		{"p50", format.Millis(e.Load.P50), e.Load.P50, whileBusy(trend.P50, trend.PerSec), format.Millis, draw.Good},
		{"p99", format.Millis(e.Load.P99), e.Load.P99, whileBusy(trend.P99, trend.PerSec), format.Millis, draw.Warn},
		{"in flight", inFlight(e), float64(e.Load.InFlight), trend.InFlight, format.Short, draw.Violet},
	}
	return panel.Draw(w, h, func(w, h int) draw.Block {
		const gap, factsWidth = 2, 32
		var out draw.Block
		if w >= 140 {
			out = cardFacts(e, factsWidth-gap).Fit(factsWidth, h)
			w -= factsWidth
		}
		for i, g := range gauges {
			out = draw.Beside(out, g.view(draw.Share(w+gap, len(gauges), i)-gap, h), draw.Gap(min(len(gauges)-1-i, 1)*gap))
		}
		return out
	})
}

// cardFacts fills the side of a card on a wide screen.
func cardFacts(e monitor.Endpoint, w int) draw.Block {
	facts := []widget.Fact{
		{Label: "requests", Value: draw.Plain.S(format.Int(e.Requests))},
		{Label: "errors", Value: draw.Plain.F("%s (%s)", format.Int(e.Errors), format.Share(float64(e.Errors)/float64(max(e.Requests, 1))))},
		{Label: "p95", Value: draw.Plain.S(format.Millis(e.Load.P95))},
		{Label: "share", Value: widget.Meter(e.Share, w-12, draw.Accent)},
	}
	if !e.Wallet {
		facts = append(facts,
			widget.Fact{Label: "earliest", Value: draw.Plain.S(format.Minute(e.EarliestTime))},
			widget.Fact{Label: "latest", Value: draw.Plain.S(format.Minute(e.LatestTime))})
	}
	if e.Rendered > 0 {
		facts = append(facts, widget.Fact{Label: "wasted", Value: draw.Plain.F("%s of heights", format.Share(float64(e.Wasted)/float64(e.Rendered)))})
	}
	if e.BatchCap > 0 {
		facts = append(facts, widget.Fact{Label: "batch cap", Value: draw.Plain.S(format.Count(e.BatchCap, "call"))})
	}
	return widget.Facts(w, facts...)
}

func inFlight(e monitor.Endpoint) string {
	if e.Limit > 0 {
		return strconv.Itoa(e.Load.InFlight) + "/" + strconv.Itoa(e.Limit)
	}
	return strconv.Itoa(e.Load.InFlight)
}
