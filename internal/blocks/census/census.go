// Package census counts the event types in some blocks, and works out declarations for them.
package census

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Limits on what is remembered. Contracts can emit any type and key.
const (
	maxTypes    = 2000
	maxKeys     = 60
	maxName     = 200
	maxDistinct = 64
	maxExample  = 60
)

// guesses are tried in this order: the first that fits every value is a key's type.
var guesses = []string{"integer", "decimal", "boolean", "coins", "time"}

// Census counts. The zero value is empty.
type Census struct {
	types map[string]*Type
	// Uncounted is the number of events past the limits on types.
	Uncounted int64
}

// Type is what was seen of one event type.
type Type struct {
	Type        string `json:"type"`
	InTxs       int64  `json:"in_txs"`
	InBlocks    int64  `json:"in_blocks"` // outside transactions
	FirstHeight int64  `json:"first_height"`
	Suffixed    bool   `json:"suffixed"`
	Repeated    bool   `json:"repeated"` // an event had one key several times
	Keys        []*Key `json:"keys"`
	MoreKeys    bool   `json:"more_keys"` // it has too many to list, as when keys are data
}

// Key is what was seen of one attribute.
type Key struct {
	Key     string `json:"key"`
	Count   int64  `json:"count"`
	Type    string `json:"type"`    // the column type that suits it
	Unquote bool   `json:"unquote"` // it is text in JSON strings
	Example string `json:"example"`

	lastEvent int64    // the number, among its type's events, of the last one that had this key
	quoted    bool     // a value was a JSON string or null
	plain     bool     // a value was not JSON
	fits      []string // the guesses that every value has suited
	distinct  map[string]bool
}

// Add counts the events of blocks.
func (c *Census) Add(blocks []cosmos.Block) {
	if c.types == nil {
		c.types = map[string]*Type{}
	}
	for i := range blocks {
		for j := range blocks[i].Events {
			event := &blocks[i].Events[j]
			t := c.types[event.Type]
			if t == nil && (len(c.types) == maxTypes || len(event.Type) > maxName) {
				c.Uncounted++
				continue
			} else if t == nil {
				t = &Type{Type: event.Type, FirstHeight: blocks[i].Height, Keys: []*Key{}}
				c.types[event.Type] = t
			}
			t.add(blocks[i].Height, event)
		}
	}
}

func (t *Type) add(height int64, event *cosmos.Event) {
	t.FirstHeight = min(t.FirstHeight, height)
	if event.Tx == cosmos.NoTx {
		t.InBlocks++
	} else {
		t.InTxs++
	}
	for key, value := range event.Attrs() {
		name, _ := events.SplitSuffix(key)
		t.Suffixed = t.Suffixed || len(name) < len(key)
		place := slices.IndexFunc(t.Keys, func(k *Key) bool { return k.Key == string(name) })
		if place < 0 && (len(t.Keys) == maxKeys || len(name) > maxName) {
			t.MoreKeys = true
			continue
		} else if len(name) == 0 {
			continue
		} else if place < 0 {
			place = len(t.Keys)
			t.Keys = append(t.Keys, &Key{Key: string(name), fits: slices.Clone(guesses), distinct: map[string]bool{}})
		}
		k := t.Keys[place]
		if k.lastEvent == t.InTxs+t.InBlocks && len(name) == len(key) && !declared.AddedBySDK(k.Key) {
			t.Repeated = true
		}
		k.lastEvent = t.InTxs + t.InBlocks
		k.add(value)
	}
}

func (k *Key) add(value []byte) {
	k.Count++
	if len(value) == 0 {
		return
	}
	isNull := string(value) == "null"
	k.quoted = k.quoted || isNull || value[0] == '"'
	k.plain = k.plain || !json.Valid(value)
	if isNull {
		return // it suits every type
	}
	if k.Example == "" {
		k.Example = text.Clip(text.Clean(string(value)), maxExample)
	}
	k.fits = slices.DeleteFunc(k.fits, func(kind string) bool { return !suits(kind, value) })
	if len(k.distinct) < maxDistinct {
		k.distinct[string(value[:min(len(value), maxName)])] = true
	}
}

// notCoins matches what parses as coins and seldom is: hashes, EVM addresses, durations, and an empty list or string.
var notCoins = regexp.MustCompile(`^"?((0x)?[[:xdigit:]]+|([\d.]+(h|m|s|ms|us|ns))+|\[\])?"?$`)

func suits(kind string, value []byte) bool {
	return events.Fits(events.Type(kind), value) && (kind != "coins" || !notCoins.Match(value))
}

// Types returns what was seen, the most frequent first.
func (c *Census) Types() []*Type {
	for _, t := range c.types {
		for _, k := range t.Keys {
			switch distinct := int64(len(k.distinct)); {
			case distinct > 0 && len(k.fits) > 0:
				k.Type = k.fits[0]
			case distinct > 0 && distinct < maxDistinct && k.Count >= 4*distinct:
				k.Type = "dictionary"
			default:
				k.Type = "text"
			}
			k.Unquote = k.quoted && !k.plain && (k.Type == "text" || k.Type == "dictionary")
		}
	}
	return slices.SortedFunc(maps.Values(c.types), func(a, b *Type) int {
		return cmp.Or(cmp.Compare(b.InTxs+b.InBlocks, a.InTxs+a.InBlocks), cmp.Compare(a.Type, b.Type))
	})
}
