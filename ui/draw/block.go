package draw

import (
	"slices"

	"github.com/charmbracelet/lipgloss"
)

// Block is lines from top to bottom.
type Block []Line

// Stack puts blocks one below the other.
func Stack(blocks ...Block) Block { return slices.Concat(blocks...) }

// Beside puts blocks side by side. Each must have lines of one width, as Fit
// and Panel give.
func Beside(blocks ...Block) Block {
	h := 0
	for _, b := range blocks {
		h = max(h, len(b))
	}
	out := make(Block, h)
	for _, b := range blocks {
		for y := 0; y < h && len(b) > 0; y++ {
			if y < len(b) {
				out[y] = append(out[y], b[y]...)
			} else {
				out[y] = append(out[y], Space(b[0].Width())...)
			}
		}
	}
	return out
}

// Gap is a blank column for Beside.
func Gap(w int) Block { return Block{Space(w)} }

// Fit clips and pads the block to exactly w by h cells. Sizes below zero count as zero.
func (b Block) Fit(w, h int) Block {
	out := make(Block, max(h, 0))
	for y := range out {
		if y < len(b) {
			out[y] = b[y]
		}
		out[y] = out[y].Left(w)
	}
	return out
}

// Centre places the block in the middle of w by h cells, wrapping long lines.
func (b Block) Centre(w, h int) Block {
	var lines Block
	for _, l := range b {
		for _, row := range l.Wrap(w) {
			lines = append(lines, row.Centre(w))
		}
	}
	return Stack(make(Block, max((h-len(lines))/2, 0)), lines).Fit(w, h)
}

// Over draws the block on the middle of back, which must be at least as large.
func (b Block) Over(back Block) Block {
	out := slices.Clone(back)
	for y, l := range b {
		row := y + (len(back)-len(b))/2
		out[row] = out[row].Put((out[row].Width()-l.Width())/2, l)
	}
	return out
}

// Share gives the size of the i-th of n nearly equal parts of total.
func Share(total, n, i int) int { return total*(i+1)/n - total*i/n }

// Panel is a box with captions set into its border.
type Panel struct {
	Title, Note  Line // top left and right
	Foot, Status Line // bottom left and right
	Focused      bool
}

// Titled is a panel with a plain title.
func Titled(title string) Panel { return Panel{Title: Bold.S(title)} }

// Draw makes the panel w by h cells, and has fill draw what is inside it. Fill
// is called only with sizes above zero.
func (p Panel) Draw(w, h int, fill func(w, h int) Block) Block {
	if w < 5 || h < 3 {
		return Block{}.Fit(w, h)
	}
	ink := Rule
	border := lipgloss.RoundedBorder()
	if p.Focused {
		ink = Accent
	}
	left, right := ink.S(border.Left+" "), ink.S(" "+border.Right)
	out := Block{Cat(ink.S(border.TopLeft), edge(ink, p.Title, p.Note, w-2), ink.S(border.TopRight))}
	for _, l := range fill(w-4, h-2).Fit(w-4, h-2) {
		out = append(out, Cat(left, l, right))
	}
	return append(out, Cat(ink.S(border.BottomLeft), edge(ink, p.Foot, p.Status, w-2), ink.S(border.BottomRight)))
}

// Around is Draw for content that is already laid out.
func (p Panel) Around(w, h int, content Block) Block {
	return p.Draw(w, h, func(int, int) Block { return content })
}

func edge(ink Ink, left, right Line, w int) Line {
	left = caption(left, w)
	right = caption(right, w-left.Width()-1)
	return Cat(left, ink.Repeat('─', w-left.Width()-right.Width()), right)
}

func caption(l Line, room int) Line {
	if len(l) == 0 || room < min(l.Width(), 6)+2 {
		return nil
	}
	return Cat(Space(1), l.Clip(room-2), Space(1))
}
