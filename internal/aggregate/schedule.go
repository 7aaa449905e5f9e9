package aggregate

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/basalt-indexer/basalt/internal/jobs"
)

var (
	everySeconds = regexp.MustCompile(`(?i)^([1-9]|[1-5]\d)\s+seconds?$`)
	upToSunday   = regexp.MustCompile(`^([0-6])-7$`)
)

// parseSchedule takes what pg_cron takes, so that a file means the same on either runner.
func parseSchedule(s string) (jobs.Timetable, error) {
	if m := everySeconds.FindStringSubmatch(s); m != nil {
		seconds, _ := strconv.Atoi(m[1])
		return jobs.Every(time.Duration(seconds) * time.Second), nil
	}
	fields := strings.Fields(s)
	lastDay := len(fields) == 5 && fields[2] == "$" && fields[4] == "*"
	if lastDay {
		fields[2] = "28-31"
	}
	if len(fields) == 5 {
		fields[4] = sundayAsZero(fields[4])
	}
	when, err := cron.ParseStandard("CRON_TZ=UTC " + strings.Join(fields, " "))
	switch {
	case err != nil:
		return nil, fmt.Errorf(`schedule %.60q: %w; want five cron fields in quotes, such as "*/30 * * * *", or @hourly, or "30 seconds"`, s, err)
	case lastDay:
		return lastOfMonth{when}, nil
	}
	return when, nil
}

// sundayAsZero rewrites cron's day 7, which the parser lacks.
func sundayAsZero(days string) string {
	parts := strings.Split(days, ",")
	for i, part := range parts {
		if part == "7" {
			parts[i] = "0"
		} else {
			parts[i] = upToSunday.ReplaceAllString(part, "$1-6,0")
		}
	}
	return strings.Join(parts, ",")
}

// lastOfMonth narrows a timetable to the last day of each month.
type lastOfMonth struct{ jobs.Timetable }

func (l lastOfMonth) Next(after time.Time) time.Time {
	next := l.Timetable.Next(after)
	for !next.IsZero() && next.UTC().AddDate(0, 0, 1).Day() != 1 {
		next = l.Timetable.Next(next)
	}
	return next
}
