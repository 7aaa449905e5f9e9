package syncer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Always is the time that stands for all of a chain's history.
var Always = time.Unix(0, 0).UTC()

// dateLayouts are matched after dots, slashes and commas are evened out. Some texts fit
// several, such as 01/02/2024, and are refused if that makes a difference.
var dateLayouts = []string{
	"2006-1-2", "2-1-2006", "1-2-2006", "2-1-06", "1-2-06", "06-1-2", "20060102",
	"2-Jan-2006", "2-Jan-06", "2-January-2006", "2-January-06", "Jan-2-2006", "January-2-2006", "2006-Jan-2",
	"2Jan2006", "2Jan06", "Jan-2-06",
}

// dateWords matches, in upper case, what says nothing more about a date: a weekday, the ending of
// 1st and 2nd, the T of Sept, and UTC.
var dateWords = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)\b|(SEP)T\b|(?:UTC|GMT)$`)

// clockLayouts are what may follow a date.
var clockLayouts = []string{"", "-15:04", "-15:04:05", "T15:04", "T15:04:05", "-3:04-PM", "-3:04:05-PM"}

// ParseSince reads how far back history is wanted: a date in UTC, an RFC 3339 time or "all".
// Empty text gives the zero time, which means the default.
func ParseSince(s string) (time.Time, error) {
	s = strings.TrimSpace(s)
	switch strings.ToLower(s) {
	case "":
		return time.Time{}, nil
	case "all":
		return Always, nil
	}
	switch dates := readings(s); {
	case len(dates) == 0:
		return time.Time{}, fmt.Errorf("since is %.40q: want a date as YYYY-MM-DD, or all", s)
	case len(dates) > 1:
		return time.Time{}, fmt.Errorf("since is %.40q, which could be %s or %s: write it as YYYY-MM-DD",
			s, dates[0].Format(time.DateOnly), dates[1].Format(time.DateOnly))
	case dates[0].After(time.Now()):
		return time.Time{}, fmt.Errorf("since is %s, which is in the future: want a past date, or all", s)
	case dates[0].Before(Always):
		return Always, nil
	default:
		return dates[0].UTC().Truncate(time.Second), nil
	}
}

// readings returns the different times that a text could mean.
func readings(s string) (dates []time.Time) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02 15:04:05Z07:00"} {
		if date, err := time.Parse(layout, s); err == nil {
			return []time.Time{date}
		}
	}
	s = dateWords.ReplaceAllString(strings.ToUpper(s), "$1$2")
	even := strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("-./,", r) || unicode.IsSpace(r) }), "-")
	for _, clock := range clockLayouts {
		for _, layout := range dateLayouts {
			date, err := time.Parse(layout+clock, even)
			if err == nil && !slices.ContainsFunc(dates, date.Equal) {
				dates = append(dates, date)
			}
		}
		if len(dates) > 0 {
			break
		}
	}
	return dates
}
