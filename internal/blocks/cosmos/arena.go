package cosmos

import "sync"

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
	// An event too large for a chunk is left to append.
	if size > cap(a.open) && size <= chunkSize {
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
