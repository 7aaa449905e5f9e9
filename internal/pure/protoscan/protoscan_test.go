package protoscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"
)

// In these messages field 1 is a number, 2 is text, 3 is a message, and the others are skipped.
func describe(s *Scanner) (said string) {
	for field := range s.Fields() {
		switch field {
		case 1:
			said += fmt.Sprint(s.Int(), " ")
		case 2:
			said += fmt.Sprintf("%q ", s.Bytes())
		case 3:
			said += "{" + describe(s) + "}"
		}
	}
	return said
}

func drawMessage(t *rapid.T, depth int) (message []byte, said string) {
	for range rapid.IntRange(0, 5).Draw(t, "fields") {
		field := protowire.Number(rapid.IntRange(1, 6).Draw(t, "field"))
		text := []byte(strings.Repeat(rapid.String().Draw(t, "text"), rapid.SampledFrom([]int{1, 1, 1, 9000}).Draw(t, "repeats")))
		switch {
		case field == 1:
			number := rapid.Int64().Draw(t, "number")
			message = protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), uint64(number))
			said += fmt.Sprint(number, " ")
		case field == 2:
			message = protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), text)
			said += fmt.Sprintf("%q ", text)
		case field == 3 && depth < 3:
			inner, innerSaid := drawMessage(t, depth+1)
			message = protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), inner)
			said += "{" + innerSaid + "}"
		case field == 4:
			message = protowire.AppendFixed64(protowire.AppendTag(message, field, protowire.Fixed64Type), 7)
		default:
			message = protowire.AppendBytes(protowire.AppendTag(message, 300, protowire.BytesType), text)
		}
	}
	return message, said
}

func TestReadsWhatProtowireWroteAndRefusesItCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		message, want := drawMessage(t, 0)
		size := int64(len(message))
		for _, s := range []*Scanner{Of(message), New(iotest.HalfReader(bytes.NewReader(message)), size)} {
			if got := describe(s); got != want || s.Err() != nil {
				t.Fatalf("got %.200s (%v), want %.200s", got, s.Err(), want)
			}
		}
		if size > 0 {
			cut := New(bytes.NewReader(message[:rapid.Int64Range(0, size-1).Draw(t, "cut")]), size)
			describe(cut)
			if cut.Err() == nil {
				t.Fatal("a cut message was accepted")
			}
		}
	})
}

func TestALongValueIsRefusedUnread(t *testing.T) {
	head := protowire.AppendVarint([]byte{0x12}, MaxBytes+1)
	s := New(io.MultiReader(bytes.NewReader(head), bytes.NewReader(make([]byte, 100))), 2*MaxBytes)
	describe(s)
	if !errors.Is(s.Err(), ErrLimit) {
		t.Errorf("got %v", s.Err())
	}
}

func FuzzAStreamReadsAsMemoryDoes(f *testing.F) {
	f.Add([]byte("\x08\x01\x1a\x04\x12\x02hi\x25abcd"))
	f.Fuzz(func(t *testing.T, message []byte) {
		whole, stream := Of(message), New(iotest.OneByteReader(bytes.NewReader(message)), int64(len(message)))
		defer stream.Release()
		if describe(whole) != describe(stream) || (whole.Err() == nil) != (stream.Err() == nil) {
			t.Errorf("in memory: %v; as a stream: %v", whole.Err(), stream.Err())
		}
	})
}
