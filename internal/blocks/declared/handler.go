// Package declared stores the events that the config declares, each in a table of its own.
package declared

import (
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
)

// Handler implements events.Handler and events.CommitChecker.
type Handler struct {
	event    config.Event
	table    events.Table
	keys     map[string]int // the place of each declared key in a record
	types    []string       // those declared, then those that fallbacks read
	where    []condition
	seen     sightings
	revision int32 // set by Setup
}

// New returns the handler of a validated declaration.
func New(event config.Event) *Handler {
	h := &Handler{event: event, keys: map[string]int{}, table: events.Table{Name: event.Name}}
	h.table.Columns = []events.Column{{Name: "event_type", Type: events.Text}, {Name: "tx_code", Type: events.Integer}}
	h.types = slices.Clone(event.Types)
	h.seen = sightings{types: make([]flag, len(event.Types)), columns: make([]flag, len(event.Columns)), keys: map[string]bool{}}
	for _, c := range event.Columns {
		if c.Fallback.Type != "" && !slices.Contains(h.types, c.Fallback.Type) {
			h.types = append(h.types, c.Fallback.Type)
		}
		if _, known := h.keys[c.Key]; !known {
			h.keys[c.Key] = len(h.keys)
		}
		dict := slices.IndexFunc(h.table.Dicts, func(d *dictionary.Dict) bool { return d.Name() == c.Dictionary })
		if dict < 0 && c.Dictionary != "" {
			dict = len(h.table.Dicts)
			h.table.Dicts = append(h.table.Dicts, dictionary.New(c.Dictionary, config.Dictionaries[c.Dictionary]))
		}
		h.table.Columns = append(h.table.Columns, events.Column{Name: c.SQLName(), Type: events.Type(c.Type), Dict: dict})
	}
	h.addConditions()
	return h
}

// Name implements events.Handler.
func (h *Handler) Name() string { return h.event.Name }

// Filter implements events.Handler.
func (h *Handler) Filter() cosmos.Filter {
	return cosmos.Filter{Types: h.types, BlockEvents: !h.event.TxOnly}
}

// StartHeight implements events.Starter.
func (h *Handler) StartHeight() int64 { return h.event.StartHeight }

// Table implements events.Handler.
func (h *Handler) Table() events.Table { return h.table }

// QueueCommitCheck implements events.CommitChecker. A process with an older declaration would cover heights
// and leave a new column empty.
func (h *Handler) QueueCommitCheck(batch *pgx.Batch) {
	batch.Queue("SELECT EXISTS (SELECT FROM indexer_declarations WHERE name = $1 AND revision = $2)", h.Name(), h.revision).
		QueryRow(func(row pgx.Row) error {
			var current bool
			if err := row.Scan(&current); err != nil || current {
				return err
			}
			return fmt.Errorf("%w: another process has changed the declaration of %s; restart this one with the same config", events.ErrOutdated, h.Name())
		})
}
