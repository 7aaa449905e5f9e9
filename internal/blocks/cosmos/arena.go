package cosmos

import "sync"

const chunkSize = 64 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// arena holds the attributes of a batch's events in recycled chunks, so that a backfill makes
// next to no garbage. One event's are gathered with add, and ended with seal or drop.
type arena struct {
	open   []byte // the event being gathered; its capacity is the rest of the chunk
	chunks []*[chunkSize]byte
}

func (a *arena) add(key, value []byte) {
	// An event too large for a chunk is left to append.
	if size := len(a.open) + 8 + len(key) + len(value); size > cap(a.open) && size <= chunkSize {
		chunk, _ := chunks.Get().(*[chunkSize]byte)
		a.chunks, a.open = append(a.chunks, chunk), append(chunk[:0], a.open...)
	}
	a.open = appendAttr(a.open, key, value)
}

func (a *arena) seal() (attrs []byte) {
	attrs, a.open = a.open[:len(a.open):len(a.open)], a.open[len(a.open):]
	return attrs
}

// drop returns the number of bytes dropped.
func (a *arena) drop() (bytes int) {
	bytes, a.open = len(a.open), a.open[:0]
	return bytes
}

func (a *arena) release() {
	for _, chunk := range a.chunks {
		chunks.Put(chunk)
	}
	*a = arena{}
}
