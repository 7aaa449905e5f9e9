// Package picture turns a captured terminal screen into an image.
package picture

import (
	"fmt"
	"html"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// Theme is a terminal's colours.
type Theme struct {
	Background, Foreground string
	// Palette has black to white, and then bright black.
	Palette [9]string
}

// Two common kinds of terminal.
var (
	Dark  = Theme{"#14161c", "#d5d9e3", [9]string{"#14161c", "#f2707d", "#7fcf8f", "#e8bf6a", "#6fa4f5", "#bd93f0", "#5ccfdc", "#d5d9e3", "#4c5468"}}
	Light = Theme{"#fbfbf8", "#24292f", [9]string{"#24292f", "#cf222e", "#1a7f37", "#9a6700", "#0969da", "#8250df", "#1b7c83", "#6e7781", "#9aa2ab"}}
)

// The size of a cell and of the margin, in pixels.
const cellWidth, cellHeight, margin = 9, 18, 12

// Picture is an SVG image and its size in pixels.
type Picture struct {
	SVG           string
	Width, Height int
}

// Draw draws lines of text with colour escapes, as tmux captures them.
func Draw(screen string, columns, rows int, theme Theme) Picture {
	terminal := vt.NewEmulator(columns, rows)
	defer terminal.Close()
	_, _ = terminal.WriteString(strings.ReplaceAll(strings.TrimSuffix(screen, "\n"), "\n", "\r\n")) // it is a buffer

	p := Picture{Width: columns*cellWidth + 2*margin, Height: rows*cellHeight + 2*margin}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="DejaVu Sans Mono,monospace" font-size="15">`, p.Width, p.Height)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" fill="%s"/>`, theme.Background)
	for y := range rows {
		for x := range columns {
			if body := theme.cell(terminal.CellAt(x, y)); body != "" {
				fmt.Fprintf(&svg, `<g transform="translate(%d %d)">%s</g>`, margin+x*cellWidth, margin+y*cellHeight, body)
			}
		}
	}
	p.SVG = svg.String() + "</svg>"
	return p
}

func (t Theme) colour(c color.Color) string {
	if basic, ok := c.(ansi.BasicColor); ok && int(basic) < len(t.Palette) {
		return t.Palette[basic]
	}
	return t.Foreground
}

func (t Theme) cell(c *uv.Cell) string {
	ink, back, style := t.colour(c.Style.Fg), "", ""
	if c.Style.Attrs&uv.AttrReverse != 0 {
		ink, back = t.Background, fmt.Sprintf(`<rect width="%d" height="%d" fill="%s"/>`, cellWidth, cellHeight, ink)
	}
	if strings.TrimSpace(c.Content) == "" {
		return back
	}
	if c.Style.Attrs&uv.AttrFaint != 0 {
		style += ` opacity=".6"`
	}
	if c.Style.Attrs&uv.AttrBold != 0 {
		style += ` font-weight="bold"`
	}
	return fmt.Sprintf(`%s<g fill="%s" color="%[2]s"%s>%s</g>`, back, ink, style, glyph(c.Content))
}

var (
	strokes = map[rune]string{
		'─': "M0 9.5H9", '│': "M4.5 0V18", '┤': "M4.5 0V18M0 9.5H4.5", '├': "M4.5 0V18M9 9.5H4.5", '╌': "M1 9.5H4M5 9.5H8",
		'╭': "M9 9.5Q4.5 9.5 4.5 14V18", '╮': "M0 9.5Q4.5 9.5 4.5 14V18", '╰': "M9 9.5Q4.5 9.5 4.5 5V0", '╯': "M0 9.5Q4.5 9.5 4.5 5V0",
		'━': "M0 8.5H9M0 9.5H9M0 10.5H9",
	}
	shades = map[rune]float64{'░': 0.25, '▒': 0.5, '▓': 0.7}
	// brailleDots gives the column and row of each bit of a braille pattern.
	brailleDots = [8][2]float64{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}}
)

// glyph draws lines, blocks and braille as shapes that fill the cell, as
// terminals do, and all else with the font.
func glyph(content string) string {
	switch r := []rune(content)[0]; {
	case strokes[r] != "":
		return fmt.Sprintf(`<path d="%s" fill="none" stroke="currentColor"/>`, strokes[r])
	case shades[r] > 0:
		return fmt.Sprintf(`<rect width="%d" height="%d" fill-opacity="%g"/>`, cellWidth, cellHeight, shades[r])
	case r >= '▁' && r <= '█':
		height := cellHeight * int(r-'▁'+1) / 8
		return fmt.Sprintf(`<rect y="%d" width="%d" height="%d"/>`, cellHeight-height, cellWidth, height)
	case r>>8 == 0x28:
		var dots strings.Builder
		for bit, at := range brailleDots {
			if r&(1<<bit) != 0 {
				fmt.Fprintf(&dots, `<circle cx="%g" cy="%g" r="1.4"/>`, 2.25+4.5*at[0], 2.25+4.5*at[1])
			}
		}
		return dots.String()
	}
	return `<text y="14">` + html.EscapeString(content) + `</text>`
}

// SavePNG has Chromium render the picture to path.
func (p Picture) SavePNG(path string) error {
	dir, err := os.MkdirTemp("", "picture")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	page := filepath.Join(dir, "page.html")
	if err := os.WriteFile(page, []byte(`<meta charset="utf-8"><body style="margin:0;line-height:0">`+p.SVG), 0o600); err != nil {
		return err
	}
	// The page is ours and needs no network, so every name is made to fail.
	out, err := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars", "--disable-lcd-text",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+dir,
		fmt.Sprintf("--window-size=%d,%d", p.Width, p.Height), "--screenshot="+path, "file://"+page).CombinedOutput()
	if err != nil {
		return fmt.Errorf("chromium: %w\n%s", err, out)
	}
	return nil
}
