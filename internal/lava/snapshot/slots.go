package snapshot

import "time"

// Slot is the instant that a snapshot describes.
type Slot struct{ At time.Time }

// Date is the slot's day in UTC, as YYYY-MM-DD. It names the slot in tables and reports.
func (s Slot) Date() string { return s.At.UTC().Format(time.DateOnly) }

// Slots lists the monthly anniversaries of anchor from earliest to now, oldest
// first. A day that a month lacks spills into the next month.
func Slots(anchor, earliest, now time.Time) []Slot {
	var slots []Slot
	for months := 1; ; months++ {
		at := anchor.UTC().AddDate(0, months, 0)
		if at.After(now) {
			return slots
		}
		if !at.Before(earliest) {
			slots = append(slots, Slot{At: at})
		}
	}
}
