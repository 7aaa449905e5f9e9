package cosmos

import "testing"

func TestAHugeEventTakesAtMostTwiceItsSizeToGather(t *testing.T) {
	const size = 16 << 20
	var arena Arena
	value := make([]byte, 1024-AttrBytes(nil, nil))
	allocated, before := 0, 0
	for range size / 1024 {
		arena.Add(nil, value)
		if cap(arena.open) != before {
			before = cap(arena.open)
			allocated += before
		}
	}
	event := arena.Seal("huge", 0, 0)
	if event.Size() != size || allocated > 2*size {
		t.Errorf("an event of %d bytes took %d", event.Size(), allocated)
	}
}
