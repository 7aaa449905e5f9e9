package span

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const universe = 60

func drawRange(t *rapid.T) Range {
	from := rapid.Int64Range(1, universe-10).Draw(t, "from")
	return Range{from, from + rapid.Int64Range(-2, 9).Draw(t, "length")}
}

// setOf builds the expected set one height at a time.
func setOf(member func(int64) bool) Set {
	var s Set
	for h := int64(1); h <= universe; h++ {
		switch {
		case !member(h):
		case member(h - 1):
			s[len(s)-1].To = h
		default:
			s = append(s, At(h))
		}
	}
	return s
}

func TestSetAgreesWithHeightByHeightModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ranges := rapid.SliceOfN(rapid.Custom(drawRange), 0, 8)
		rawA, rawB, r := ranges.Draw(t, "a"), ranges.Draw(t, "b"), drawRange(t)
		in := func(raw []Range, h int64) bool {
			return slices.ContainsFunc(raw, func(r Range) bool { return r.Contains(h) })
		}
		a, b := NewSet(rawA...), NewSet(rawB...)
		check := func(name string, got Set, member func(int64) bool) {
			if want := setOf(member); !slices.Equal(got, want) {
				t.Fatalf("%s = %v, want %v", name, got, want)
			}
		}
		check("union", a.Union(b), func(h int64) bool { return in(rawA, h) || in(rawB, h) })
		check("subtract", a.Subtract(b), func(h int64) bool { return in(rawA, h) && !in(rawB, h) })
		check("intersect", a.Intersect(b), func(h int64) bool { return in(rawA, h) && in(rawB, h) })
		check("add", a.Add(r), func(h int64) bool { return in(rawA, h) || r.Contains(h) })
		check("remove", a.Remove(r), func(h int64) bool { return in(rawA, h) && !r.Contains(h) })
		check("within", a.Within(r), func(h int64) bool { return in(rawA, h) && r.Contains(h) })
		check("receiver afterwards", a, func(h int64) bool { return in(rawA, h) })
		if inside := a.Within(r).Len(); a.Covers(r) != (inside == r.Len()) || a.Overlaps(r) != (inside > 0) {
			t.Fatalf("%v has %d heights of %v, but Covers=%v Overlaps=%v", a, inside, r, a.Covers(r), a.Overlaps(r))
		}
	})
}

func TestParse(t *testing.T) {
	for input, want := range map[string]Range{
		"7": {7, 7}, "7-9": {7, 9}, " 7 .. 9 ": {7, 9}, "2,611,000–2,675,636": {2611000, 2675636},
	} {
		if got, err := Parse(input); err != nil || got != want {
			t.Errorf("Parse(%q) = %v, %v; want %v", input, got, err, want)
		}
	}
	for _, input := range []string{"", "0", "-3", "9-7", "1-", "1.5", "a", "99999999999999999999"} {
		if got, err := Parse(input); err == nil {
			t.Errorf("Parse(%q) = %v, want an error", input, got)
		}
	}
}
