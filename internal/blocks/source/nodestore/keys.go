package nodestore

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// The keys that are the same in every layout.
var (
	layoutKey     = []byte("version")    // in either database
	blockRangeKey = []byte("blockStore") // in the block store
	stateKey      = []byte("stateKey")   // in the state store
)

// layout is how a database spells the keys of a height. Since CometBFT 1.0 each database names
// its own under layoutKey; before, there was only the first.
type layout string

const (
	textKeys    layout = "v1"
	orderedKeys layout = "v2"
)

// Each of these appends a key to a buffer.

func (l layout) metaKey(key []byte, height int64) []byte { return l.heightKey(key, "H:", 0, height) }

func (l layout) resultsKey(key []byte, height int64) []byte {
	return l.heightKey(key, "abciResponsesKey:", 8, height)
}

func (l layout) validatorsKey(key []byte, height int64) []byte {
	return l.heightKey(key, "validatorsKey:", 6, height)
}

func (l layout) partKey(key []byte, height, index int64) []byte {
	key = l.heightKey(key, "P:", 1, height)
	if l == orderedKeys {
		return appendOrdered(key, index)
	}
	return strconv.AppendInt(append(key, ':'), index, 10)
}

func (l layout) heightKey(key []byte, textPrefix string, orderedPrefix, height int64) []byte {
	if l == orderedKeys {
		return appendOrdered(appendOrdered(key, orderedPrefix), height)
	}
	return strconv.AppendInt(append(key, textPrefix...), height, 10)
}

// appendOrdered spells a number from 0 to span.MaxHeight as github.com/google/orderedcode does:
// a one bit for each byte that it takes, a zero bit, and the number, big-endian.
func appendOrdered(key []byte, number int64) []byte {
	size := bits.Len64(uint64(number))/7 + 1
	ones := uint64(1)<<size - 1
	var spelled [8]byte
	binary.BigEndian.PutUint64(spelled[:], ones<<(7*size)|uint64(number))
	return append(key, spelled[8-size:]...)
}
