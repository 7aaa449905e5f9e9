package coverage

import (
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

const percentWidth = 8

// listed gives the timelines whose handlers have every word of the filter in their name.
func (t *Tab) listed() []timeline {
	words := strings.Fields(strings.ToLower(t.filter))
	return slices.DeleteFunc(slices.Clone(t.timelines.Answer), func(line timeline) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line.handler, word) })
	})
}

// setFilter keeps the cursor on its handler while that is listed.
func (t *Tab) setFilter(filter string) {
	before := t.listed()
	t.filter = filter
	widget.Follow(&t.handler, before, t.listed(), func(a, b timeline) bool { return a.handler == b.handler })
}

// nameWidth is the room left of the bars in the compact list.
func nameWidth(lines []timeline, w int) (widest int) {
	for _, line := range lines {
		widest = max(widest, len(line.handler))
	}
	return min(widest, w/3) + 3
}

// compactRoom is how many handlers get a line in h rows. Where the panels below would
// leave too few, the list takes the whole tab.
func (t *Tab) compactRoom(handlers, h int) int {
	const frame, panels = 4, 9
	if room := h - frame - panels; t.inspecting || handlers <= room {
		return max(room, 1)
	}
	return max(h-frame, 1)
}

// compactLine puts a handler's name, bar and progress side by side.
func (t *Tab) compactLine(line timeline, axis ruler, indent int, selected bool) draw.Line {
	name := draw.Plain.S("  " + line.handler)
	if selected {
		name = (draw.Accent | draw.Bold).S("▸ " + line.handler)
	}
	cells := barCells(line, axis)
	for i := range cells {
		if cells[i].Glyph == looks[indexed].Glyph { // full blocks would join the bars above and below
			cells[i].Glyph = '▇'
		}
	}
	progress := draw.Good.S(format.Percent(t.summary(line.handler).Percent()))
	return draw.Cat(name.Left(indent-1), draw.Space(1), draw.Cells(cells), progress.Right(percentWidth))
}
