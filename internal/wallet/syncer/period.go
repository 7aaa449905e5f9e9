package syncer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// ParseTime reads a date in UTC or an RFC 3339 time. Its errors call the value by a name.
func ParseTime(name, s string) (time.Time, error) {
	switch dates := readings(strings.TrimSpace(s)); len(dates) {
	case 0:
		return time.Time{}, fmt.Errorf("%s is %.40q: want a date as YYYY-MM-DD", name, s)
	case 1:
		return dates[0].UTC(), nil
	default:
		return time.Time{}, fmt.Errorf("%s is %.40q, which could be %s or %s: write it as YYYY-MM-DD",
			name, s, dates[0].Format(time.DateOnly), dates[1].Format(time.DateOnly))
	}
}

// ParsePeriod reads a calendar year, or a first and a last day, of which any may be empty. A last
// day is included, and an end that is given as a time is not.
func ParsePeriod(year, from, to string) (p store.Period, err error) {
	if year != "" {
		return parseYear(year, from+to != "")
	}
	if from != "" {
		p.From, err = ParseTime("from", from)
	}
	if err != nil || to == "" {
		return p, err
	}
	p.To, err = ParseTime("to", to)
	if err != nil {
		return p, err
	}
	if !strings.Contains(to, ":") {
		p.To = p.To.AddDate(0, 0, 1)
	}
	if !p.To.After(p.From) {
		return p, fmt.Errorf("the period ends (%s) before it begins (%s)", to, from)
	}
	return p, nil
}

func parseYear(year string, withDates bool) (store.Period, error) {
	n, err := strconv.Atoi(strings.TrimSpace(year))
	switch {
	case withDates:
		return store.Period{}, errors.New("give either a year, or from and to")
	case err != nil || n < 2000 || n > 9998:
		return store.Period{}, fmt.Errorf("year is %.20q: want one such as 2025", year)
	}
	first := time.Date(n, time.January, 1, 0, 0, 0, 0, time.UTC)
	return store.Period{From: first, To: first.AddDate(1, 0, 0)}, nil
}
