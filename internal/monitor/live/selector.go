package live

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const maxFilterBytes = 1000

// selector reports whether one letter belongs to a selection.
type selector func(*monitor.DeadRow) bool

func newSelector(s monitor.DeadSelection) (selector, error) {
	switch {
	case len(s.Rows) > 0:
		return selectRows(s.Rows), nil
	case len(s.Filter) > maxFilterBytes || len(s.Jobs)+len(s.Classes) > monitor.MaxPage:
		return nil, fmt.Errorf("%w: a selection may have a filter of %d bytes and %d jobs or classes at most", monitor.ErrInvalid, maxFilterBytes, monitor.MaxPage)
	}
	words := strings.Fields(strings.ToLower(s.Filter))
	dismissedToo := s.Dismissed || slices.Contains(words, string(monitor.Dismissed))
	heights := span.NewSet(s.Heights...)
	hasWords := selectWords(words)
	anywhere := len(s.Heights)+len(s.Jobs) == 0
	return func(row *monitor.DeadRow) bool {
		named := anywhere || row.JobID == 0 && heights.Contains(row.Heights.From) || row.JobID != 0 && slices.Contains(s.Jobs, row.JobID)
		return named && (dismissedToo || row.State != monitor.Dismissed) &&
			(len(s.Classes) == 0 || slices.Contains(s.Classes, row.Class)) &&
			(s.Handler == "" || strings.EqualFold(s.Handler, row.Handler)) && hasWords(row)
	}, nil
}

func selectRows(refs []monitor.DeadRef) selector {
	jobs := map[int64]bool{}
	ranges := map[string][]span.Range{}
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

func selectWords(filter []string) selector {
	var (
		ranges []span.Range
		words  []string
	)
	for _, word := range filter {
		if r, err := span.Parse(word); err == nil {
			ranges = append(ranges, r)
		} else {
			words = append(words, strings.Trim(word, `"`))
		}
	}
	return func(row *monitor.DeadRow) bool {
		for _, r := range ranges {
			if row.JobID != 0 || !r.Contains(row.Heights.From) {
				return false
			}
		}
		return !slices.ContainsFunc(words, func(word string) bool { return !mentions(row, word) })
	}
}

// mentions looks for a word in lower case.
func mentions(row *monitor.DeadRow, word string) bool {
	for _, field := range [...]string{row.Class, string(row.State), row.Handler, row.JobKind, row.Subject, row.Reason} {
		if strings.Contains(field, word) || strings.Contains(strings.ToLower(field), word) {
			return true
		}
	}
	return false
}

// failedAfter narrows the selection by a time, unless that is zero.
func (selects selector) failedAfter(t time.Time) selector {
	if t.IsZero() {
		return selects
	}
	return func(row *monitor.DeadRow) bool { return row.LastAt.After(t) && selects(row) }
}
