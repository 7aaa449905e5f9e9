package explore

import (
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/outline"
	"github.com/basalt-indexer/basalt/ui/widget"
)

const (
	// maxValue is how many characters of one value are shown.
	maxValue = 4000
	// maxLabel is how far values are pushed right to line up.
	maxLabel = 24
)

// tree is a cursor on the lines of some nodes, which fold.
type tree struct {
	widget.Cursor
	tab           *Tab
	roots         []*outline.Node
	width, height int    // when it was last drawn
	laid          []line // nil after a change
}

// line is a node or, with rest, one more line of its unfolded value.
type line struct {
	*outline.Node
	depth, labelWidth int
	rest              draw.Line
}

func (t *tree) lines() []line {
	if t.laid == nil {
		t.lay(t.roots, 0)
	}
	t.Clamp(len(t.laid))
	return t.laid
}

func (t *tree) lay(nodes []*outline.Node, depth int) {
	labelWidth := 0
	for _, n := range nodes {
		if depth > 0 || len(n.Children) == 0 { // a heading stands by itself
			labelWidth = max(labelWidth, min(n.Label.Width(), maxLabel))
		}
	}
	for _, n := range nodes {
		own := line{Node: n, depth: depth, labelWidth: labelWidth}
		t.laid = append(t.laid, own)
		if n.Open && t.long(own) {
			for _, rest := range value(n, maxValue).Wrap(max(t.width-2*depth-2, 8)) {
				t.laid = append(t.laid, line{Node: n, depth: depth + 1, rest: rest})
			}
		}
		if n.Open {
			t.lay(n.Children, depth+1)
		}
	}
}

// long reports whether a leaf's value needs lines of its own.
func (t *tree) long(l line) bool {
	room := t.width - 2*l.depth - max(l.labelWidth, l.Label.Width()) - 4
	return len(l.Children) == 0 && l.Link == (monitor.TxQuery{}) && value(l.Node, t.width+1).Width() > room
}

func (t *tree) folds(l line) bool { return l.rest != nil || len(l.Children) > 0 || t.long(l) }

func value(n *outline.Node, length int) draw.Line {
	ink := n.Ink
	if n.Link != (monitor.TxQuery{}) {
		ink = draw.Accent
	}
	// A character has at most four bytes, so this spares counting those of a long value.
	return ink.S(text.Clip(n.Value[:min(len(n.Value), 4*length+4)], length))
}

func (t *tree) act(action keys.Action) {
	lines := t.lines()
	moved := t.Move(action, len(lines))
	if moved || len(lines) == 0 {
		return
	}
	at := lines[t.Index]
	keep := at.Node
	switch {
	case action == keys.Open && at.Link != (monitor.TxQuery{}):
		t.tab.open(at.Link)
	case action == keys.Copy && at.JSON != nil:
		t.tab.copy("the JSON", string(at.JSON))
	case action == keys.Copy:
		t.tab.copy("the value", at.Value)
	case action == keys.Open || action == keys.Mark:
		at.Open = !at.Open
	case action == keys.Right:
		at.Open = true
	case action == keys.Left && at.Open && t.folds(at):
		at.Open = false
	case action == keys.Left:
		keep = t.above(max(at.depth-1, 0))
	case action == keys.More:
		setOpen([]*outline.Node{at.Node}, true)
	case action == keys.Less:
		keep = t.above(0)
		setOpen(t.roots, false)
	}
	t.laid = nil
	t.Index = max(slices.IndexFunc(t.lines(), func(l line) bool { return l.Node == keep }), 0)
	t.reveal()
}

// reveal scrolls as much as fits of what is under the cursor's line into view.
func (t *tree) reveal() {
	at := t.Index
	for t.Index+1 < min(len(t.laid), at+t.height) && t.laid[t.Index+1].depth > t.laid[at].depth {
		t.Index++
	}
	t.Window(len(t.laid), t.height)
	t.Index = at
}

// above returns the node at a depth that the cursor's line is, or is under.
func (t *tree) above(depth int) *outline.Node {
	i := t.Index
	for t.laid[i].depth > depth {
		i--
	}
	return t.laid[i].Node
}

func setOpen(nodes []*outline.Node, open bool) {
	for _, n := range nodes {
		n.Open = open && len(n.Children) > 0
		setOpen(n.Children, open)
	}
}

func (t *tree) view(box draw.Panel, w, h int) draw.Block {
	if inner := max(w-6, 1); inner != t.width {
		t.width, t.laid = inner, nil
	}
	lines := t.lines()
	box.Status = widget.Position(t.Cursor, len(lines))
	return box.Draw(w, h, func(w, h int) (out draw.Block) {
		t.height = h
		from, to := t.Window(len(lines), h)
		for i := from; i < to; i++ {
			out = append(out, widget.Row(t.draw(lines[i]), w, i == t.Index))
		}
		return out
	})
}

func (t *tree) draw(l line) draw.Line {
	guides := slices.Repeat(draw.Rule.S("│ "), l.depth)
	if l.rest != nil {
		return draw.Cat(guides, l.rest)
	}
	handle, shown := draw.Space(2), value(l.Node, t.width)
	switch {
	case t.folds(l) && l.Open:
		handle = draw.Accent.S("▾ ")
		if t.long(l) {
			shown = nil
		}
	case t.folds(l):
		handle = draw.Accent.S("› ")
	case l.Link != (monitor.TxQuery{}):
		handle = draw.Accent.S("→ ")
	}
	var inside draw.Line
	if !l.Open {
		inside = preview(l.Children, t.width)
	}
	label := draw.Cat(l.Label, draw.Space(l.labelWidth-l.Label.Width()))
	return draw.Cat(guides, handle, draw.Join(draw.Space(2), label, shown, l.Note, inside))
}

// preview fills up to w cells with what a folded node holds. Of a list of objects, that is the first.
func preview(nodes []*outline.Node, w int) (out draw.Line) {
	if len(nodes) > 0 && nodes[0].Label.String() == "0" && nodes[0].Value == "" && len(nodes[0].Children) > 0 {
		return preview(nodes[0].Children, w)
	}
	for _, n := range nodes {
		if out.Width() >= w {
			break
		}
		label := n.Label.In(draw.Dim)
		shown := draw.Plain.S(text.Clip(n.Value[:min(len(n.Value), 200)], 32))
		switch {
		case n.Value == "null":
			continue
		case len(n.Children) > 0 && strings.HasPrefix(n.Value, "/"):
			shown = draw.Plain.S(text.Clip(outline.ShortType(n.Value), 32))
		case len(n.Children) > 0:
			shown = draw.Dim.S("…")
		case n.Link != (monitor.TxQuery{}):
			shown = draw.Plain.S(brief(n.Value))
		}
		out = draw.Join(draw.Space(2), out, draw.Join(draw.Space(1), label, shown))
	}
	return out
}
