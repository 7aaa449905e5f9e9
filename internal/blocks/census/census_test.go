package census

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
)

func TestTheTypeThatAValueSuggests(t *testing.T) {
	for value, want := range map[string]string{
		"12": "integer", `"1.5"`: "decimal", "true": "boolean", "2024-11-08 14:58:27": "time",
		"5uatom,7ulava": "coins", "10aevmos": "coins", "1ibc/27394FB0": "coins",
		"0x7B2aF1c04E9d": "text", `"0x7b2a"`: "text", "27394FB092D2": "text", "24h0m0s": "text", "1.5ms": "text", "[]": "text", `""`: "text",
	} {
		var c Census
		c.Add([]cosmos.Block{{Height: 1, Events: []cosmos.Event{cosmos.NewEvent("thing", 0, 0, "key", value)}}})
		if got := c.Types()[0].Keys[0].Type; got != want {
			t.Errorf("%s suggests %s, want %s", value, got, want)
		}
	}
}
