package cosmos

import (
	"crypto/sha256"
	"math/big"
	"strings"

	"golang.org/x/crypto/ripemd160" //nolint:staticcheck // the addresses of secp256k1 keys are made with it
	"golang.org/x/crypto/sha3"
)

// AddressOfKey returns the address of a public key, given the type URL of its message.
func AddressOfKey(keyType string, key []byte) Address {
	digest := sha256.Sum256(key)
	switch {
	case strings.HasSuffix(keyType, ".ethsecp256k1.PubKey"):
		return ethereumAddress(key)
	case strings.HasSuffix(keyType, ".secp256k1.PubKey"):
		short := ripemd160.New()
		_, _ = short.Write(digest[:]) // a hash takes any bytes
		return Address(short.Sum(nil))
	default:
		return Address(digest[:len(Address{})])
	}
}

// prime is that of the curve secp256k1, whose points have y² = x³ + 7.
var prime, _ = new(big.Int).SetString("fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f", 16)

// ethereumAddress takes a compressed key: whether y is odd, and x. An address is of both coordinates.
func ethereumAddress(key []byte) Address {
	const size = 32
	if len(key) != 1+size {
		return Address{}
	}
	y := new(big.Int).SetBytes(key[1:])
	y.Exp(y, big.NewInt(3), prime).Add(y, big.NewInt(7))
	if y.ModSqrt(y, prime) == nil {
		return Address{}
	}
	if y.Bit(0) != uint(key[0]&1) {
		y.Sub(prime, y)
	}
	hash := sha3.NewLegacyKeccak256()
	_, _ = hash.Write(key[1:]) // a hash takes any bytes
	_, _ = hash.Write(y.FillBytes(make([]byte, size)))
	return Address(hash.Sum(nil)[size-len(Address{}):])
}
