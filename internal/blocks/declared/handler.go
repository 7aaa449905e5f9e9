// Package declared stores the events that the config declares, each in a table of its own.
package declared

import (
	"bytes"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/store"
)

// dictionaries gives the text column of each table that a dictionary column may use.
var dictionaries = map[string]string{"event_words": "word", "providers": "addr", "chains": "name"}

// Handler implements events.Handler and events.Guard.
type Handler struct {
	event    config.Event
	table    events.Table
	keys     map[string]int // the place of each declared key in a record
	dicts    map[string]int // the place of each dictionary in table.Dicts
	revision int32          // set by Setup
}

// New returns the handler of a validated declaration.
func New(event config.Event) *Handler {
	h := &Handler{
		event: event, keys: map[string]int{}, dicts: map[string]int{},
		table: events.Table{Name: event.Name, Columns: []string{"event_type", "tx_code"}},
	}
	for _, c := range event.Columns {
		h.table.Columns = append(h.table.Columns, c.SQLName())
		if _, known := h.keys[c.Key]; !known {
			h.keys[c.Key] = len(h.keys)
		}
		if _, known := h.dicts[c.Dictionary]; !known && c.Dictionary != "" {
			h.dicts[c.Dictionary] = len(h.table.Dicts)
			h.table.Dicts = append(h.table.Dicts, store.NewDict(c.Dictionary, dictionaries[c.Dictionary]))
		}
	}
	return h
}

// Name implements events.Handler.
func (h *Handler) Name() string { return h.event.Name }

// Filter implements events.Handler.
func (h *Handler) Filter() cosmos.Filter {
	return cosmos.Filter{Types: h.event.Types, BlockEvents: !h.event.TxOnly}
}

// Table implements events.Handler.
func (h *Handler) Table() events.Table { return h.table }

// QueueGuard implements events.Guard. A process with an older declaration would cover heights
// and leave a new column empty.
func (h *Handler) QueueGuard(batch *pgx.Batch) {
	batch.Queue("SELECT EXISTS (SELECT FROM indexer_declarations WHERE name = $1 AND revision = $2)", h.Name(), h.revision).
		QueryRow(func(row pgx.Row) error {
			var current bool
			if err := row.Scan(&current); err != nil || current {
				return err
			}
			return fmt.Errorf("%w: another process has changed the declaration of %s; restart this one with the same config", events.ErrOutdated, h.Name())
		})
}

// Decode implements events.Handler. An event makes one row or, if its keys are suffixed,
// one for each record. A key without a suffix belongs to them all.
func (h *Handler) Decode(event *cosmos.Event, rows *events.Rows) {
	var (
		shared  = make([][]byte, len(h.keys)) // a value that is absent is nil
		records = map[int16][][]byte{}
		order   []int16
	)
	for key, value := range event.Attrs() {
		name, record, values := key, int16(0), shared
		if h.event.Suffixed {
			name, record = events.SplitSuffix(key)
		}
		place, declared := h.keys[string(name)]
		if !declared {
			continue
		}
		if record == events.NoRecord {
			rows.Anomaly(record, string(key), events.Skipped, value)
			continue
		}
		if len(name) < len(key) {
			if records[record] == nil {
				order, records[record] = append(order, record), make([][]byte, len(h.keys))
			}
			values = records[record]
		}
		if earlier := values[place]; earlier != nil && !bytes.Equal(earlier, value) {
			rows.Anomaly(record, string(name), events.Repeated, earlier)
		}
		values[place] = value
	}
	if len(order) == 0 {
		h.storeRow(rows, event, 0, shared)
	}
	for _, record := range order {
		values := records[record]
		for place, value := range values {
			if value == nil {
				values[place] = shared[place]
			}
		}
		h.storeRow(rows, event, record, values)
	}
}

func (h *Handler) storeRow(rows *events.Rows, event *cosmos.Event, record int16, values [][]byte) {
	rows.Begin(record)
	rows.Binary([]byte(event.Type))
	if tx := rows.Tx(); tx != nil {
		rows.Int64(int64(tx.Code))
	} else {
		rows.Null()
	}
	for _, column := range h.event.Columns {
		h.storeValue(rows, record, column, values[h.keys[column.Key]])
	}
}

func (h *Handler) storeValue(rows *events.Rows, record int16, column config.EventColumn, value []byte) {
	bare := unquote(value)
	switch {
	case value == nil:
	case column.Type == "text":
		rows.Binary(rows.Storable(record, column.Key, value))
		return
	case column.Type == "dictionary":
		if word := rows.Storable(record, column.Key, value); len(word) <= store.MaxName {
			rows.Name(h.dicts[column.Dictionary], word)
			return
		}
		rows.Anomaly(record, column.Key, events.Unparsable, value)
	case len(bare) == 0 && column.Type != "coins":
	case column.Type == "integer":
		if n, ok := rows.Integer(record, column.Key, bare, 64); ok {
			rows.Int64(n)
			return
		}
		rows.Anomaly(record, column.Key, events.Unparsable, value)
	default:
		if encoded, ok := encoders[column.Type](bare); ok {
			rows.Binary(encoded)
			return
		}
		rows.Anomaly(record, column.Key, events.Unparsable, value)
	}
	rows.Null()
}
