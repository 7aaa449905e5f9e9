package bech32

import (
	"encoding/hex"
	"testing"
)

func TestARealAddressIsReadAndWrittenAndEveryTypoRefused(t *testing.T) {
	// The fee collector of the Cosmos Hub: the first 20 bytes of the SHA-256 of its name.
	const address = "cosmos17xpfvakm2amg962yls6f84z3kell8c5lserqta"
	prefix, data, ok := Decode([]byte(address))
	if !ok || prefix != "cosmos" || hex.EncodeToString(data) != "f1829676db577682e944fc3493d451b67ff3e29f" || Encode(prefix, data) != address {
		t.Fatalf("got %q, %x, %v, and back %s", prefix, data, ok, Encode(prefix, data))
	}
	for i := range address {
		typo := []byte(address)
		typo[i] ^= 1
		for _, wrong := range []string{string(typo), address[:i], address[i+1:]} {
			if _, ok := Size([]byte(wrong)); ok {
				t.Errorf("%q passes", wrong)
			}
		}
	}
}
