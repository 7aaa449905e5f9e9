package events

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
)

// Rows is a handler's output for some heights, encoded for binary COPY as it is made.
// A row is Begin and then one call for each of the table's Columns, in order.
type Rows struct {
	Data, Anomalies Tuples

	count   int
	handler string
	table   Table
	block   *cosmos.Block
	event   *cosmos.Event
	names   []nameList // for each of table.Dicts
}

// nameList is the text that awaits its dictionary ids.
type nameList struct {
	names  []string
	places map[string]int32 // in names
	uses   []nameUse
	ids    []int32 // of names, once resolved
}

type nameUse struct{ offset, place int32 }

// Decode runs a handler over those of the blocks that lie in heights.
func Decode(h Handler, blocks []cosmos.Block, heights span.Set) *Rows {
	table, filter := h.Table(), h.Filter()
	r := &Rows{handler: h.Name(), table: table, names: make([]nameList, len(table.Dicts))}
	left := 0
	for i := range blocks {
		left += len(blocks[i].Events)
	}
	r.Data = make(Tuples, 0, left*(keyBytes+10*len(table.Columns)))
	for i := range blocks {
		if r.block = &blocks[i]; len(r.block.Events) == 0 || !heights.Contains(r.block.Height) {
			continue
		}
		for j := range r.block.Events {
			r.event = &r.block.Events[j]
			if slices.Contains(filter.Types, r.event.Type) && (r.event.Tx != cosmos.NoTx || filter.BlockEvents) {
				h.Decode(r.event, r)
			}
		}
	}
	r.block, r.event = nil, nil
	return r
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.count }

// Size returns about how many bytes the rows hold.
func (r *Rows) Size() int {
	size := cap(r.Data) + cap(r.Anomalies)
	for _, list := range r.names {
		size += 8*cap(list.uses) + 128*len(list.names)
	}
	return size
}

// Tx returns the transaction of the event being decoded, or nil if the block emitted it.
func (r *Rows) Tx() *cosmos.Tx {
	if r.event.Tx == cosmos.NoTx {
		return nil
	}
	return &r.block.Txs[r.event.Tx]
}

// Begin starts the row for one record of the event.
func (r *Rows) Begin(record int16) {
	r.Data, r.count = r.begin(r.Data, len(r.table.Columns), record), r.count+1
}

const keyBytes = 2 + 12 + 36 + 8 + 6 + 12

func (r *Rows) begin(t Tuples, columns int, record int16) Tuples {
	hash := r.block.TxHash(r.event)
	t = binary.BigEndian.AppendUint16(t, uint16(len(KeyColumns)+columns))
	t = t.with64(uint64(r.block.Height)).withBytes(hash[:]).with32(uint32(r.event.Index))
	t = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(t, 2), uint16(record))
	return t.withTime(r.block.Time)
}

// Null adds a NULL.
func (r *Rows) Null() { r.Data = binary.BigEndian.AppendUint32(r.Data, nullLength) }

// Int64 adds a bigint.
func (r *Rows) Int64(n int64) { r.Data = r.Data.with64(uint64(n)) }

// Int32 adds an integer.
func (r *Rows) Int32(n int32) { r.Data = r.Data.with32(uint32(n)) }

// Real adds a real.
func (r *Rows) Real(x float32) { r.Data = r.Data.with32(math.Float32bits(x)) }

// Time adds a timestamptz, cut to the microsecond.
func (r *Rows) Time(t time.Time) { r.Data = r.Data.withTime(t) }

// Binary adds a value that is already in PostgreSQL's binary form, as valid text is.
func (r *Rows) Binary(value []byte) { r.Data = r.Data.withBytes(value) }

// Name adds the id that text has in the table's dictionary number dict. The text must be
// storable and at most store.MaxName bytes. The id is filled in by Resolve.
func (r *Rows) Name(dict int, text []byte) {
	list := &r.names[dict]
	place, known := list.places[string(text)]
	if !known {
		if list.places == nil {
			list.places = map[string]int32{}
		}
		name := string(text)
		place = int32(len(list.names))
		list.names, list.places[name] = append(list.names, name), place
	}
	r.Int32(0)
	list.uses = append(list.uses, nameUse{int32(len(r.Data) - 4), place})
}

// Resolve fills in the dictionary ids. It may be called again, and must not run in a transaction.
func (r *Rows) Resolve(ctx context.Context, db *store.DB) error {
	for dict, list := range r.names {
		ids, err := r.table.Dicts[dict].IDs(ctx, db, list.names)
		if err != nil {
			return err
		}
		r.names[dict].ids = ids
		for _, use := range list.uses {
			binary.BigEndian.PutUint32(r.Data[use.offset:], uint32(ids[use.place]))
		}
	}
	return nil
}

// Entries is, for each of a table's dictionaries, the entries that some rows refer to.
type Entries map[int]map[store.Entry]bool

// Add takes in those of resolved rows.
func (e Entries) Add(rows *Rows) {
	for dict, list := range rows.names {
		if e[dict] == nil {
			e[dict] = map[store.Entry]bool{}
		}
		for place, id := range list.ids {
			e[dict][store.Entry{ID: id, Name: list.names[place]}] = true
		}
	}
}
