package widget

import (
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/ui/format"
)

func TestAnAxisIsLabelledAtRoundValues(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		log       bool
		rows      int
		want      string
	}{
		{40, 760, true, 7, "800 100 10"},
		{110, 7600, true, 20, "8k 5k 2k 1k 500 200 100"},
		{-700, 2400, false, 10, "3k 0 -800"},
		{-700, -20, false, 10, "0 -400 -800"},
		{0, 95, false, 10, "100 50 0"},
	} {
		plot := Plot{Series: []Series{{Points: []XY{{0, c.low}, {1, c.high}}}}, Log: c.log, Label: format.Short}
		var labels []string
		for _, line := range plot.View(40, c.rows+1) {
			if label, _, ok := strings.Cut(line.String(), "┤"); ok {
				labels = append(labels, strings.TrimSpace(label))
			}
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v to %v: got %s, want %s", c.low, c.high, got, c.want)
		}
	}
}
