package sync

import (
	"fmt"
	"strings"
	"time"
)

// Always is the time that stands for all of a chain's history.
var Always = time.Unix(0, 0).UTC()

// ParseSince reads how far back history is wanted: a date in UTC, an RFC 3339 time or "all".
// Empty text gives the zero time, which means the default.
func ParseSince(s string) (time.Time, error) {
	switch s = strings.TrimSpace(s); strings.ToLower(s) {
	case "":
		return time.Time{}, nil
	case "all":
		return Always, nil
	}
	since, err := time.Parse(time.DateOnly, s)
	if err != nil {
		since, err = time.Parse(time.RFC3339, s)
	}
	switch {
	case err != nil:
		return time.Time{}, fmt.Errorf("since is %.40q: want a date as YYYY-MM-DD, or all", s)
	case since.After(time.Now()):
		return time.Time{}, fmt.Errorf("since is %s, which is in the future: want a past date, or all", s)
	case since.Before(Always):
		return Always, nil
	}
	return since.UTC().Truncate(time.Second), nil
}

func nullable(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
