// Package protoscan reads a protobuf message once, from a stream or from memory, and passes over
// what is not wanted without keeping it.
package protoscan

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// MaxBytes is the longest value that Bytes reads from a stream. Skipped ones have no limit.
const MaxBytes = 128 << 20

const (
	windowSize = 64 << 10
	// longestHead is a field's tag, and its number or length.
	longestHead = 20
)

// ErrLimit is wrapped by the error for a value past MaxBytes.
var ErrLimit = errors.New("limit passed")

var windows = sync.Pool{New: func() any { return new([windowSize]byte) }}

// Scanner reads fields in order. After the first error every method returns a zero value and
// every loop ends, so callers check Err once. Slices that it returns are valid until its next call.
type Scanner struct {
	// Grow, if set, is asked before the window grows to hold a long value.
	Grow func(bytes int) error

	source io.Reader // nil if the whole message is in unread
	window []byte
	pooled *[windowSize]byte
	unread []byte
	offset int64 // of unread, in the message
	err    error

	// The field that a loop over Fields is at.
	wireType protowire.Type
	number   uint64 // its value, if it is a varint
	end      int64  // the offset at which its value ends
}

// Of returns a scanner of a message in memory. Its slices point into the message.
func Of(message []byte) *Scanner {
	return &Scanner{unread: message, wireType: protowire.BytesType, end: int64(len(message))}
}

// New returns a scanner of the next size bytes of source, and reads no further. Release it when done.
func New(source io.Reader, size int64) *Scanner {
	pooled, _ := windows.Get().(*[windowSize]byte)
	return &Scanner{source: io.LimitReader(source, size), window: pooled[:], pooled: pooled, wireType: protowire.BytesType, end: size}
}

// Release recycles the scanner's window.
func (s *Scanner) Release() {
	if s.pooled != nil {
		windows.Put(s.pooled)
	}
	*s = Scanner{err: s.err}
}

// Err returns the first error met.
func (s *Scanner) Err() error { return s.err }

// Fail stops the scan with err, unless that is nil or the scan has already failed.
func (s *Scanner) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Fields yields the number of each field of a message: the whole one at first and, inside such a
// loop, the current field's. The loop's body may read the field's value once; if it does not, the
// value is skipped.
func (s *Scanner) Fields() iter.Seq[protowire.Number] {
	return func(yield func(protowire.Number) bool) {
		if !s.is(protowire.BytesType) {
			return
		}
		for end := s.end; s.err == nil && s.offset < end; {
			field := s.nextField(end)
			valueEnd := s.end
			if s.err != nil || !yield(field) {
				return
			}
			s.skipTo(valueEnd)
		}
	}
}

// Within runs read on each field of a message that has the given number.
func (s *Scanner) Within(number protowire.Number, read func()) {
	for field := range s.Fields() {
		if field == number {
			read()
		}
	}
}

// Len returns the length in bytes of the current field's value, before any of it is read.
func (s *Scanner) Len() int { return int(s.end - s.offset) }

// Int returns the current field's varint.
func (s *Scanner) Int() int64 {
	if !s.is(protowire.VarintType) {
		return 0
	}
	return int64(s.number)
}

// Bytes returns the current field's bytes or text.
func (s *Scanner) Bytes() []byte {
	size := s.Len()
	if !s.is(protowire.BytesType) || !s.need(size) {
		return nil
	}
	value := s.unread[:size:size]
	s.advance(size)
	return value
}

func (s *Scanner) is(want protowire.Type) bool {
	if s.err == nil && s.wireType != want {
		s.err = fmt.Errorf("a protobuf field before byte %d has wire type %d, not %d", s.offset, s.wireType, want)
	}
	return s.err == nil
}

// nextField reads a field's tag, and its varint or its length. The field must end by messageEnd.
func (s *Scanner) nextField(messageEnd int64) protowire.Number {
	room := int(min(longestHead, messageEnd-s.offset))
	if !s.need(room) {
		return 0
	}
	field, wireType, tagSize := protowire.ConsumeTag(s.unread[:room])
	var (
		numberSize int
		valueSize  uint64
	)
	switch {
	case tagSize < 0:
	case wireType == protowire.VarintType:
		s.number, numberSize = protowire.ConsumeVarint(s.unread[tagSize:room])
	case wireType == protowire.BytesType:
		valueSize, numberSize = protowire.ConsumeVarint(s.unread[tagSize:room])
	case wireType == protowire.Fixed32Type:
		valueSize = 4
	case wireType == protowire.Fixed64Type:
		valueSize = 8
	default:
		numberSize = -1 // groups, which no Cosmos message has
	}
	headSize := tagSize + numberSize
	if tagSize < 0 || numberSize < 0 || valueSize > uint64(messageEnd-s.offset)-uint64(headSize) {
		s.Fail(fmt.Errorf("the protobuf field at byte %d is malformed, or runs past the end of its message", s.offset))
		return 0
	}
	s.advance(headSize)
	s.wireType = wireType
	s.end = s.offset + int64(valueSize)
	return field
}

func (s *Scanner) advance(bytes int) {
	s.unread = s.unread[bytes:]
	s.offset += int64(bytes)
}

func (s *Scanner) skipTo(offset int64) {
	for s.offset < offset && s.need(1) {
		s.advance(int(min(offset-s.offset, int64(len(s.unread)))))
	}
}

// need reads until so many bytes are unread, and reports whether they are.
func (s *Scanner) need(bytes int) bool {
	if s.err == nil && len(s.unread) < bytes {
		s.err = s.fill(bytes)
	}
	return s.err == nil
}

func (s *Scanner) fill(bytes int) error {
	switch {
	case s.source == nil:
		return io.ErrUnexpectedEOF
	case bytes > MaxBytes:
		return fmt.Errorf("%w: a protobuf value is longer than %d MiB", ErrLimit, MaxBytes>>20)
	case bytes > len(s.window):
		larger := max(bytes, len(s.window)*3/2)
		if s.Grow != nil {
			if err := s.Grow(larger - len(s.window)); err != nil {
				return err
			}
		}
		s.window = make([]byte, larger)
	}
	kept := copy(s.window, s.unread)
	read, err := io.ReadAtLeast(s.source, s.window[kept:], bytes-kept)
	s.unread = s.window[:kept+read]
	if err != nil {
		return fmt.Errorf("the protobuf message ends after %d bytes, before its stated length: %w", s.offset+int64(len(s.unread)), err)
	}
	return nil
}
