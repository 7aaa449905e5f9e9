// Package cosmos says what a block of a CometBFT chain is to Basalt, whichever way it was read.
// It does no I/O.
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
	Links
	// UncheckedResults is what the next block's ParentResults must be. It is set only where that
	// could not be checked yet, as for a node's newest block.
	UncheckedResults Hash
	ResultsHash      Hash // of the results that were read, if any
	Txs              []Tx
	Events           []Event // in block order
	// These are nil unless the Filter asks for them. Details has one for each of Txs.
	Details   []TxDetail
	Consensus *Consensus
}

// Tx is one transaction of a block.
type Tx struct {
	Hash Hash   // set if the Filter asks for TxHashes, or the block has an Event in a transaction
	Code uint32 // 0 for success
}

// NoTx is the Tx of an event that the block itself emitted.
const NoTx = -1

// Event is one event, with its attributes as plain bytes.
type Event struct {
	Type string
	// Index counts all the block's events, wanted or not: those before the transactions, each
	// transaction's, then those after. REST and gRPC show none of the first kind, so their count
	// starts later.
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

// Size returns the AttrBytes of all its attributes.
func (e *Event) Size() int { return len(e.attrs) }

// Shrink rewrites each key and value in place. The new ones must be no longer than the old.
func (e *Event) Shrink(rewrite func(key, value []byte) (newKey, newValue []byte, err error)) error {
	rewritten := e.attrs[:0]
	for key, value := range e.Attrs() {
		newKey, newValue, err := rewrite(key, value)
		if err != nil {
			return err
		}
		rewritten = appendAttr(rewritten, newKey, newValue)
	}
	e.attrs = rewritten
	return nil
}

func appendAttr(attrs, key, value []byte) []byte {
	attrs = binary.LittleEndian.AppendUint64(attrs, uint64(len(key))|uint64(len(value))<<32)
	return append(append(attrs, key...), value...)
}

// TxHash returns the hash of the transaction that emitted e. For an event of the block itself
// it is 24 bytes of 0xFF and then the height, a form that stored rows rely on.
func (b *Block) TxHash(e *Event) (hash Hash) {
	if e.Tx != NoTx {
		return b.Txs[e.Tx].Hash
	}
	for i := range 24 {
		hash[i] = 0xFF
	}
	binary.BigEndian.PutUint64(hash[24:], uint64(b.Height))
	return hash
}
