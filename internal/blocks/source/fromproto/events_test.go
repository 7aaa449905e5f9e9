package fromproto

import (
	"bytes"
	"testing"
)

func FuzzTheShortCutReadsAnAttributeAsTheLongWayDoes(f *testing.F) {
	f.Add([]byte("\x12\x08\x0a\x01k\x12\x01v\x18\x01\x12"))
	f.Add([]byte("\x12\x05\x0a\x01k\x12\x00"))
	f.Fuzz(func(t *testing.T, event []byte) {
		key, value, rest, ok := cutShortAttribute(event)
		if !ok {
			return
		}
		_, attribute, wantRest, err := cutField(event)
		wantKey, wantValue, innerErr := keyAndValue(attribute)
		if err != nil || innerErr != nil || !bytes.Equal(key, wantKey) || !bytes.Equal(value, wantValue) || !bytes.Equal(rest, wantRest) {
			t.Errorf("got %q=%q, want %q=%q (%v, %v)", key, value, wantKey, wantValue, err, innerErr)
		}
	})
}
