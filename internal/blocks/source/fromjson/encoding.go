package fromjson

import (
	"encoding/base64"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
)

// enoughKeys is how many distinct keys make the evidence stand without the node's version.
const enoughKeys = 3

var strictBase64 = base64.StdEncoding.Strict()

// evidence decides the encoding of one reply. One key that is not strict base64 proves it plain.
// Nothing proves the reverse: plain keys such as "mode" and "cids" pass for base64, and a
// contract's key may be any bytes.
type evidence struct {
	verdict source.Encoding // Auto while every key is base64
	keys    []string        // distinct keys that stand for printable ASCII, up to enoughKeys
	padded  bool            // a key ends in "=", as no plain one does
	binary  bool            // a key stands for something else
	decoded []byte
}

func (v *evidence) open() bool { return v.verdict == source.Auto }

func (v *evidence) weigh(key []byte) {
	if len(key) == 0 {
		return
	}
	var err error
	v.decoded, err = strictBase64.AppendDecode(v.decoded[:0], key)
	switch {
	case err != nil:
		v.verdict = source.Plain
	case slices.ContainsFunc(v.decoded, func(c byte) bool { return c < ' ' || c > '~' }):
		v.binary = true
	case len(v.keys) < enoughKeys && !slices.Contains(v.keys, string(key)):
		v.keys = append(v.keys, string(key))
	}
	v.padded = v.padded || key[len(key)-1] == '='
}

func (v *evidence) isBase64(version source.Version) bool {
	if !v.open() {
		return v.verdict == source.Base64
	}
	if len(v.keys) >= enoughKeys || v.padded {
		return true
	}
	if binary, known := version.HasBinaryAttributes(); known {
		return binary
	}
	return !v.binary
}

// BeginEvents starts on the events of one block, or of one page of a search.
func (d *Decoder) BeginEvents() { d.evidence = evidence{verdict: d.encoding} }

// EndEvents makes the attributes of the events kept since BeginEvents plain, if they came in base64.
func (d *Decoder) EndEvents(lists ...[]cosmos.Event) {
	if !d.evidence.isBase64(d.version) {
		return
	}
	for _, events := range lists {
		for i := range events {
			if err := events[i].Shrink(d.decodeAttribute); err != nil {
				d.Failf("a %.40q event is not in base64; check the endpoint's attribute_encoding", events[i].Type)
				return
			}
		}
	}
}

func (d *Decoder) decodeAttribute(encodedKey, encodedValue []byte) (key, value []byte, err error) {
	d.key, err = strictBase64.AppendDecode(d.key[:0], encodedKey)
	if err != nil {
		return nil, nil, err
	}
	d.value, err = strictBase64.AppendDecode(d.value[:0], encodedValue)
	return d.key, d.value, err
}
