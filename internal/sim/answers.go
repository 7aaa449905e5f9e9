package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"time"
)

// Payment is one row of relay_payments as it should be stored. It is comparable.
type Payment struct {
	Height      int64
	TxHash      [sha256.Size]byte
	EventIdx    int32 // counts every event of the block, begin-block events first
	RecordIdx   int16
	UnixMicro   int64
	Provider    string
	Spec        string
	CU          int64
	RelayNumber int32
	QoS         [3]Score // availability, latency, sync
	Excellence  [3]Score // likewise
}

// Score is a QoS value that may be absent.
type Score struct {
	Value float32
	Valid bool
}

// Time is the block's time as PostgreSQL keeps it.
func (p Payment) Time() time.Time { return time.UnixMicro(p.UnixMicro).UTC() }

// Payments returns the rows of a height, in event order.
func (c *Chain) Payments(height int64) []Payment {
	b := c.bodyAt(height)
	at := c.TimeOf(height).UnixMicro()
	var rows []Payment
	first := len(b.begin)
	for i, tx := range b.txs {
		hash := c.txHash(height, i)
		for _, p := range tx.payments {
			p.Height, p.TxHash, p.UnixMicro = height, hash, at
			p.EventIdx += int32(first)
			rows = append(rows, p)
		}
		first += len(tx.events)
	}
	return rows
}

// PlacedEvent is an event with its position in a block.
type PlacedEvent struct {
	Event
	Index  int    // counts like Payment.EventIdx
	TxHash []byte // nil outside a transaction
	Failed bool   // its transaction failed
}

// Events returns every event of a height in execution order, as CometBFT 0.37 shows them.
func (c *Chain) Events(height int64) []PlacedEvent {
	var all []PlacedEvent
	place := func(events []Event, hash []byte, failed bool) {
		for _, e := range events {
			all = append(all, PlacedEvent{Event: e, Index: len(all), TxHash: hash, Failed: failed})
		}
	}
	b := c.bodyAt(height)
	place(b.begin, nil, false)
	for i, tx := range b.txs {
		hash := c.txHash(height, i)
		place(tx.events, hash[:], tx.failed())
	}
	place(b.end, nil, false)
	return all
}

// txTrailer ends a transaction's bytes and makes them unique to their place.
// Its length is a multiple of three, so it is encoded apart from the rest.
func txTrailer(height int64, index int) (trailer [12]byte) {
	binary.BigEndian.PutUint64(trailer[:], uint64(height))
	binary.BigEndian.PutUint32(trailer[8:], uint32(index))
	return trailer
}

// txHash resumes from the saved hash of the shared bytes, so its cost does not grow with the transaction.
func (c *Chain) txHash(height int64, index int) (sum [sha256.Size]byte) {
	h, err := c.bodyAt(height).txs[index].hashed.Clone()
	if err != nil {
		panic(err)
	}
	trailer := txTrailer(height, index)
	h.Write(trailer[:])
	h.Sum(sum[:0])
	return sum
}

// dataHash is the header's hash of a height's transactions.
func (c *Chain) dataHash(height int64) [sha256.Size]byte {
	return merkleRoot(0, c.TxCount(height), func(i int) []byte {
		hash := c.txHash(height, i)
		return hash[:]
	})
}

// merkleRoot is CometBFT's root over the leaves from..to-1.
func merkleRoot(from, to int, leaf func(int) []byte) [sha256.Size]byte {
	switch to - from {
	case 0:
		return sha256.Sum256(nil)
	case 1:
		return sha256.Sum256(append([]byte{0}, leaf(from)...))
	}
	split := 1
	for split*2 < to-from {
		split *= 2
	}
	left := merkleRoot(from, from+split, leaf)
	right := merkleRoot(from+split, to, leaf)
	return sha256.Sum256(append(append([]byte{1}, left[:]...), right[:]...))
}
