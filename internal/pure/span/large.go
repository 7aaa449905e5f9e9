package span

import (
	"iter"
	"slices"
	"sort"
)

// chunkRanges is the usual size of a chunk of a Large. None has more than twice as many ranges.
const chunkRanges = 1024

// Large is a set that may have millions of ranges and still changes often. A change copies one
// chunk and the list of chunks, where a Set would copy every range. The Sets that its methods take
// should be small. No method changes its receiver, and the zero Large is empty.
type Large struct {
	chunks []Set // ascending, and none empty
	whole  Set   // all of them, until the first change
}

// NewLarge returns the heights of s, whose memory it shares.
func NewLarge(s Set) Large {
	size := chunkRanges
	if len(s) <= 2*chunkRanges {
		size = 2 * chunkRanges
	}
	return Large{chunks: slices.Collect(slices.Chunk(s, size)), whole: s}
}

// Set returns all the ranges.
func (l Large) Set() Set {
	if l.whole != nil {
		return l.whole
	}
	return slices.Concat(l.chunks...)
}

// Hull returns the range from the lowest height to the highest. It is empty if l is.
func (l Large) Hull() Range {
	if len(l.chunks) == 0 {
		return Range{From: 1}
	}
	return Range{l.chunks[0].Hull().From, l.chunks[len(l.chunks)-1].Hull().To}
}

// reaching returns the bounds of the chunks whose hulls overlap r.
func (l Large) reaching(r Range) (first, end int) {
	first = sort.Search(len(l.chunks), func(i int) bool { return l.chunks[i].Hull().To >= r.From })
	end = sort.Search(len(l.chunks), func(i int) bool { return l.chunks[i][0].From > r.To })
	return first, end
}

// edit applies change, for each range of other, to the chunks that the range can touch.
func (l Large) edit(other Set, change func(Set, Range) Set) Large {
	for _, r := range other {
		first, end := l.reaching(Range{r.From - 1, r.To + 1})
		if first == end && first > 0 {
			first-- // a range between chunks joins the one below
		}
		changed := NewLarge(change(slices.Concat(l.chunks[first:end]...), r))
		l = Large{chunks: slices.Concat(l.chunks[:first], changed.chunks, l.chunks[end:])}
	}
	return l
}

// Union returns the heights in either set.
func (l Large) Union(other Set) Large { return l.edit(other, Set.Add) }

// Subtract returns the heights of l that are not in other.
func (l Large) Subtract(other Set) Large { return l.edit(other, Set.Remove) }

// Up yields the ranges of the heights in both sets, from the lowest.
func (l Large) Up(within Set) iter.Seq[Range] {
	return l.walk(within, slices.All[Set], slices.All[[]Set])
}

// Down yields the same ranges as Up, from the highest.
func (l Large) Down(within Set) iter.Seq[Range] {
	return l.walk(within, slices.Backward[Set], slices.Backward[[]Set])
}

func (l Large) walk(within Set, ranges func(Set) iter.Seq2[int, Range], chunks func([]Set) iter.Seq2[int, Set]) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for _, bounds := range ranges(within) {
			first, end := l.reaching(bounds)
			for _, chunk := range chunks(l.chunks[first:end]) {
				for _, r := range ranges(chunk.overlapping(bounds)) {
					if !yield(r.Intersect(bounds)) {
						return
					}
				}
			}
		}
	}
}

// Intersect returns the heights in both sets.
func (l Large) Intersect(other Set) Set { return slices.Collect(l.Up(other)) }

// Overlaps reports whether any height is in both sets.
func (l Large) Overlaps(other Set) bool { return len(Take(l.Up(other), 1)) > 0 }

// HullWithin returns the hull of the heights in both sets.
func (l Large) HullWithin(other Set) Range {
	return Take(l.Up(other), 1).Union(Take(l.Down(other), 1)).Hull()
}

// Take returns the heights of the first n ranges, or of all if there are fewer. n must be positive.
func Take(ranges iter.Seq[Range], n int) Set {
	var taken []Range
	for r := range ranges {
		taken = append(taken, r)
		if len(taken) == n {
			break
		}
	}
	return NewSet(taken...)
}
