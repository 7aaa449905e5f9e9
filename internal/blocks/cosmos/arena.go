package cosmos

import (
	"math/bits"
	"sync"
)

const chunkSize = 64 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// Arena holds the attributes of events in recycled chunks, so that a backfill makes next to no
// garbage. An event's attributes are gathered with Add, and ended with Seal or Drop.
type Arena struct {
	open   []byte // the event being gathered; its capacity is the rest of the chunk
	chunks []*[chunkSize]byte
}

// AttrBytes returns how much of an arena an attribute takes.
func AttrBytes(key, value []byte) int { return 8 + len(key) + len(value) }

// Add copies an attribute of the event being gathered.
func (a *Arena) Add(key, value []byte) {
	size := len(a.open) + AttrBytes(key, value)
	switch {
	case size <= cap(a.open):
	case size > chunkSize:
		// It doubles. Left to append, which adds a quarter, a huge event would take five times its size.
		a.open = append(make([]byte, 0, 1<<bits.Len(uint(size-1))), a.open...)
	default:
		chunk, _ := chunks.Get().(*[chunkSize]byte)
		a.chunks = append(a.chunks, chunk)
		a.open = append(chunk[:0], a.open...)
	}
	a.open = appendAttr(a.open, key, value)
}

// Seal returns an event with the attributes gathered. It is valid until Release.
func (a *Arena) Seal(eventType string, index, tx int32) Event {
	end := len(a.open)
	event := Event{Type: eventType, Index: index, Tx: tx, attrs: a.open[:end:end]}
	a.open = a.open[end:]
	return event
}

// Drop forgets the attributes gathered, and returns how many bytes they took.
func (a *Arena) Drop() int {
	dropped := len(a.open)
	a.open = a.open[:0]
	return dropped
}

// Release recycles the arena's memory.
func (a *Arena) Release() {
	for _, chunk := range a.chunks {
		chunks.Put(chunk)
	}
	*a = Arena{}
}
