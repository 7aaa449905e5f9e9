package endpoints

import (
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

var noFaults = draw.Block{draw.Good.S("✓ None.")}

func fault(f monitor.Fault) widget.Fact {
	return widget.Fact{Label: format.Clock(f.At), Value: draw.Join(draw.Space(2), draw.Bad.S(f.Class), draw.Plain.S(f.Message))}
}

// faults gives each of the latest errors one row.
func (t *Tab) faults(w, h int) draw.Block {
	panel := draw.Titled("Recent errors")
	all := t.detail.Answer.Errors
	if len(all) == 0 {
		return panel.Around(w, h, noFaults)
	}
	if t.open {
		panel.Status = widget.Key("n", "shows all in full")
	}
	var rows draw.Block
	for _, f := range all[:min(len(all), h)] {
		rows = append(rows, draw.Cat(draw.Dim.S(fault(f).Label+"  "), fault(f).Value))
	}
	return panel.Around(w, h, rows)
}

func (t *Tab) faultsInFull(w, h int) draw.Block {
	panel := draw.Panel{Title: draw.Bold.S("Recent errors"), Foot: widget.Key("n", "charts"), Focused: true}
	var facts []widget.Fact
	for _, f := range t.detail.Answer.Errors {
		facts = append(facts, fault(f))
	}
	if len(facts) == 0 {
		return panel.Around(w, h, noFaults)
	}
	return t.errors.Around(panel, w, h, widget.Facts(w-4, facts...))
}
