package declared

import (
	"maps"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
)

// everyRecord is the record of an attribute that belongs to all the rows of its event.
const everyRecord = -2

// decoder turns the events of one batch into rows.
type decoder struct {
	*Handler
	shared    [][]byte   // the values of everyRecord, by the place of their key; nil if absent
	cells     [][]byte   // of the record in hand, by column
	doubts    []doubt    // about the event in hand
	offers    []offer    // for each column
	tx        txPosition // that the offers come from
	sampled   int        // events whose keys were noted
	allowance allowance
}

// NewDecoder implements events.Handler.
func (h *Handler) NewDecoder() events.Decoder {
	columns := len(h.event.Columns)
	d := &decoder{Handler: h, shared: make([][]byte, len(h.keys)), cells: make([][]byte, columns), offers: make([]offer, columns)}
	return d.decode
}

// decode makes one row of an event or, if it is suffixed or repeated, one of each record.
func (d *decoder) decode(event *cosmos.Event, rows *events.Rows) {
	d.allowance.earn(rows.Height(), event)
	d.takeOffers(event, rows)
	kind := slices.Index(d.event.Types, event.Type)
	if kind < 0 {
		return // it is read only for a fallback
	}
	d.seen.types[kind].set()
	if d.sampled < sampledEvents {
		d.sampled++
		d.seen.noteKeys(event)
	}
	before := rows.Len()
	records := d.split(event)
	if len(records) == 0 {
		d.decodeRecord(rows, event, 0, d.shared)
	}
	for _, record := range slices.Sorted(maps.Keys(records)) {
		goOn := d.decodeRecord(rows, event, record, records[record])
		if !goOn {
			break
		}
	}
	d.noteDoubts(rows, rows.Len() > before)
}

// split sorts an event's declared values into d.shared and the records that it returns.
func (d *decoder) split(event *cosmos.Event) map[int16][][]byte {
	clear(d.shared)
	records := map[int16][][]byte{}
	var repetitions []int16
	if d.event.Repeated {
		repetitions = numberRepetitions(event)
	}
	position := -1
	for key, value := range event.Attrs() {
		position++
		name := key
		record := int16(everyRecord)
		if d.event.Repeated {
			record = repetitions[position]
		} else if d.event.Suffixed {
			if stem, suffix := events.SplitSuffix(key); len(stem) < len(key) {
				name, record = stem, suffix
			}
		}
		place, declared := d.keys[string(name)]
		if !declared {
			continue
		}
		if record == events.NoRecord {
			d.doubts = append(d.doubts, doubt{record, string(key), events.Skipped, value})
			continue
		}
		values := d.shared
		if record != everyRecord {
			if records[record] == nil {
				records[record] = make([][]byte, len(d.keys))
			}
			values = records[record]
		}
		if values[place] != nil {
			d.doubts = append(d.doubts, doubt{max(record, 0), string(name), events.Repeated, values[place]})
		}
		values[place] = value
	}
	return records
}

// valueAt returns a record's own value of a key, or else the event's.
func (d *decoder) valueAt(values [][]byte, place int) []byte {
	if values[place] != nil {
		return values[place]
	}
	return d.shared[place]
}

// fillCells reads a record's columns into d.cells. It runs whatever the where says, so that
// leaving a row out changes no other row's fallback. It returns the bytes of the values and of their rivals.
func (d *decoder) fillCells(record int16, values [][]byte) (size int) {
	for i, column := range d.event.Columns {
		value := d.valueAt(values, d.keys[column.Key])
		if column.Fallback.Type != "" {
			var rivals []byte
			value, rivals = d.offers[i].fill(value)
			if rivals != nil {
				d.doubts = append(d.doubts, doubt{record, column.Key, events.Ambiguous, rivals})
				size += len(rivals)
			}
		}
		if value != nil {
			d.seen.columns[i].set()
		}
		d.cells[i] = value
		size += len(value)
	}
	return size
}

// decodeRecord stores a record if the where keeps it. Past the block's allowance it stores the
// event's attributes as an anomaly instead, which stands for this record and all after it.
func (d *decoder) decodeRecord(rows *events.Rows, event *cosmos.Event, record int16, values [][]byte) (goOn bool) {
	earlierDoubts := len(d.doubts)
	afforded := d.allowance.spend(d.fillCells(record, values))
	switch {
	case !afforded:
		d.doubts = slices.Delete(d.doubts, earlierDoubts, len(d.doubts))
		rows.Skip(record, "record_idx", func([]byte) bool { return true })
	case d.meetsWhere(values):
		d.storeRow(rows, event, record)
	}
	return afforded
}

// storeRow makes a row of d.cells.
func (d *decoder) storeRow(rows *events.Rows, event *cosmos.Event, record int16) {
	d.seen.row.set()
	rows.Begin(record)
	rows.Text([]byte(event.Type))
	if tx := rows.Tx(); tx != nil {
		rows.Int64(int64(tx.Code))
	} else {
		rows.Null()
	}
	for i, column := range d.event.Columns {
		value := d.cells[i]
		if column.Unquote {
			value = events.Unquote(value)
		}
		rows.Parse(events.Type(column.Type), record, column.Key, value)
	}
}
