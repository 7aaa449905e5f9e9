package wire

import (
	"bytes"
	"testing"
)

func TestABodyIsWholeOnEitherSideOfTheSpareBuffersSize(t *testing.T) {
	spare := new(bytes.Buffer)
	for _, size := range []int{maxSpareBody + 7, 0, maxSpareBody - 1, maxSpareBody, 3 * maxSpareBody, 5} {
		sent := bytes.Repeat([]byte("abcdefg"), size/7+1)[:size]
		got, err := readBody(bytes.NewReader(sent), spare)
		if err != nil || !bytes.Equal(got, sent) {
			t.Errorf("read %d of %d bytes: %v", len(got), size, err)
		}
	}
	if spare.Cap() > 2*maxSpareBody {
		t.Errorf("the spare buffer has grown to %d bytes", spare.Cap())
	}
}
