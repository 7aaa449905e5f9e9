package live

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// letters is one reading of the dead letters, a row each, by handler and height.
type letters struct {
	rows []monitor.DeadRow

	mu   sync.Mutex
	last *view // kept, since a reader pages through one query
}

// view is a selection, folded and sorted.
type view struct {
	selection monitor.DeadSelection
	sort      monitor.DeadSort
	runs      []run
	letters   int64
	causes    []monitor.ClassCount
}

// run is one job, or consecutive heights that are alike.
type run struct {
	first           *monitor.DeadRow
	count           int64
	attempts        int
	firstAt, lastAt time.Time
}

func newLetters(rows []monitor.DeadRow) *letters {
	slices.SortFunc(rows, func(a, b monitor.DeadRow) int {
		return cmp.Or(cmp.Compare(a.JobID, b.JobID), cmp.Compare(a.Handler, b.Handler), cmp.Compare(a.Heights.From, b.Heights.From))
	})
	return &letters{rows: rows}
}

func (ls *letters) fold(selects selector) []run {
	runs := make([]run, 0, len(ls.rows))
	for i := range ls.rows {
		row := &ls.rows[i]
		if !selects(row) {
			continue
		}
		if len(runs) == 0 || !runs[len(runs)-1].continuedBy(row) {
			runs = append(runs, run{first: row, firstAt: row.FirstAt})
		}
		r := &runs[len(runs)-1]
		r.count, r.attempts = r.count+1, max(r.attempts, row.Attempts)
		if row.FirstAt.Before(r.firstAt) {
			r.firstAt = row.FirstAt
		}
		if row.LastAt.After(r.lastAt) {
			r.lastAt = row.LastAt
		}
	}
	return runs
}

func (r *run) continuedBy(next *monitor.DeadRow) bool {
	return next.JobID == 0 && next.Heights.From == r.first.Heights.From+r.count &&
		next.Handler == r.first.Handler && next.Class == r.first.Class && next.State == r.first.State
}

func (r *run) ref() monitor.DeadRef {
	ref := r.first.DeadRef
	ref.Heights.To += r.count - 1
	return ref
}

func (ls *letters) page(q monitor.DeadQuery) (monitor.DeadPage, error) {
	v, err := ls.view(q)
	if err != nil {
		return monitor.DeadPage{}, err
	}
	page := monitor.DeadPage{Total: len(v.runs), Letters: v.letters, Causes: v.causes}
	rest := v.runs[min(q.Offset, len(v.runs)):]
	for _, r := range rest[:min(q.Limit, len(rest))] {
		row := *r.first
		row.DeadRef, row.Count, row.Attempts, row.FirstAt, row.LastAt = r.ref(), r.count, r.attempts, r.firstAt, r.lastAt
		page.Rows = append(page.Rows, row)
	}
	return page, nil
}

func (ls *letters) view(q monitor.DeadQuery) (*view, error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if v := ls.last; v != nil && v.sort == q.Sort && v.selection.Filter == q.Filter && slices.Equal(v.selection.Rows, q.Rows) {
		return v, nil
	}
	selects, err := newSelector(q.DeadSelection)
	if err != nil {
		return nil, err
	}
	v := &view{selection: q.DeadSelection, sort: q.Sort, runs: ls.fold(selects)}
	byClass := map[string]int64{}
	for _, r := range v.runs {
		v.letters += r.count
		byClass[r.first.Class] += r.count
	}
	v.causes = mostFirst(byClass)
	if err := v.order(); err != nil {
		return nil, err
	}
	ls.last = v
	return v, nil
}

func (v *view) order() error {
	var before func(a, b run) int
	switch v.sort {
	case monitor.ByCause:
		rank := map[string]int{}
		for i, cause := range v.causes {
			rank[cause.Class] = i
		}
		before = func(a, b run) int { return rank[a.first.Class] - rank[b.first.Class] }
	case monitor.ByHeight:
		before = func(run, run) int { return 0 }
	case monitor.ByRecent:
		before = func(a, b run) int { return b.lastAt.Compare(a.lastAt) }
	case monitor.ByAttempts:
		before = func(a, b run) int { return b.attempts - a.attempts }
	default:
		return fmt.Errorf("%w: no order is called %q; want height, recent or attempts", monitor.ErrInvalid, v.sort)
	}
	slices.SortFunc(v.runs, func(a, b run) int {
		x, y := a.first, b.first
		return cmp.Or(before(a, b), cmp.Compare(x.JobID, y.JobID), cmp.Compare(x.Heights.From, y.Heights.From), cmp.Compare(x.Handler, y.Handler))
	})
	return nil
}
