package live

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/span"
)

const maxFilterBytes = 1000

// selector reports whether one letter belongs to a selection. It is for one goroutine.
type selector func(*monitor.DeadRow) bool

func newSelector(s monitor.DeadSelection) (selector, error) {
	switch {
	case len(s.Rows) > 0:
		return selectRows(s.Rows), nil
	case len(s.Filter) > maxFilterBytes:
		return nil, fmt.Errorf("%w: a filter may have %d bytes at most", monitor.ErrInvalid, maxFilterBytes)
	}
	return selectWords(strings.Fields(strings.ToLower(s.Filter))), nil
}

func selectRows(refs []monitor.DeadRef) selector {
	jobs, ranges := map[int64]bool{}, map[string][]span.Range{}
	for _, ref := range refs {
		if ref.JobID != 0 {
			jobs[ref.JobID] = true
		} else {
			ranges[ref.Handler] = append(ranges[ref.Handler], ref.Heights)
		}
	}
	heights := map[string]span.Set{}
	for handler, list := range ranges {
		heights[handler] = span.NewSet(list...)
	}
	return func(row *monitor.DeadRow) bool {
		if row.JobID != 0 {
			return jobs[row.JobID]
		}
		return heights[row.Handler].Contains(row.Heights.From)
	}
}

func selectWords(words []string) selector {
	var ranges []span.Range
	words = slices.DeleteFunc(words, func(word string) bool {
		r, err := span.Parse(word)
		if err == nil {
			ranges = append(ranges, r)
		}
		return err == nil
	})
	var searched []byte
	dismissedToo := slices.Contains(words, string(monitor.Dismissed))
	return func(row *monitor.DeadRow) bool {
		if row.State == monitor.Dismissed && !dismissedToo {
			return false
		}
		for _, r := range ranges {
			if row.JobID != 0 || !r.Contains(row.Heights.From) {
				return false
			}
		}
		if len(words) > 0 {
			searched = appendLower(searched[:0], row.Class, string(row.State), row.Handler, row.JobKind, row.Subject, row.Reason)
		}
		for _, word := range words {
			if !bytes.Contains(searched, []byte(word)) {
				return false
			}
		}
		return true
	}
}

// appendLower adds the fields in lower case, without allocating for each as strings.ToLower would.
func appendLower(to []byte, fields ...string) []byte {
	for _, field := range fields {
		for _, r := range field {
			to = utf8.AppendRune(to, unicode.ToLower(r))
		}
		to = append(to, ' ')
	}
	return to
}
