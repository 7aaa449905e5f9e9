package declared

import (
	"maps"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
)

// condition is one key of a declaration's where.
type condition struct {
	key      string
	place    int // of the key in a record
	column   int // whose fallback stands in for the key, or -1
	accepted map[string]bool
}

func (h *Handler) addConditions() {
	for _, key := range slices.Sorted(maps.Keys(h.event.Where)) {
		if _, known := h.keys[key]; !known {
			h.keys[key] = len(h.keys)
		}
		c := condition{key: key, place: h.keys[key], column: -1, accepted: map[string]bool{}}
		for i, column := range h.event.Columns {
			if column.Key == key && column.Fallback.Type != "" {
				c.column = i
			}
		}
		for _, value := range h.event.Where[key] {
			c.accepted[value] = true
		}
		h.where = append(h.where, c)
	}
}

// accepts takes a value as it is, or as the JSON string of a typed event.
func (c condition) accepts(value []byte) bool {
	if value == nil {
		return false
	}
	bare := events.Unquote(value)
	return c.accepted[string(value)] || bare != nil && c.accepted[string(bare)]
}

// meetsWhere reports whether a record, whose columns are in d.cells, meets the where.
func (d *decoder) meetsWhere(values [][]byte) bool {
	for _, c := range d.where {
		value := d.valueAt(values, c.place)
		if c.column >= 0 {
			value = d.cells[c.column]
		}
		if !c.accepts(value) {
			return false
		}
	}
	return true
}

// doubt is an anomaly that waits until it is known whether the where keeps anything of its event.
type doubt struct {
	record int16
	field  string
	reason events.Reason
	value  []byte
}

// noteDoubts stores the event's anomalies if it made a row, and otherwise those that may have cost it one.
func (d *decoder) noteDoubts(rows *events.Rows, madeRow bool) {
	for _, doubt := range d.doubts {
		mayHaveMatched := slices.ContainsFunc(d.where, func(c condition) bool {
			return c.key == doubt.field && (doubt.reason == events.Ambiguous || c.accepts(doubt.value))
		})
		if madeRow || mayHaveMatched || doubt.reason == events.Skipped {
			rows.Anomaly(doubt.record, doubt.field, doubt.reason, doubt.value)
		}
	}
	d.doubts = d.doubts[:0]
}
