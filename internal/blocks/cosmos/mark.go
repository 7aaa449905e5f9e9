package cosmos

import "time"

// Mark is what tells one block from any other of its height.
type Mark struct {
	Height int64
	Time   time.Time
	Links
	UncheckedResults Hash // see Block
}

// Mark returns the block's mark.
func (b *Block) Mark() Mark {
	return Mark{Height: b.Height, Time: b.Time, Links: b.Links, UncheckedResults: b.UncheckedResults}
}

// Marks returns the marks of those blocks whose hash is known.
func Marks(blocks []Block) []Mark {
	marks := make([]Mark, 0, len(blocks))
	for i := range blocks {
		if blocks[i].Hash.Known() {
			marks = append(marks, blocks[i].Mark())
		}
	}
	return marks
}
