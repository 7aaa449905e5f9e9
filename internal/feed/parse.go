package feed

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// ParsePosition reads a position as it is typed: a message's seq, 0 for the start, or "now".
func ParsePosition(typed string) (position int64, now bool, err error) {
	typed = strings.TrimSpace(typed)
	if strings.EqualFold(typed, "now") {
		return 0, true, nil
	}
	position, err = strconv.ParseInt(strings.NewReplacer(",", "", "_", "").Replace(typed), 10, 64)
	if err != nil || position < 0 {
		return 0, false, errors.New("want a message's seq, 0 for the start, or now")
	}
	return position, false, nil
}

// ParseTables reads lists of table names with commas between them.
func ParseTables(lists ...string) (names []string) {
	for name := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		name = strings.ToLower(strings.TrimSpace(name))
		if name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
