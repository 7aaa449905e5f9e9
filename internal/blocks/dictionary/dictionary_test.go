package dictionary

import (
	"fmt"
	"testing"
)

func TestTheCacheIsBoundedInBytes(t *testing.T) {
	d := New("event_words", "word")
	const fit = cacheBytes / MaxName
	for i := range 3 * fit {
		name := fmt.Sprintf("%*d", MaxName, i)
		d.remember(name, int32(i+1))
		if len(d.ids) > fit || d.ids[name] != int32(i+1) {
			t.Fatalf("after %d names of %d bytes, %d are cached and the last has the id %d", i+1, MaxName, len(d.ids), d.ids[name])
		}
	}
}
