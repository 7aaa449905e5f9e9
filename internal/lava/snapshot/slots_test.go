package snapshot

import (
	"fmt"
	"testing"
	"time"
)

func TestSlots(t *testing.T) {
	at := func(s string) time.Time {
		parsed, _ := time.Parse(time.RFC3339, s)
		return parsed
	}
	for _, c := range []struct{ anchor, earliest, now, want string }{
		{"2024-01-17T15:00:00Z", "2024-11-17T00:00:00Z", "2025-01-17T15:00:00Z", "[2024-11-17 2024-12-17 2025-01-17]"},
		{"2024-01-17T15:00:00Z", "2024-11-18T00:00:00Z", "2025-01-17T14:59:59Z", "[2024-12-17]"},
		{"2025-01-31T10:00:00Z", "", "2025-05-02T00:00:00Z", "[2025-03-03 2025-03-31 2025-05-01]"},
		{"2025-01-01T01:00:00+02:00", "", "2025-02-01T00:00:00Z", "[2025-01-31]"},
		{"2025-01-01T00:00:00Z", "", "2025-01-31T00:00:00Z", "[]"},
	} {
		var dates []string
		for _, slot := range Slots(at(c.anchor), at(c.earliest), at(c.now)) {
			dates = append(dates, slot.Date())
		}
		if got := fmt.Sprint(dates); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
