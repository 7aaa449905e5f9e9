package jsonscan

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"iter"
	"math/bits"
	"strconv"
)

// Fields yields the keys of the next object; null counts as empty. The loop's body must
// consume each key's value, and leave the loop only to abandon the stream.
func (s *Scanner) Fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := s.open('{', '}'); more; more = s.next('}') {
			if key := s.fieldName(); s.err != nil || !yield(key) {
				return
			}
		}
	}
}

// Items yields the positions in the next array; null counts as empty. The loop's body must
// consume each item, and leave the loop only to abandon the stream.
func (s *Scanner) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		more := s.open('[', ']')
		for i := 0; more && yield(i); i++ {
			more = s.next(']')
		}
	}
}

// Within runs read on the value of one key of the next object, and skips the other keys.
func (s *Scanner) Within(key string, read func()) {
	for name := range s.Fields() {
		if string(name) == key {
			read()
		} else {
			s.Skip()
		}
	}
}

func (s *Scanner) open(opener, closer byte) bool {
	if s.take(opener) {
		return !s.take(closer)
	}
	if !s.Null() {
		s.unexpected(strconv.QuoteRune(rune(opener)))
	}
	return false
}

func (s *Scanner) next(closer byte) bool {
	if s.take(',') {
		return true
	}
	if !s.take(closer) {
		s.unexpected("a comma or " + strconv.QuoteRune(rune(closer)))
	}
	return false
}

func (s *Scanner) fieldName() []byte {
	key := s.quoted()
	if s.pos < len(s.buf) && s.buf[s.pos] == ':' {
		s.pos++
		return key
	}
	s.key = append(s.key[:0], key...) // looking for the colon may move the window
	if !s.take(':') {
		s.unexpected("a colon")
	}
	return s.key
}

// String returns the next string, unescaped; null counts as empty.
func (s *Scanner) String() []byte {
	if s.Null() {
		return nil
	}
	return s.quoted()
}

func (s *Scanner) quoted() []byte {
	if s.Peek() != '"' {
		s.unexpected("a string")
		return nil
	}
	// Offsets count from the opening quote, which stays in the window.
	plain := true
	for end := 1; ; {
		end += plainRun(s.buf[s.pos+end:])
		if s.pos+end+1 >= len(s.buf) && !s.eof {
			s.fill(end + 2)
			if s.err != nil {
				return nil
			}
			continue
		}
		if s.pos+end >= len(s.buf) {
			break
		}
		switch s.buf[s.pos+end] {
		case '"':
			token := s.buf[s.pos : s.pos+end+1]
			s.pos += end + 1
			if plain {
				return token[1:end]
			}
			return s.unescape(token)
		case '\\':
			end++
		}
		plain = false
		end = min(end+1, len(s.buf)-s.pos)
	}
	s.pos = len(s.buf)
	s.unexpected("the end of a string")
	return nil
}

func (s *Scanner) unescape(token []byte) []byte {
	var text string
	if err := json.Unmarshal(token, &text); err != nil {
		s.Fail(fmt.Errorf("JSON has a malformed string: %w", err))
	}
	return []byte(text)
}

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// plainRun returns how many leading bytes of b stand for themselves in a string:
// printable ASCII but the quote and the backslash.
func plainRun(b []byte) int {
	i := 0
	for ; i+8 <= len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i:])
		// A subtraction borrows only above a byte that is itself flagged, so the lowest flag is exact.
		if special := (w | (w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) & highs; special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	for i < len(b) && b[i] >= ' ' && b[i] < 0x80 && b[i] != '"' && b[i] != '\\' {
		i++
	}
	return i
}

// Int returns the next integer, which may be quoted, as Cosmos nodes quote 64-bit numbers.
func (s *Scanner) Int() int64 {
	var digits []byte
	if s.Peek() == '"' {
		digits = s.quoted()
	} else {
		digits = s.scalar()
	}
	n, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil {
		s.Fail(fmt.Errorf("JSON has %.40q in place of an integer", digits))
		return 0
	}
	return n
}

// Decode reads the next value into target with encoding/json. It is for small, rare values.
func Decode[T any](s *Scanner, target *T) {
	const limit = windowSize / 2
	s.Peek() // passes white space
	if !s.fill(limit) && s.err != nil {
		return
	}
	value := Scanner{buf: append(make([]byte, 0, limit+blockSize), s.buf[s.pos:min(len(s.buf), s.pos+limit)]...), eof: true}
	value.Skip()
	if value.err != nil {
		s.Fail(fmt.Errorf("in a value of at most %d KiB: %w", limit>>10, value.err))
		return
	}
	s.pos += value.pos
	if err := json.Unmarshal(value.buf[:value.pos], target); err != nil {
		s.Fail(err)
	}
}
