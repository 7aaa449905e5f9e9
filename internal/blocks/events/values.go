package events

import (
	"encoding/binary"
	"math"

	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
)

// Bytes adds Binary, or NULL for nil.
func (r *Rows) Bytes(value []byte) {
	if value == nil {
		r.Null()
		return
	}
	r.add(Binary, r.Data.withBytes(value))
}

// JSON adds a Document, which jsonb must accept, or NULL for nil.
func (r *Rows) JSON(document []byte) {
	const jsonbVersion = 1
	if document == nil {
		r.Null()
		return
	}
	data := binary.BigEndian.AppendUint32(r.Data, uint32(1+len(document)))
	r.add(Document, append(append(data, jsonbVersion), document...))
}

// Texts adds a TextList of storable texts.
func (r *Rows) Texts(texts []string) {
	const textOID, lowerBound = 25, 1
	head := []uint32{0, 0, textOID} // dimensions, whether it has a NULL, and the items' type
	if len(texts) > 0 {
		head = []uint32{1, 0, textOID, uint32(len(texts)), lowerBound}
	}
	var list Tuples
	for _, word := range head {
		list = binary.BigEndian.AppendUint32(list, word)
	}
	for _, text := range texts {
		list = list.withBytes([]byte(text))
	}
	r.add(TextList, r.Data.withBytes(list))
}

// Bits adds a BitString.
func (r *Rows) Bits(bits []bool) {
	value := binary.BigEndian.AppendUint32(nil, uint32(len(bits)))
	for i, set := range bits {
		if i%8 == 0 {
			value = append(value, 0)
		}
		if set {
			value[len(value)-1] |= 0x80 >> (i % 8)
		}
	}
	r.add(BitString, r.Data.withBytes(value))
}

// Null adds a NULL.
func (r *Rows) Null() { r.add("", binary.BigEndian.AppendUint32(r.Data, nullLength)) }

// Int64 adds an Integer.
func (r *Rows) Int64(n int64) { r.add(Integer, r.Data.with64(uint64(n))) }

// Int32 adds an Integer32.
func (r *Rows) Int32(n int32) { r.add(Integer32, r.Data.with32(uint32(n))) }

// Real adds a Real.
func (r *Rows) Real(x float32) { r.add(Real, r.Data.with32(math.Float32bits(x))) }

// Text adds text, which must be storable.
func (r *Rows) Text(text []byte) { r.add(Text, r.Data.withBytes(text)) }

// Name adds the id that text has in the column's dictionary. The text must be
// storable and at most dictionary.MaxName bytes. The id is filled in by Resolve.
func (r *Rows) Name(text []byte) {
	r.add(Dictionary, r.Data.with32(0))
	if r.mistake != nil {
		return
	}
	list := &r.names[r.table.Columns[r.filled-1].Dict]
	place, known := list.places[string(text)]
	if !known {
		if list.places == nil {
			list.places = map[string]int32{}
		}
		place = int32(len(list.names))
		list.names = append(list.names, string(text))
		list.places[list.names[place]] = place
		list.bytes += dictionary.NameOverhead + len(text)
	}
	list.uses = append(list.uses, nameUse{int32(len(r.Data) - 4), place})
}
