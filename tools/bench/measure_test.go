package main

import (
	"testing"
	"time"
)

func TestMedianAndPercentile(t *testing.T) {
	same := func(n int) int { return n }
	if odd, even := median([]int{9, 1, 4}, same), median([]int{10, 2, 4, 8}, same); odd != 4 || even != 6 {
		t.Errorf("medians %d and %d, want 4 and 6", odd, even)
	}
	var times []time.Duration
	for i := range time.Duration(300) {
		times = append(times, 300-i)
	}
	for p, want := range map[int]time.Duration{50: 150, 99: 297, 100: 300} {
		if got := percentile(times, p); got != want {
			t.Errorf("p%d of 1 to 300 is %d, want %d", p, got, want)
		}
	}
}
