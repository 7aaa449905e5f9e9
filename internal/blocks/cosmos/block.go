// Package cosmos turns the replies of CometBFT RPC and Cosmos REST nodes into checked blocks.
// It knows nothing of PostgreSQL.
package cosmos

import (
	"encoding/binary"
	"iter"
	"time"
)

// Block is what a Filter keeps of one height.
type Block struct {
	Height int64
	Time   time.Time
	Txs    []Tx
	Events []Event // in block order

	hashesTxs bool
}

// mayHaveTxs is false only if the count and the header's hash both say that the block is empty.
// They differ on a hollow reply, but also on Celestia, so the results decide.
func (b *Block) mayHaveTxs() bool { return len(b.Txs) > 0 || b.hashesTxs }

// Tx is one transaction of a block.
type Tx struct {
	Hash [32]byte // set whenever the block has an Event in a transaction
	Code uint32   // 0 for success
}

// NoTx is the Tx of an event that the block itself emitted.
const NoTx = -1

// Event is one event, with its attributes as plain bytes.
type Event struct {
	Type string
	// Index counts all the block's events, wanted or not: those before the transactions, each
	// transaction's, then those after. REST shows none of the first kind, so its count starts later.
	Index int32
	Tx    int32  // a position in Block.Txs, or NoTx
	attrs []byte // each key and each value, after its length
}

// NewEvent returns an event with the given keys and values, which alternate.
func NewEvent(kind string, index, tx int32, pairs ...string) Event {
	e := Event{Type: kind, Index: index, Tx: tx}
	for i := 0; i+1 < len(pairs); i += 2 {
		e.attrs = appendAttr(e.attrs, []byte(pairs[i]), []byte(pairs[i+1]))
	}
	return e
}

// Attrs yields the keys and values in order. A key may repeat.
func (e *Event) Attrs() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for rest := e.attrs; len(rest) > 0; {
			middle := 8 + binary.LittleEndian.Uint32(rest)
			end := middle + binary.LittleEndian.Uint32(rest[4:])
			if !yield(rest[8:middle], rest[middle:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func appendAttr(attrs, key, value []byte) []byte {
	attrs = binary.LittleEndian.AppendUint64(attrs, uint64(len(key))|uint64(len(value))<<32)
	return append(append(attrs, key...), value...)
}

// TxHash returns the hash of the transaction that emitted e. For an event of the block itself
// it is 24 bytes of 0xFF and then the height, as lava-indexer has it.
func (b *Block) TxHash(e *Event) (hash [32]byte) {
	if e.Tx != NoTx {
		return b.Txs[e.Tx].Hash
	}
	for i := range 24 {
		hash[i] = 0xFF
	}
	binary.BigEndian.PutUint64(hash[24:], uint64(b.Height))
	return hash
}

// Filter says which events to keep.
type Filter struct {
	Types    []string
	AllTypes bool
	// BlockEvents asks for the events outside transactions too. Then every height costs a call,
	// and REST endpoints cannot serve it.
	BlockEvents bool
}

// match returns the type as a string if it is wanted.
func (f *Filter) match(kind []byte) (string, bool) {
	if f.AllTypes {
		return string(kind), true
	}
	for _, wanted := range f.Types {
		if wanted == string(kind) {
			return wanted, true
		}
	}
	return "", false
}
