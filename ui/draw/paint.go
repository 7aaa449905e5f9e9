package draw

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// palette uses the terminal's own sixteen colours, which its owner has already
// chosen to suit a light or a dark background.
var palette = [...]lipgloss.TerminalColor{
	Plain:  lipgloss.NoColor{},
	Rule:   lipgloss.ANSIColor(8),
	Accent: lipgloss.ANSIColor(6),
	Good:   lipgloss.ANSIColor(2),
	Warn:   lipgloss.ANSIColor(3),
	Bad:    lipgloss.ANSIColor(1),
	Blue:   lipgloss.ANSIColor(4),
	Violet: lipgloss.ANSIColor(5),
}

// Painter turns blocks into text for one terminal.
type Painter struct {
	on, off [inks]string
	ascii   bool
	// Mono is set where there is no colour, and so no bold or reverse either.
	Mono bool
}

// NewPainter paints with the colours that r allows and, if ascii is set, with
// no character beyond ASCII.
func NewPainter(r *lipgloss.Renderer, ascii bool) *Painter {
	p := &Painter{ascii: ascii, Mono: r.ColorProfile() == termenv.Ascii}
	for ink := range Ink(inks) {
		style := r.NewStyle().Foreground(palette[ink&colours]).
			Bold(ink&Bold != 0).Faint(ink&Dim != 0).Reverse(ink&Reverse != 0)
		p.on[ink], p.off[ink], _ = strings.Cut(style.Render("x"), "x")
	}
	return p
}

// Paint writes the block with as few changes of style as it can: every byte of
// a changed line crosses the operator's link.
func (p *Painter) Paint(b Block) string {
	var out strings.Builder
	for y, line := range b {
		if y > 0 {
			out.WriteByte('\n')
		}
		ink := Plain
		for _, r := range line {
			invisible := (ink|r.ink)&Reverse == 0 && strings.Trim(r.text, " ") == ""
			if r.ink != ink && !invisible {
				out.WriteString(p.off[ink])
				out.WriteString(p.on[r.ink])
				ink = r.ink
			}
			if p.ascii {
				writeASCII(&out, r.text)
			} else {
				out.WriteString(r.text)
			}
		}
		out.WriteString(p.off[ink])
	}
	return out.String()
}
