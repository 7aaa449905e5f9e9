package chaintxs

import (
	"bytes"
	"encoding/hex"
	"maps"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pure/bech32"
)

// The lengths of an address in text: a prefix of one letter before 20 bytes, and the longest
// prefix before 32.
const shortestAddress, longestAddress = 40, 142

type addresses struct{ base }

func newAddresses() *addresses {
	return &addresses{newBase(AddressesName, cosmos.Filter{AllTypes: true}, []string{"address"}, events.Column{Name: "address", Type: events.Text})}
}

// NewBlockDecoder implements events.BlockHandler.
func (*addresses) NewBlockDecoder() events.BlockDecoder { return eachEntry(addAddresses) }

func addAddresses(e *entry, rows *events.Rows) {
	found := finder{}
	found.inMessages(e.messages)
	for i := range e.events {
		for key, value := range e.events[i].Attrs() {
			found.inText(key)
			found.inText(value)
		}
	}
	for _, address := range found.sorted() {
		e.begin(rows)
		rows.Text([]byte(address))
	}
}

// finder gathers addresses by their shape and their checksum. It needs no descriptors, so a
// transaction has the same addresses whether its types are known or not.
type finder map[string]bool

func (f finder) sorted() []string { return slices.Sorted(maps.Keys(f)) }

func (f finder) inMessages(messages []packed) {
	for _, message := range messages {
		f.inField(message.value, 0)
	}
}

// inField looks through bytes that may be text or a message. The bytes around a text in a message
// can be letters, so a message is taken apart first.
func (f finder) inField(content []byte, depth int) {
	if len(content) < shortestAddress || depth > codec.MaxDepth {
		return
	}
	isOneAddress := f.add(content)
	if isOneAddress {
		return
	}
	for rest := content; len(rest) > 0; {
		number, wireType, size := protowire.ConsumeTag(rest)
		if size < 0 || wireType == protowire.StartGroupType {
			break
		}
		rest = rest[size:]
		size = protowire.ConsumeFieldValue(number, wireType, rest)
		if size < 0 {
			break
		}
		if wireType == protowire.BytesType {
			inner, _ := protowire.ConsumeBytes(rest)
			f.inField(inner, depth+1)
		}
		rest = rest[size:]
	}
	if isText(content) {
		f.inText(content)
	}
}

func isText(content []byte) bool {
	isControl := func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' }
	return !bytes.ContainsFunc(content, isControl) && utf8.Valid(content)
}

var isWordByte = func() (isWordByte [256]bool) {
	for _, c := range "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_" {
		isWordByte[c] = true
	}
	return isWordByte
}()

// inText looks at each word. One that follows a slash is part of a denomination, such as
// factory/ADDRESS/coin, whose every holder would else appear in its maker's history.
func (f finder) inText(text []byte) {
	for start := 0; len(text)-start >= shortestAddress; {
		end := start
		for end < len(text) && isWordByte[text[end]] {
			end++
		}
		if start == 0 || text[start-1] != '/' {
			f.add(text[start:end])
		}
		start = end + 1
	}
}

// add reports whether a word is an address, and keeps it in lower case.
func (f finder) add(word []byte) bool {
	if len(word) < shortestAddress || len(word) > longestAddress {
		return false
	}
	if f[string(word)] {
		return true
	}
	// Bech32 may be all in capitals, and an EVM's addresses are in mixed case.
	if first := word[0]; first == '0' || first >= 'A' && first <= 'Z' {
		word = bytes.ToLower(word)
	}
	if !isAddress(word) {
		return false
	}
	f[string(word)] = true
	return true
}

// isAddress reports whether a lower-case word is an address: 20 or 32 bytes in Bech32, or 20 in hex.
func isAddress(word []byte) bool {
	if digits, isHex := bytes.CutPrefix(word, []byte("0x")); isHex {
		data, err := hex.AppendDecode(nil, digits)
		return err == nil && len(data) == len(cosmos.Address{})
	}
	size, ok := bech32.Size(word)
	return ok && (size == 20 || size == 32)
}
