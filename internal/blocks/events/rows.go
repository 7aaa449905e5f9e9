package events

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Rows is a handler's output for some heights, encoded for binary COPY as it is made.
// A row is Begin and then one call for each of the table's Columns, in order.
// Any other sequence is the handler's mistake, and fails Resolve.
type Rows struct {
	Heights         span.Set
	Data, Anomalies Tuples

	count   int
	filled  int   // how many columns of the last row have a value
	mistake error // the first that the handler made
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
	bytes  int     // that the names take in memory
}

type nameUse struct{ offset, place int32 }

func newRows(h Handler, heights span.Set) *Rows {
	table := h.Table()
	return &Rows{Heights: heights, handler: h.Name(), table: table, filled: len(table.Columns), names: make([]nameList, len(table.Dicts))}
}

// reserve makes room for about so many rows.
func (r *Rows) reserve(rows int) {
	r.Data = make(Tuples, 0, rows*(keyBytes+10*len(r.table.Columns)))
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.count }

// Size returns about how many bytes the rows hold.
func (r *Rows) Size() int {
	size := cap(r.Data) + cap(r.Anomalies)
	for _, list := range r.names {
		size += 8*cap(list.uses) + list.bytes
	}
	return size
}

// Height returns the height of the event being decoded.
func (r *Rows) Height() int64 { return r.block.Height }

// Tx returns the transaction of the event being decoded, or nil if the block emitted it.
func (r *Rows) Tx() *cosmos.Tx {
	if r.event.Tx == cosmos.NoTx {
		return nil
	}
	return &r.block.Txs[r.event.Tx]
}

// Begin starts the row for one record of the event.
func (r *Rows) Begin(record int16) {
	r.endRow()
	r.Data = r.begin(r.Data, len(r.table.Columns), record)
	r.filled = 0
	r.count++
}

func (r *Rows) endRow() {
	if r.filled < len(r.table.Columns) {
		r.fail("left out column " + r.table.Columns[r.filled].Name)
	}
}

// add keeps data, which is r.Data with one more value, if that value suits its column. NULL has no type.
func (r *Rows) add(kind Type, data Tuples) {
	if r.filled == len(r.table.Columns) {
		r.fail("gave more values than the table has columns, or one before Begin")
	} else if column := &r.table.Columns[r.filled]; kind != "" && kind != column.Type {
		r.fail(fmt.Sprintf("gave %s to column %s, which holds %s", kind, column.Name, column.Type))
	} else {
		r.Data = data
		r.filled++
	}
}

func (r *Rows) fail(what string) {
	if r.mistake == nil {
		r.mistake = hopeless.Errorf("handler %s %s, at height %d; its decoder must fill the columns of its Table in order", r.handler, what, r.block.Height)
	}
}

// keyBytes is the size of a row's count of fields and its KeyColumns.
const keyBytes = 2 + 12 + 36 + 8 + 6 + 12

func (r *Rows) begin(t Tuples, columns int, record int16) Tuples {
	hash := r.block.TxHash(r.event)
	t = binary.BigEndian.AppendUint16(t, uint16(len(KeyColumns)+columns))
	t = t.with64(uint64(r.block.Height)).withBytes(hash[:]).with32(uint32(r.event.Index))
	t = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(t, 2), uint16(record))
	return t.withBytes(timestamp(r.block.Time))
}

// Resolve fills in the dictionary ids, and must succeed before the rows are written.
// It may be called again, and must not run in a transaction.
func (r *Rows) Resolve(ctx context.Context, db *pg.DB) error {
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
	return r.mistake
}

// Entries is, for each of a table's dictionaries, the entries that some rows refer to.
type Entries map[int]map[dictionary.Entry]bool

// Add takes in the entries that resolved rows use.
func (e Entries) Add(rows *Rows) {
	for dict, list := range rows.names {
		if e[dict] == nil {
			e[dict] = map[dictionary.Entry]bool{}
		}
		for place, id := range list.ids {
			e[dict][dictionary.Entry{ID: id, Name: list.names[place]}] = true
		}
	}
}
