package declared

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

// shape is a declaration as it is stored: all that decides which rows a height gives.
type shape struct {
	Types    []string               `json:"types"`
	TxOnly   bool                   `json:"tx_only"`
	Suffixed bool                   `json:"suffixed"`
	Repeated bool                   `json:"repeated,omitempty"`
	Where    config.Where           `json:"where,omitempty"`
	Columns  map[string]columnShape `json:"columns"` // by name in the table
}

type columnShape struct {
	Key        string          `json:"key"`
	Type       string          `json:"type"`
	Dictionary string          `json:"dictionary,omitempty"`
	Unquote    bool            `json:"unquote,omitempty"`
	Fallback   config.Fallback `json:"fallback,omitzero"`
}

func shapeOf(e config.Event) shape {
	s := shape{e.Types, e.TxOnly, e.Suffixed, e.Repeated, e.Where, map[string]columnShape{}}
	for _, c := range e.Columns {
		s.Columns[c.SQLName()] = columnShape{c.Key, c.Type, c.Dictionary, c.Unquote, c.Fallback}
	}
	return s
}

// widenedBy reports whether a declaration that old allows makes other rows of the same events.
func (old shape) widenedBy(e config.Event) bool {
	for name, column := range shapeOf(e).Columns {
		if column != old.Columns[name] {
			return true
		}
	}
	return len(e.Types) > len(old.Types) || old.TxOnly != e.TxOnly || old.Repeated != e.Repeated || !e.Where.Within(old.Where)
}

// keptBy reports whether next would hold all that the column does. Changing unquote loses nothing.
func (was columnShape) keptBy(next columnShape) bool {
	was.Unquote = next.Unquote
	was.Fallback = cmp.Or(was.Fallback, next.Fallback)
	return was == next
}

// allows refuses a declaration under which fetching a height again would lose stored data.
func (old shape) allows(e config.Event, present []string) error {
	next := shapeOf(e)
	startOver := fmt.Sprintf("Undo the change, declare it under a new name, or run DROP TABLE %s to start over", e.Name)
	for _, kind := range old.Types {
		if !slices.Contains(next.Types, kind) {
			return hopeless.Errorf("table %s has rows of type %q, which is no longer declared. %s", e.Name, kind, startOver)
		}
	}
	if next.TxOnly && !old.TxOnly || next.Suffixed != old.Suffixed || old.Repeated && !next.Repeated {
		return hopeless.Errorf("changing tx_only, suffixed or repeated this way would lose rows of table %s. %s", e.Name, startOver)
	}
	if !old.Where.Within(e.Where) {
		return hopeless.Errorf("table %s has rows that its new where would leave out; a where may only gain values or lose keys. %s", e.Name, startOver)
	}
	for _, name := range present {
		if was, ours := old.Columns[name]; ours && !was.keptBy(next.Columns[name]) {
			return hopeless.Errorf("column %s of table %s holds key %q as %s, and removing or changing it would lose its data. "+
				"Keep it and add a column with a new name, or give it up: ALTER TABLE %s DROP COLUMN %s",
				name, e.Name, was.Key, was.Type, e.Name, pgx.Identifier{name}.Sanitize())
		}
	}
	return nil
}
