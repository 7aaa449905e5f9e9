package cosmos

import (
	"crypto/sha256"
	"strings"
	"testing"
)

func TestOnlyCelestiasWrappersAreUnwrapped(t *testing.T) {
	const inner = "\x0a\x05inner"
	blob := "\x12\x1e\x0a\x1c" + strings.Repeat("n", 28)
	for raw, known := range map[string]string{
		inner + blob + "\x1a\x04BLOB":                 "inner",
		inner + blob + blob + "\x1a\x04BLOB":          "inner",
		inner + "\x12\x01\x07\x1a\x04INDX":            "inner",
		inner + "\x1a\x04BLOB":                        "", // no blob
		inner + "\x12\x04\x0a\x02ns" + "\x1a\x04BLOB": "", // an ordinary transaction whose signature is "BLOB"
		"\x0a\x06\x1a\x04BLOB" + blob:                 "", // the word is in its body
		inner + blob + "\x1a\x04BLOB\xff":             "",
	} {
		if known == "" {
			known = raw
		}
		if HashTx([]byte(raw)) != sha256.Sum256([]byte(known)) {
			t.Errorf("%q is not known by the hash of %q", raw, known)
		}
	}
}
