// Package jsonscan reads a stream of JSON once, in a small window, and passes over what is
// not wanted without allocating.
//
// What is read is checked as encoding/json checks it. What is skipped is checked only for
// closed strings and balanced nesting.
package jsonscan

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

// Limits on one stream.
const (
	MaxDepth  = 512      // nested arrays and objects in a skipped value
	MaxString = 64 << 20 // bytes in a string that is read; skipped ones have no limit
)

const (
	windowSize = 128 << 10
	blockSize  = 64 // bytes classified at once; the window keeps this much spare capacity
)

// ErrLimit is wrapped by the error for input past MaxDepth or MaxString.
var ErrLimit = errors.New("limit passed")

// Scanner reads JSON values in order. After the first error every method returns a zero
// value and every loop ends, so callers check Err once. Slices that it returns are valid
// until its next call.
type Scanner struct {
	// Grow, if set, is asked before the window grows to hold a long string.
	Grow func(bytes int) error

	source  io.Reader
	buf     []byte // the window; buf[pos:] is unread
	pos     int
	dropped int64 // bytes that have left the window
	eof     bool
	err     error
	key     []byte
	// While Raw runs, raw has the bytes that have left the window, and the rest begin at rawFrom.
	raw     []byte
	rawFrom int
}

var scanners = sync.Pool{New: func() any { return &Scanner{buf: make([]byte, 0, windowSize+blockSize)} }}

// New returns a scanner of source. Release it when done.
func New(source io.Reader) *Scanner {
	s, _ := scanners.Get().(*Scanner)
	*s = Scanner{source: source, buf: s.buf[:0], key: s.key}
	return s
}

// Release recycles the scanner's window.
func (s *Scanner) Release() {
	if cap(s.buf) == windowSize+blockSize {
		s.source = nil
		s.Grow = nil
		scanners.Put(s)
	}
}

// Err returns the first error met.
func (s *Scanner) Err() error { return s.err }

// Fail stops the scan with err, unless it has already failed.
func (s *Scanner) Fail(err error) {
	if s.err == nil {
		s.err = err
		s.eof = true
		s.pos = len(s.buf)
	}
}

func (s *Scanner) unexpected(want string) {
	if s.pos >= len(s.buf) {
		s.Fail(fmt.Errorf("JSON ends after %d bytes, before %s", s.dropped+int64(len(s.buf)), want))
		return
	}
	s.Fail(fmt.Errorf("JSON has %q at byte %d, in place of %s", s.buf[s.pos], s.dropped+int64(s.pos), want))
}

// fill reads until n bytes are unread, and reports whether they are.
func (s *Scanner) fill(n int) bool {
	for len(s.buf)-s.pos < n {
		if s.eof {
			return false
		}
		if s.raw != nil && !s.saveRaw() {
			return false
		}
		unread := s.buf[s.pos:]
		room := cap(s.buf) - blockSize
		if len(unread) == room {
			if !s.grow() {
				return false
			}
			room = cap(s.buf) - blockSize
		} else if s.pos > 0 {
			s.buf = s.buf[:copy(s.buf, unread)]
		}
		s.dropped += int64(s.pos)
		s.pos = 0
		s.rawFrom = 0
		read, err := s.source.Read(s.buf[len(s.buf):room])
		s.buf = s.buf[:len(s.buf)+read]
		if errors.Is(err, io.EOF) {
			s.eof = true
		} else if err != nil {
			s.Fail(err)
		}
	}
	return true
}

func (s *Scanner) grow() bool {
	size := len(s.buf)
	if size >= MaxString {
		s.Fail(fmt.Errorf("%w: a string is longer than %d MiB", ErrLimit, MaxString>>20))
		return false
	}
	if s.Grow != nil {
		if err := s.Grow(size); err != nil {
			s.Fail(err)
			return false
		}
	}
	s.buf = append(make([]byte, 0, 2*size+blockSize), s.buf...)
	return true
}

// Peek returns the first byte of the next token without consuming it, or 0 at the end.
func (s *Scanner) Peek() byte {
	if s.pos < len(s.buf) && s.buf[s.pos] > ' ' {
		return s.buf[s.pos]
	}
	return s.peekPastSpace()
}

func (s *Scanner) peekPastSpace() byte {
	for s.pos < len(s.buf) || s.fill(1) {
		switch c := s.buf[s.pos]; c {
		case ' ', '\n', '\t', '\r':
			s.pos++
		default:
			return c
		}
	}
	return 0
}

// End fails unless only white space is left.
func (s *Scanner) End() {
	s.Peek() // passes white space
	if s.pos < len(s.buf) {
		s.unexpected("the end")
	}
}

// take consumes c if it is the next token.
func (s *Scanner) take(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.pos++
	return true
}

// Null consumes the next value if it is null.
func (s *Scanner) Null() bool {
	if s.Peek() != 'n' {
		return false
	}
	if s.fill(4) && string(s.buf[s.pos:s.pos+4]) == "null" {
		s.pos += 4
	} else {
		s.unexpected("a value")
	}
	return true
}
