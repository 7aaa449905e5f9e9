package coverage

import (
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/tab"
)

// browse opens the selection's rows or, where it has none but dead heights, their letters.
func (t *Tab) browse() {
	heights := t.selection()
	switch n := t.current().count(heights); {
	case n[indexed] > 0:
		t.env.Follow(tab.Link{Table: t.current().handler, Filter: heights.String()})
	case n[dead]+n[dismissed] > 0:
		t.openLetters()
	default:
		t.env.Refuse("Nothing is stored in %s yet.", format.Range(heights))
	}
}

func (t *Tab) openLetters() {
	heights := t.selection()
	filter := heights.String()
	if len(t.timelines.Answer) > 1 {
		filter += " " + t.current().handler
	}
	switch n := t.current().count(heights); {
	case n[dead] > 0:
		t.env.Follow(tab.Link{Filter: filter})
	case n[dismissed] > 0:
		t.env.Follow(tab.Link{Filter: filter + " dismissed"})
	default:
		t.env.Refuse("There is no dead letter in %s.", format.Range(heights))
	}
}
