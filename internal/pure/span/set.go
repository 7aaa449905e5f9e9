package span

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// Set is a set of heights: ascending ranges that neither touch nor overlap.
// No method changes its receiver, so a Set can be shared between goroutines.
type Set []Range

// NewSet returns the union of ranges, which may come in any order.
func NewSet(ranges ...Range) Set {
	sorted := slices.Clone(ranges)
	slices.SortFunc(sorted, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	out := Set(sorted[:0])
	for _, r := range sorted {
		out = out.push(r)
	}
	if len(out) == 0 {
		return nil
	}
	return slices.Clip(out)
}

// push appends r, which starts no earlier than the last range, to a set under construction.
func (s Set) push(r Range) Set {
	if r.Empty() {
		return s
	}
	if n := len(s); n > 0 && r.From <= s[n-1].To+1 {
		s[n-1].To = max(s[n-1].To, r.To)
		return s
	}
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s)+1) // append's smaller steps leave five times a large set as garbage
	}
	return append(s, r)
}

// isTidy reports whether s can be a result as it is. An empty result is nil, and a literal of one range may be empty.
func (s Set) isTidy() bool { return len(s) > 0 && !s[0].Empty() }

// Len returns the number of heights in s.
func (s Set) Len() int64 {
	var n int64
	for _, r := range s {
		n += r.Len()
	}
	return n
}

// Hull returns the range from the lowest height of s to the highest. It is empty if s is.
func (s Set) Hull() Range {
	if len(s) == 0 {
		return Range{From: 1}
	}
	return Range{s[0].From, s[len(s)-1].To}
}

// search returns the index of the first range that ends at or after height.
func (s Set) search(height int64) int {
	return sort.Search(len(s), func(i int) bool { return s[i].To >= height })
}

// Contains reports whether height is in s.
func (s Set) Contains(height int64) bool { return s.Covers(At(height)) }

// Covers reports whether every height of r is in s.
func (s Set) Covers(r Range) bool {
	i := s.search(r.From)
	return r.Empty() || i < len(s) && s[i].Covers(r)
}

// Overlaps reports whether any height of r is in s.
func (s Set) Overlaps(r Range) bool {
	i := s.search(r.From)
	return !r.Empty() && i < len(s) && s[i].From <= r.To
}

// Within returns the part of s inside r, in time proportional to that part.
func (s Set) Within(r Range) Set {
	if s.isTidy() && r.Covers(s.Hull()) {
		return slices.Clip(s)
	}
	return Set(nil).pushWithin(s, r)
}

// pushWithin pushes the part of other that is inside r.
func (s Set) pushWithin(other Set, r Range) Set {
	for _, part := range other.overlapping(r) {
		s = s.push(part.Intersect(r))
	}
	return s
}

// overlapping returns the ranges of s that overlap r.
func (s Set) overlapping(r Range) Set {
	rest := s[s.search(r.From):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].From > r.To })]
}

// Count returns the number of heights of s inside r.
func (s Set) Count(r Range) (n int64) {
	for _, part := range s.overlapping(r) {
		n += part.Intersect(r).Len()
	}
	return n
}

// Add returns s with the heights of r.
func (s Set) Add(r Range) Set { return s.Union(NewSet(r)) }

// Remove returns s without the heights of r.
func (s Set) Remove(r Range) Set { return s.Subtract(NewSet(r)) }

// Union returns the heights in either set.
func (s Set) Union(other Set) Set {
	if len(s) == 0 {
		s, other = other, s
	}
	if len(other) == 0 && s.isTidy() {
		return slices.Clip(s)
	}
	out := slices.Grow(Set(nil), len(s)+len(other))
	for len(s) > 0 || len(other) > 0 {
		if len(s) == 0 || len(other) > 0 && other[0].From < s[0].From {
			s, other = other, s
		}
		out = out.push(s[0])
		s = s[1:]
	}
	return out
}

// Subtract returns the heights of s that are not in other.
func (s Set) Subtract(other Set) Set {
	if len(other) == 0 && s.isTidy() {
		return slices.Clip(s)
	}
	var out Set
	for _, r := range s {
		other = other[other.search(r.From):]
		for _, cut := range other {
			if cut.From > r.To {
				break
			}
			out = out.push(Range{r.From, cut.From - 1})
			r.From = cut.To + 1
		}
		out = out.push(r)
	}
	return out
}

// Intersect returns the heights in both sets.
func (s Set) Intersect(other Set) Set {
	if len(other) < len(s) {
		s, other = other, s
	}
	var out Set
	for _, r := range s {
		out = out.pushWithin(other, r)
	}
	return out
}

// Bounds returns the first and the last height of each range, as two arrays for SQL's unnest.
func (s Set) Bounds() (froms, tos []int64) {
	froms = make([]int64, len(s))
	tos = make([]int64, len(s))
	for i, r := range s {
		froms[i] = r.From
		tos[i] = r.To
	}
	return froms, tos
}

// String lists the first twenty ranges and counts the rest.
func (s Set) String() string {
	const shown = 20
	if len(s) == 0 {
		return "none"
	}
	parts := make([]string, min(len(s), shown))
	for i := range parts {
		parts[i] = s[i].String()
	}
	list := strings.Join(parts, ", ")
	if len(s) > shown {
		list += fmt.Sprintf(" and %d more ranges", len(s)-shown)
	}
	return list
}
