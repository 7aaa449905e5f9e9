package feed

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// MaxRowBytes bounds the rows of a message, so that it passes a broker's default limit of 1 MB.
// Only a single row can be larger. Positions inside a split height depend on it, so it must not change.
const MaxRowBytes = 512 << 10

// Message says that some heights of a table are now exactly some rows.
type Message struct {
	Seq     int64
	Table   string
	Heights span.Range
	// Body is the whole message as one line of JSON, without the line's end.
	Body []byte
}

// cutter cuts the ordered rows of a range of heights into messages. It cuts between heights where
// it can. A height that is too large for a message is split by its own rows alone, so that every
// reader gets the same parts.
type cutter struct {
	table     string
	encoder   *readable.Encoder
	keyPlaces []int
	emit      func(Message)

	// The open message.
	from  int64
	base  int64  // the number just below those of from
	rows  []byte // each with a comma after it
	part  int64  // how many messages before it have rows of from
	after []byte // the key of the last of those rows

	height           int64 // of the last row
	heightAt         int   // where that height begins in rows
	key, previousKey []byte
}

func newCutter(table readable.Table, emit func(Message)) *cutter {
	c := &cutter{table: table.Name, encoder: table.Encoder(), emit: emit}
	for _, column := range table.Key {
		c.keyPlaces = append(c.keyPlaces, table.Place(column))
	}
	return c
}

// begin starts a range at a height, whose numbers are just above base.
func (c *cutter) begin(from, base int64) {
	c.from = from
	c.base = base
	c.height = 0
}

// add takes the next row, and returns its size.
func (c *cutter) add(values [][]byte) int {
	height := readable.Int(values[c.keyPlaces[0]])
	if height != c.height {
		if c.part > 0 {
			c.cut(c.height, len(c.rows))
		}
		c.height = height
		c.heightAt = len(c.rows)
	}
	before := len(c.rows)
	c.rows = append(c.encoder.Append(c.rows, values), ',')
	size := len(c.rows) - before
	c.previousKey, c.key = c.key, c.encoder.AppendColumns(c.previousKey[:0], values, c.keyPlaces)

	if len(c.rows) > MaxRowBytes && c.from < height {
		c.cut(height-1, c.heightAt)
	}
	// Rows with one key, which an inherited table may have, stay together.
	canSplit := len(c.rows) > size && c.part < changelog.Stride-1 && !bytes.Equal(c.key, c.previousKey)
	if len(c.rows) > MaxRowBytes && canSplit {
		c.cutPart(len(c.rows) - size)
	}
	return size
}

// end finishes the range at a height.
func (c *cutter) end(to int64) {
	if c.part > 0 {
		c.cut(c.height, len(c.rows))
	}
	if c.from <= to {
		c.cut(to, len(c.rows))
	}
}

// cut closes the open message at a height, with its first bytes of rows.
func (c *cutter) cut(to int64, size int) {
	c.base += changelog.Stride * (to - c.from + 1)
	c.send(c.base, to, size, false)
	c.from = to + 1
	c.part = 0
}

// cutPart closes the open message inside its one height.
func (c *cutter) cutPart(size int) {
	c.send(c.base+c.part+1, c.from, size, true)
	c.part++
	c.after = append(c.after[:0], c.previousKey...)
}

func (c *cutter) send(seq, to int64, size int, more bool) {
	name, _ := json.Marshal(c.table)
	body := make([]byte, 0, size+len(c.after)+200)
	body = fmt.Appendf(body, `{"seq":%d,"table":%s,"from":%d,"to":%d,`, seq, name, c.from, to)
	if c.part > 0 {
		body = fmt.Appendf(body, `"after":%s,`, c.after)
	}
	if more {
		body = append(body, `"more":true,`...)
	}
	body = append(body, `"rows":[`...)
	body = append(body, c.rows[:max(size-1, 0)]...)
	body = append(body, "]}"...)
	c.emit(Message{Seq: seq, Table: c.table, Heights: span.Range{From: c.from, To: to}, Body: body})
	c.rows = c.rows[:copy(c.rows, c.rows[size:])]
	c.heightAt = 0
}
