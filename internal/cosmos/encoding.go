package cosmos

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// Encoding is how a node writes the keys and values of events.
type Encoding string

// No field of a reply states its encoding, and one URL may front nodes of several versions,
// so Auto decides for each reply.
const (
	Auto   Encoding = "auto"
	Plain  Encoding = "plain"
	Base64 Encoding = "base64"
)

// enoughKeys is how many distinct keys make the evidence stand without the node's version.
const enoughKeys = 3

var strictBase64 = base64.StdEncoding.Strict()

// evidence decides the encoding of one reply: it is base64 only if every key is strict base64
// of printable ASCII. Plain keys such as "mode" and "cids" pass alone, so no single key decides.
type evidence struct {
	verdict Encoding // Auto while every key has passed
	keys    []string // distinct keys that passed, up to enoughKeys
	decoded []byte
}

func (v *evidence) open() bool { return v.verdict == Auto }

func (v *evidence) weigh(key []byte) {
	if len(key) == 0 {
		return
	}
	var err error
	v.decoded, err = strictBase64.AppendDecode(v.decoded[:0], key)
	if err != nil || slices.ContainsFunc(v.decoded, func(c byte) bool { return c < ' ' || c > '~' }) {
		v.verdict = Plain
	} else if len(v.keys) < enoughKeys && !slices.Contains(v.keys, string(key)) {
		v.keys = append(v.keys, string(key))
	}
}

func (v *evidence) isBase64(nodeVersion string) bool {
	if !v.open() {
		return v.verdict == Base64
	}
	if len(v.keys) >= enoughKeys || slices.ContainsFunc(v.keys, func(key string) bool { return key[len(key)-1] == '=' }) {
		return true
	}
	var major, minor int
	if _, err := fmt.Sscanf(nodeVersion, "%d.%d", &major, &minor); err != nil {
		return true
	}
	return major == 0 && minor < 37
}

// decodeBase64 rewrites the attributes of events as plain bytes, in place.
func decodeBase64(events []Event) error {
	var key, value []byte
	for i := range events {
		e := &events[i]
		plain := e.attrs[:0]
		for encodedKey, encodedValue := range e.Attrs() {
			var keyErr, valueErr error
			key, keyErr = strictBase64.AppendDecode(key[:0], encodedKey)
			value, valueErr = strictBase64.AppendDecode(value[:0], encodedValue)
			if keyErr != nil || valueErr != nil {
				return fleet.Faultf(fleet.BadReply, "attribute %.40q of a %.40q event is not base64; check the endpoint's attribute_encoding", encodedKey, e.Type)
			}
			plain = appendAttr(plain, key, value)
		}
		e.attrs = plain
	}
	return nil
}
