package draw

import (
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"
)

func anyLine(t *rapid.T) Line {
	var line Line
	for _, s := range rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("ab é漢🙂\x1b\n")))).Draw(t, "parts") {
		line = Cat(line, Good.S(s))
	}
	return line
}

func TestFittedLinesHaveExactlyTheirWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, other, w := anyLine(t), anyLine(t), rapid.IntRange(-2, 30).Draw(t, "w")
		for name, got := range map[string]Line{"Left": line.Left(w), "Right": line.Right(w), "Centre": line.Centre(w), "Spread": Spread(line, other, w)} {
			if got.Width() != max(w, 0) || ansi.StringWidth(got.String()) != max(w, 0) {
				t.Fatalf("%s(%d) gave %q", name, w, got)
			}
		}
	})
}

func TestWrapLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, w := anyLine(t), rapid.IntRange(2, 30).Draw(t, "w")
		var joined string
		for _, row := range line.Wrap(w) {
			joined += row.String()
			if row.Width() > w {
				t.Fatalf("%q is wider than %d", row, w)
			}
		}
		if strings.ReplaceAll(joined, " ", "") != strings.ReplaceAll(line.String(), " ", "") {
			t.Fatalf("%q became %q", line, joined)
		}
	})
}

func TestPaintUsesTheTerminalsOwnColoursSparingly(t *testing.T) {
	r := lipgloss.NewRenderer(io.Discard)
	r.SetColorProfile(termenv.TrueColor)
	got := NewPainter(r, false).Paint(Block{Cat(Good.S("a"), Space(2), Good.S("b"), Plain.S("c")), Cat(Reverse.S("d"), Space(1))})
	if want := "\x1b[32ma  b\x1b[0mc\n\x1b[7md\x1b[0m "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
