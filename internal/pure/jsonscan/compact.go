package jsonscan

// The methods here read the compact spelling that nodes use for their many small objects,
// without going token by token. Each consumes nothing unless all of it matches within the
// window, so the caller always has a general path too.

// Leading consumes prefix, which ends with a string's opening quote, and that string,
// if accept approves of the string.
func (s *Scanner) Leading(prefix string, accept func([]byte) bool) bool {
	rest := s.buf[s.pos:]
	if len(rest) < len(prefix) || string(rest[:len(prefix)]) != prefix {
		return false
	}
	end := len(prefix) + plainRun(rest[len(prefix):])
	if end >= len(rest) || rest[end] != '"' || !accept(rest[len(prefix):end]) {
		return false
	}
	s.pos += end + 1
	return true
}

// Attribute consumes {"key":"…","value":"…"}, with or without a last field "index".
func (s *Scanner) Attribute() (key, value []byte, ok bool) {
	const (
		head      = `{"key":"`
		middle    = `","value":"`
		indexed   = `","index":true}`
		unindexed = `","index":false}`
		bare      = `"}`
	)
	rest := s.buf[s.pos:]
	if len(rest) < len(head) || string(rest[:len(head)]) != head {
		return nil, nil, false
	}
	rest = rest[len(head):]
	key = rest[:plainRun(rest)]
	rest = rest[len(key):]
	if len(rest) < len(middle) || string(rest[:len(middle)]) != middle {
		return nil, nil, false
	}
	rest = rest[len(middle):]
	value = rest[:plainRun(rest)]
	rest = rest[len(value):]
	switch {
	case len(rest) < len(unindexed):
		return nil, nil, false
	case string(rest[:len(indexed)]) == indexed:
		rest = rest[len(indexed):]
	case string(rest[:len(unindexed)]) == unindexed:
		rest = rest[len(unindexed):]
	case string(rest[:len(bare)]) == bare:
		rest = rest[len(bare):]
	default:
		return nil, nil, false
	}
	s.pos = len(s.buf) - len(rest)
	return key, value, true
}
