// Package text makes words from nodes, chains and users safe to show and to store.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean returns s as one line that cannot steer a terminal or break a log or a text column.
// Line breaks and tabs become spaces; other control and direction marks, and bytes that
// are not UTF-8, become U+FFFD.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r' || r == '\t' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return utf8.RuneError
		}
		return r
	}, s)
}

// EscapeJSON returns the same JSON, with escapes for the control and direction marks that JSON allows bare.
func EscapeJSON(encoded string) string {
	var out strings.Builder
	for _, r := range encoded {
		if r >= '\x7f' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Clip cuts s to at most limit characters, ending with "…" if any were dropped.
func Clip(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	if limit < 1 {
		return ""
	}
	end := 0
	for range limit - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return s[:end] + "…"
}

// Storable returns s in a form that a PostgreSQL text column accepts, and whether that is
// s itself. Text with a NUL or with bytes that are not UTF-8 becomes a quoted Go string,
// from which the bytes can be recovered.
func Storable(s string) (stored string, exact bool) {
	if utf8.ValidString(s) && !strings.ContainsRune(s, 0) {
		return s, true
	}
	return strconv.Quote(s), false
}
