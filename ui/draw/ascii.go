package draw

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// glyphsByASCII lists, for an ASCII character, the glyphs that it replaces.
var glyphsByASCII = map[byte]string{
	'+': "╭╮╰╯└┴┤├┬┼✓", '-': "─–▃≈", '|': "│▏", ':': "┊·", '#': "█▇", '%': "▓", '*': "▒●◆",
	'.': "░▂", '_': "▁", '=': "▄▅▆━", '~': "…╌", 'X': "✕", 'o': "○", '@': "◐", '!': "▲",
	'>': "▸→›", '<': "←", '^': "↑▴", 'v': "↓▾", '/': "↗", '\\': "↘", '"': "‖",
}

var asciiOf = func() map[rune]byte {
	m := map[rune]byte{}
	for plain, glyphs := range glyphsByASCII {
		for _, g := range glyphs {
			m[g] = plain
		}
	}
	return m
}()

// writeASCII replaces each character beyond ASCII by as many cells of ASCII.
func writeASCII(out *strings.Builder, s string) {
	for s != "" {
		cluster, w := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		s = s[len(cluster):]
		r, _ := utf8.DecodeRuneInString(cluster)
		for range w {
			out.WriteByte(toASCII(r))
		}
	}
}

func toASCII(r rune) byte {
	const braille, upperDots, lowerDots = 0x2800, 0b0001_1011, 0b1110_0100
	switch {
	case r < utf8.RuneSelf:
		return byte(r)
	case asciiOf[r] != 0:
		return asciiOf[r]
	case r&^0xff != braille:
		return '?'
	case r&lowerDots == 0:
		return '\''
	case r&upperDots == 0:
		return '.'
	default:
		return ':'
	}
}
