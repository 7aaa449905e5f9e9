// Package format writes numbers and times for people. What is not known comes
// out as a dash, never as zero. Times are in UTC.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Unknown stands for a value that was not measured.
const Unknown = "–"

// Int groups thousands: 4,912,340.
func Int[T int | int64](n T) string { return group(strconv.FormatInt(int64(n), 10)) }

func group(digits string) string {
	first := strings.LastIndexByte(digits, '-') + 1
	for i := len(digits) - 3; i > first; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count puts a noun after a number: "1 height", "2 heights".
func Count[T int | int64](n T, noun string) string { return monitor.Counted(int64(n), noun) }

// Height is Int, except that zero is unknown.
func Height(h int64) string {
	if h == 0 {
		return Unknown
	}
	return Int(h)
}

// Range gives one height, or the first and the last.
func Range(r span.Range) string {
	if r.From == r.To {
		return Int(r.From)
	}
	return Int(r.From) + "–" + Int(r.To)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Short keeps three digits: 0.25, 12.5, 640, 1.41k, 65M.
func Short(v float64) string {
	if !finite(v) {
		return Unknown
	}
	for _, unit := range [...]string{"", "k", "M", "G", "T", "P", "E"} {
		if math.Abs(v) < 999.5 {
			return strconv.FormatFloat(threeDigits(v), 'f', -1, 64) + unit
		}
		v /= 1000
	}
	return strconv.FormatFloat(v*1e21, 'e', 0, 64)
}

func threeDigits(v float64) float64 {
	scale := 1.0
	for ; scale < 100 && math.Abs(v)*scale < 99.95; scale *= 10 {
	}
	return math.Round(v*scale)/scale + 0 // adding zero turns -0 into 0
}

// Rate has one decimal while small, and is grouped when large.
func Rate(v float64) string {
	switch {
	case !finite(v):
		return Unknown
	case v == 0:
		return "0"
	case v < 99.95:
		return strconv.FormatFloat(v, 'f', 1, 64)
	case v < 1e7:
		return Int(int64(math.Round(v)))
	}
	return Short(v)
}

// Millis gives a latency; zero is unknown.
func Millis(ms float64) string {
	switch {
	case !finite(ms) || ms <= 0:
		return Unknown
	case ms < 9.95:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return Short(ms/1000) + " s"
}

// Share gives a part of one as a whole percentage.
func Share(part float64) string {
	switch {
	case !finite(part):
		return Unknown
	case part > 0 && part <= 0.005: // which is not none
		return "<1 %"
	}
	return fmt.Sprintf("%.0f %%", 100*part)
}

// Percent gives a coverage figure.
func Percent(p float64) string {
	if p == 100 {
		return "100 %"
	}
	return fmt.Sprintf("%.2f %%", p)
}

// Bytes gives a size in binary units; zero is unknown.
func Bytes(n int64) string {
	if n <= 0 {
		return Unknown
	}
	v := float64(n)
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for ; v >= 999.5; v /= 1024 {
		units = units[1:]
	}
	return Short(v) + " " + units[0]
}

// Duration keeps the units that matter: "42 s", "22 min", "3 h 05 min", "2 d 4 h".
func Duration(d time.Duration) string {
	s := int64(max(d, 0) / time.Second)
	switch {
	case s < 120:
		return fmt.Sprintf("%d s", s)
	case s < 3600:
		return fmt.Sprintf("%d min", s/60)
	case s < 48*3600:
		return fmt.Sprintf("%d h %02d min", s/3600, s/60%60)
	}
	return fmt.Sprintf("%d d %d h", s/86400, s/3600%24)
}

// Rough is Duration with only the larger unit.
func Rough(d time.Duration) string { return strings.Join(strings.Fields(Duration(d))[:2], " ") }

// Since places t relative to now, in one unit: "5 s ago", "in 3 min".
func Since(t, now time.Time) string {
	if t.IsZero() {
		return Unknown
	}
	d := now.Sub(t)
	words := Rough(d.Abs())
	if d <= -time.Second {
		return "in " + words
	}
	return words + " ago"
}

// Date gives the day.
func Date(t time.Time) string { return stamp(t, time.DateOnly) }

// Minute gives the day and the time to the minute.
func Minute(t time.Time) string { return stamp(t, "2006-01-02 15:04") }

// Clock gives the time of day.
func Clock(t time.Time) string { return stamp(t, time.TimeOnly) }

func stamp(t time.Time, layout string) string {
	if t.IsZero() {
		return Unknown
	}
	return t.UTC().Format(layout)
}
