package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	oneDay = 24 * time.Hour
	maxAge = 100 * 365 * oneDay
)

// Age is a duration that may also be written in days, weeks or years. 0 is no limit.
type Age time.Duration

var (
	countedAge = regexp.MustCompile(`^(\d+) ?([a-z]+?)s?$`)
	ageUnits   = map[string]time.Duration{
		"hour": time.Hour, "d": oneDay, "day": oneDay, "w": 7 * oneDay, "week": 7 * oneDay, "y": 365 * oneDay, "year": 365 * oneDay,
	}
)

// UnmarshalText reads 90d, "90 days", 12w, 1y or a duration such as 36h.
func (a *Age) UnmarshalText(typed []byte) error {
	word := strings.ToLower(strings.TrimSpace(string(typed)))
	if word == "" || word == "forever" {
		*a = 0
		return nil
	}
	age, err := time.ParseDuration(word)
	if counted := countedAge.FindStringSubmatch(word); counted != nil {
		if counted[2] == "m" {
			return errors.New("m could be months or minutes: write months as days, such as 180d, and minutes as 30m0s")
		}
		unit := ageUnits[counted[2]]
		count, errCount := strconv.ParseInt(counted[1], 10, 64)
		if unit > 0 && errCount == nil && count <= int64(maxAge/unit) {
			age, err = time.Duration(count)*unit, nil
		}
	}
	if err != nil || age < 0 || age > maxAge {
		return errors.New("an age of up to 100 years with its unit, such as 36h, 90d, 12w or 1y")
	}
	*a = Age(age)
	return nil
}

// MarshalText writes what UnmarshalText reads.
func (a Age) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

func (a Age) String() string {
	switch age := time.Duration(a); {
	case age == 0:
		return "0"
	case age%oneDay == 0:
		return fmt.Sprintf("%dd", age/oneDay)
	default:
		return age.String()
	}
}
