// Package draw lays out styled text. Text stays plain, with its style beside it,
// until a Painter writes the finished frame. Since the only way in is Ink.S,
// which cleans it, nothing that a node says can reach the terminal as an escape.
package draw

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Ink is the role of a piece of text: one colour, and any attributes ORed in.
type Ink uint8

// The colours, then the attributes.
const (
	Plain Ink = iota
	Rule      // borders, axes and empty track
	Accent
	Good
	Warn
	Bad
	Blue
	Violet

	colours Ink = 7
	Bold    Ink = 8
	Dim     Ink = 16
	Reverse Ink = 32
	inks        = 64
)

// Nth gives the i-th of several things a colour of its own.
func Nth(i int) Ink {
	return [...]Ink{Accent, Violet, Warn, Good, Blue, Bad}[i%6]
}

// S makes a line of s in this ink.
func (k Ink) S(s string) Line {
	if s == "" {
		return nil
	}
	if printableASCII(s) {
		return Line{{s, len(s), k}}
	}
	s = text.Clean(s)
	return Line{{s, ansi.StringWidth(s), k}}
}

// F is S with fmt's formatting.
func (k Ink) F(format string, args ...any) Line { return k.S(fmt.Sprintf(format, args...)) }

// Repeat makes a line of n copies of a glyph that is one cell wide.
func (k Ink) Repeat(glyph rune, n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{strings.Repeat(string(glyph), n), n, k}}
}

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}
