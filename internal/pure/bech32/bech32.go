// Package bech32 reads and writes the addresses of Cosmos chains, by BIP 173.
package bech32

import (
	"bytes"
	"strings"
)

const (
	alphabet     = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
	checksumSize = 6
	maxPrefix    = 83
)

// values has one more than the value of each character of the alphabet, and 0 for the others.
var values = func() (values [256]byte) {
	for value, c := range []byte(alphabet) {
		values[c] = byte(value) + 1
	}
	return values
}()

// Encode returns the address that spells data under a prefix.
func Encode(prefix string, data []byte) string {
	groups := regroup(data, 8, 5, true)
	sum := checksumOfPrefix([]byte(prefix))
	for _, group := range append(groups, make([]byte, checksumSize)...) {
		sum = step(sum, group)
	}
	var address strings.Builder
	address.WriteString(prefix + "1")
	for _, group := range groups {
		address.WriteByte(alphabet[group])
	}
	for i := checksumSize - 1; i >= 0; i-- {
		address.WriteByte(alphabet[(sum^1)>>(5*i)&31])
	}
	return address.String()
}

// Size returns how many bytes a lower-case address spells. It reports false if it is no address.
func Size(address []byte) (size int, ok bool) {
	separator := bytes.LastIndexByte(address, '1')
	groups := address[separator+1:]
	if separator < 1 || separator > maxPrefix || len(groups) < checksumSize {
		return 0, false
	}
	for _, c := range address[:separator] {
		if c <= ' ' || c > '~' || 'A' <= c && c <= 'Z' {
			return 0, false
		}
	}
	sum := checksumOfPrefix(address[:separator])
	for _, c := range groups {
		if values[c] == 0 {
			return 0, false
		}
		sum = step(sum, values[c]-1)
	}
	return (len(groups) - checksumSize) * 5 / 8, sum == 1
}

// Decode returns the prefix and the data of a lower-case address. It reports false if it is none.
func Decode(address []byte) (prefix string, data []byte, ok bool) {
	if _, ok := Size(address); !ok {
		return "", nil, false
	}
	separator := bytes.LastIndexByte(address, '1')
	var groups []byte
	for _, c := range address[separator+1 : len(address)-checksumSize] {
		groups = append(groups, values[c]-1)
	}
	return string(address[:separator]), regroup(groups, 5, 8, false), true
}

func checksumOfPrefix(prefix []byte) uint32 {
	sum := uint32(1)
	for _, c := range prefix {
		sum = step(sum, c>>5)
	}
	sum = step(sum, 0)
	for _, c := range prefix {
		sum = step(sum, c&31)
	}
	return sum
}

// generated is what each value of the checksum's top five bits adds to it.
var generated = func() (generated [32]uint32) {
	for top := range generated {
		for bit, generator := range []uint32{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			if top>>bit&1 == 1 {
				generated[top] ^= generator
			}
		}
	}
	return generated
}()

func step(sum uint32, group byte) uint32 {
	return sum&0x1ffffff<<5 ^ uint32(group) ^ generated[sum>>25&31]
}

// regroup cuts a string of bits into groups of another width. Bits left over are padded or dropped.
func regroup(groups []byte, from, to int, pad bool) (out []byte) {
	var pending, count int
	for _, group := range groups {
		pending = (pending<<from | int(group)) & 0xffff
		for count += from; count >= to; count -= to {
			out = append(out, byte(pending>>(count-to)&(1<<to-1)))
		}
	}
	if pad && count > 0 {
		out = append(out, byte(pending<<(to-count)&(1<<to-1)))
	}
	return out
}
