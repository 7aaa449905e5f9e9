package sync

import (
	"fmt"
	"strings"
	"time"
)

// Always is the time that stands for all of a chain's history.
var Always = time.Unix(0, 0).UTC()

// dateLayouts leave out those that could be read two ways, such as 01/02/2024.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", time.RFC3339, time.DateTime, "2006-01-02 15:04", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006",
}

// ParseSince reads how far back history is wanted: a date in UTC, an RFC 3339 time or "all".
// Empty text gives the zero time, which means the default.
func ParseSince(s string) (time.Time, error) {
	switch s = strings.TrimSpace(s); strings.ToLower(s) {
	case "":
		return time.Time{}, nil
	case "all":
		return Always, nil
	}
	var since time.Time
	var err error
	for _, layout := range dateLayouts {
		if since, err = time.Parse(layout, s); err == nil {
			break
		}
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
