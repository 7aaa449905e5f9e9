package declared

import "github.com/basalt-indexer/basalt/internal/blocks/cosmos"

// A value that many records share, or that a fallback offers, is copied into each of their rows.
// So a contract could make gigabytes of rows from one small transaction. The values in a block's
// rows may therefore take freeBytes, and bytesPerByte for each byte of the block's events so far.
const freeBytes, bytesPerByte = 1 << 20, 20

// allowance is how many more bytes of values the rows of one block may take.
type allowance struct {
	height int64
	left   int
}

// earn adds the share of an event at a height.
func (a *allowance) earn(height int64, event *cosmos.Event) {
	if height != a.height {
		*a = allowance{height: height, left: freeBytes}
	}
	a.left += bytesPerByte * event.Size()
}

// spend takes some bytes, unless fewer are left.
func (a *allowance) spend(bytes int) (afforded bool) {
	if bytes > a.left {
		return false
	}
	a.left -= bytes
	return true
}
