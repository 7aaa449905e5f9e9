package fromproto

import (
	"context"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// nested spells a field that holds bytes.
func nested(number protowire.Number, content ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(content, "")))
}

var (
	anEvent     = nested(1, "transfer") + nested(2, nested(1, "amount"), nested(2, "5"))
	aResult     = nested(2, "data") + "\x28\x09" + nested(7, anEvent)
	anEd25519   = nested(1, nested(1, strings.Repeat("\xc0k", 16)))
	aSecp256k1  = nested(1, nested(2, "\x02"+strings.Repeat("k", 32)))
	storedForms = map[string]struct {
		results     string
		form        Form
		txs, events int
	}{
		"legacy, empty":                {nested(2) + nested(3), Legacy, 0, 0},
		"legacy, whole":                {nested(1, aResult) + nested(2, nested(1, anEd25519), nested(3, anEvent)) + nested(3, nested(1, anEvent)), Legacy, 1, 3},
		"legacy, a failed tx":          {nested(1, "\x08\x05") + nested(2) + nested(3), Legacy, 1, 0},
		"legacy, an empty result":      {nested(1) + nested(2) + nested(3), Legacy, 1, 0},
		"legacy, a type of 32 letters": {nested(2) + nested(3, nested(1, nested(1, strings.Repeat("t", 32)))), Legacy, 0, 1},
		"legacy, an empty event":       {nested(2) + nested(3, nested(1)), Legacy, 0, 1},
		"legacy, an untyped event":     {nested(2) + nested(3, nested(1, nested(2, nested(1, "key")))), Legacy, 0, 1},
		"legacy, no BeginBlock":        {nested(1, aResult) + nested(2), Legacy, 1, 1},
		"new, whole":                   {nested(1, anEvent) + nested(2, aResult) + nested(5, "hash"), Finalize, 1, 2},
		// The rest have no app hash.
		"new, empty":               {"", Finalize, 0, 0},
		"new, an event":            {nested(1, anEvent), Finalize, 0, 1},
		"new, a tx":                {nested(2, aResult), Finalize, 1, 1},
		"new, two txs":             {nested(2) + nested(2, aResult), Finalize, 2, 1},
		"new, a validator":         {nested(2, aResult) + nested(3, anEd25519, "\x10\x01"), Finalize, 1, 1},
		"new, a removal":           {nested(2, aResult) + nested(3, anEd25519), Finalize, 1, 1},
		"new, a secp256k1 removal": {nested(2, aResult) + nested(3, aSecp256k1), Finalize, 1, 1},
		"new, a removal in 1.x":    {nested(2, aResult) + nested(3, nested(3, "key"), nested(4, "ed25519")), Finalize, 1, 1},
	}
)

// decodeStored runs read for a batch that wants every event.
func decodeStored(message []byte, read func(*Decoder)) error {
	batch := &source.Batch{Filter: &cosmos.Filter{AllTypes: true, BlockEvents: true}}
	return Decode(context.Background(), batch, protoscan.Of(message), read)
}

func TestTheTwoFormsOfResultsAreToldApart(t *testing.T) {
	for name, want := range storedForms {
		form := FormOf([]byte(want.results), want.txs)
		var got cosmos.Results
		err := decodeStored([]byte(want.results), func(d *Decoder) { d.StoredResults(&got, form, V038) })
		if events := len(got.Events()); err != nil || form != want.form || len(got.Codes) != want.txs || events != want.events {
			t.Errorf("%s: form %d, %d txs, %d events, %v", name, form, len(got.Codes), events, err)
		}
	}
	if FormOf([]byte(storedForms["legacy, empty"].results), 1) != Legacy {
		t.Error("an empty block's results pass for those of one transaction")
	}
}

func TestEventsMakeNoGarbage(t *testing.T) {
	allocations := func(events int) float64 {
		message := []byte(nested(2, strings.Repeat(nested(7, anEvent), events)))
		return testing.AllocsPerRun(5, func() {
			batch := &source.Batch{Filter: &cosmos.Filter{Types: []string{"transfer"}}}
			defer batch.Release()
			var results cosmos.Results
			err := Decode(t.Context(), batch, protoscan.Of(message), func(d *Decoder) { d.StoredResults(&results, Finalize, V038) })
			if err != nil || len(results.InTxs.Kept) != events {
				t.Fatal(err)
			}
		})
	}
	if few, many := allocations(10), allocations(1000); many > few+20 {
		t.Errorf("10 events make %v allocations, and 1,000 make %v", few, many)
	}
}

func FuzzStored(f *testing.F) {
	for _, seed := range storedForms {
		f.Add([]byte(seed.results), uint8(seed.txs))
	}
	f.Fuzz(func(t *testing.T, message []byte, txs uint8) {
		if len(message) > 1<<15 {
			t.Skip("its events might need the pass, which this batch lacks")
		}
		for _, read := range []func(*Decoder){
			func(d *Decoder) { d.Meta() },
			func(d *Decoder) { d.Part(nil) },
			func(d *Decoder) { d.BlockRange() },
			func(d *Decoder) { _ = d.State().Writer.String() },
			func(d *Decoder) { d.Block(&cosmos.Header{}) },
		} {
			_ = decodeStored(message, read) // an error is a right answer, and a panic is not
		}
		var results cosmos.Results
		if decodeStored(message, func(d *Decoder) { d.StoredResults(&results, FormOf(message, int(txs)), Release(txs%4)) }) != nil {
			return
		}
		for i, event := range results.Events() {
			if int(event.Index) != i || int(event.Tx) >= len(results.Codes) {
				t.Fatalf("event %d is %+v, of %d transactions", i, event, len(results.Codes))
			}
		}
	})
}
