package jsonscan

import (
	"encoding/json"
	"fmt"
	"math/bits"
)

const maxScalar = 1024

// Skip passes over the next value.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case '"':
		s.pos++
		s.skipString()
	case '{', '[':
		s.pos++
		s.SkipRest()
	default:
		s.scalar()
	}
}

// Raw returns a copy of the next value's text, of at most MaxString bytes. It is checked only as
// a skipped value is.
func (s *Scanner) Raw() []byte {
	s.Peek() // passes white space
	s.raw, s.rawFrom = []byte{}, s.pos
	defer func() { s.raw = nil }()
	s.Skip()
	if s.err != nil || !s.saveRaw() {
		return nil
	}
	return s.raw
}

func (s *Scanner) saveRaw() bool {
	s.raw = append(s.raw, s.buf[s.rawFrom:s.pos]...)
	s.rawFrom = s.pos
	if len(s.raw) > MaxString {
		s.Fail(fmt.Errorf("%w: a value is longer than %d MiB", ErrLimit, MaxString>>20))
	}
	return s.err == nil
}

// scalar consumes a number, true, false or null.
func (s *Scanner) scalar() []byte {
	n := 0
	for n < maxScalar && s.fill(n+1) {
		if c := s.buf[s.pos+n]; c == ',' || c == '}' || c == ']' || c <= ' ' || c == '"' || c == '{' || c == '[' {
			break
		}
		n++
	}
	if s.err != nil {
		return nil
	}
	token := s.buf[s.pos : s.pos+n]
	if !json.Valid(token) {
		s.unexpected("a value")
		return nil
	}
	s.pos += n
	return token
}

// block returns the next 64 bytes, padded with zeros at the end of the stream,
// or nil if none is left.
func (s *Scanner) block() *[blockSize]byte {
	if len(s.buf)-s.pos < blockSize && !s.fill(blockSize) {
		if s.pos >= len(s.buf) {
			s.pos = len(s.buf)
			s.unexpected("the end of a value")
			return nil
		}
		clear(s.buf[len(s.buf) : len(s.buf)+blockSize])
	}
	return (*[blockSize]byte)(s.buf[s.pos : s.pos+blockSize])
}

// skipString passes the closing quote of the string that the scanner is in.
func (s *Scanner) skipString() {
	var carry uint64
	for block := s.block(); block != nil; block = s.block() {
		quotes, backslashes, _, _ := classify(block)
		var escaped uint64
		escaped, carry = findEscaped(backslashes, carry)
		quotes &^= escaped
		if quotes != 0 {
			s.pos += bits.TrailingZeros64(quotes) + 1
			return
		}
		s.pos += blockSize
	}
}

// SkipRest passes the end of the object or array that the scanner is in.
func (s *Scanner) SkipRest() {
	var carry, inString uint64
	depth := 1
	for block := s.block(); block != nil; block = s.block() {
		quotes, backslashes, openers, closers := classify(block)
		if backslashes|carry != 0 {
			var escaped uint64
			escaped, carry = findEscaped(backslashes, carry)
			quotes &^= escaped
		}
		quoted := prefixXOR(quotes) ^ inString
		inString = -(quoted >> 63)
		openers &^= quoted
		closers &^= quoted
		closed := 0
		for ; closers != 0; closers &= closers - 1 {
			closed++
			if before := closers ^ (closers - 1); depth+bits.OnesCount64(openers&before) == closed {
				s.pos += bits.TrailingZeros64(closers) + 1
				return
			}
		}
		depth += bits.OnesCount64(openers) - closed
		if depth > MaxDepth {
			s.Fail(fmt.Errorf("%w: JSON is nested more than %d deep", ErrLimit, MaxDepth))
			return
		}
		s.pos += blockSize
	}
}

// findEscaped returns the bytes of a block that follow an odd run of backslashes. carry is 1
// if the first byte does. Adding a run's first bit to the run carries just past its end, and
// the parity of that position against the start's gives the parity of its length.
func findEscaped(backslashes, carry uint64) (escaped, carryOut uint64) {
	const even = 0x5555555555555555
	backslashes &^= carry
	follows := backslashes<<1 | carry
	oddStarts := backslashes &^ even &^ follows
	evenRuns, carryOut := bits.Add64(oddStarts, backslashes, 0)
	return (even ^ evenRuns<<1) & follows, carryOut
}

// prefixXOR sets each bit from an odd-numbered set bit up to the next one.
func prefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
