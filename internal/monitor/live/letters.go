package live

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/span"
)

// letters is one reading of the dead letters: a list for each source, with a row for each letter.
type letters struct {
	lists [][]monitor.DeadRow

	mu   sync.Mutex
	last *view // kept, since a reader pages through one query
}

// view is a selection, folded and sorted.
type view struct {
	query  monitor.DeadQuery
	runs   []run
	totals monitor.DeadPage
}

// run is one job, or consecutive heights that are alike.
type run struct {
	rows []monitor.DeadRow
	// Runs are sorted by rank and then place, which spares each comparison a visit to the rows.
	rank, place int64
}

// inOrder sorts one source's letters, so that those that fold lie together.
func inOrder(rows []monitor.DeadRow) []monitor.DeadRow {
	slices.SortFunc(rows, func(a, b monitor.DeadRow) int {
		if a.Handler != b.Handler {
			return cmp.Compare(a.Handler, b.Handler)
		}
		return cmp.Or(cmp.Compare(a.Heights.From, b.Heights.From), cmp.Compare(a.JobID, b.JobID))
	})
	return rows
}

// fold appends the runs of those rows that are selected.
func fold(runs []run, rows []monitor.DeadRow, selects selector) []run {
	runs = slices.Grow(runs, len(rows))
	for from := 0; from < len(rows); from++ {
		if !selects(&rows[from]) {
			continue
		}
		last := from
		for last+1 < len(rows) && continues(&rows[last], &rows[last+1]) && selects(&rows[last+1]) {
			last++
		}
		runs, from = append(runs, run{rows: rows[from : last+1]}), last
	}
	return runs
}

func continues(row, next *monitor.DeadRow) bool {
	return next.JobID == 0 && next.Heights.From == row.Heights.From+1 &&
		next.Handler == row.Handler && next.Class == row.Class && next.State == row.State
}

// row sums the run up.
func (r run) row() monitor.DeadRow {
	sum := r.rows[0]
	sum.Heights.To, sum.Count = r.rows[len(r.rows)-1].Heights.To, int64(len(r.rows))
	for i := 1; i < len(r.rows); i++ {
		row := &r.rows[i]
		sum.Attempts = max(sum.Attempts, row.Attempts)
		if row.FirstAt.Before(sum.FirstAt) {
			sum.FirstAt = row.FirstAt
		}
		if row.LastAt.After(sum.LastAt) {
			sum.LastAt = row.LastAt
		}
	}
	return sum
}

func (ls *letters) page(q monitor.DeadQuery) (monitor.DeadPage, error) {
	v, err := ls.view(q)
	if err != nil {
		return monitor.DeadPage{}, err
	}
	rest := v.runs[min(q.Offset, len(v.runs)):]
	page := v.totals
	page.Rows = make([]monitor.DeadRow, min(q.Limit, len(rest)))
	for i := range page.Rows {
		page.Rows[i] = rest[i].row()
	}
	return page, nil
}

func (ls *letters) view(q monitor.DeadQuery) (*view, error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if v := ls.last; v != nil && sameView(v.query, q) {
		return v, nil
	}
	selects, err := newSelector(q.DeadSelection)
	if err != nil {
		return nil, err
	}
	v, selects := &view{query: q}, selects.failedAfter(q.FailedAfter)
	for _, rows := range ls.lists {
		v.runs = fold(v.runs, rows, selects)
	}
	v.count()
	if q.Limit == 0 { // totals need no order, and must not displace the view that is being paged
		return v, nil
	}
	if err := v.order(); err != nil {
		return nil, err
	}
	ls.last = v
	return v, nil
}

func sameView(a, b monitor.DeadQuery) bool {
	return a.Sort == b.Sort && a.Filter == b.Filter && a.FailedAfter.Equal(b.FailedAfter) && slices.Equal(a.Rows, b.Rows)
}

func (v *view) count() {
	byClass := map[string]int64{}
	for _, r := range v.runs {
		v.totals.Letters += int64(len(r.rows))
		byClass[r.rows[0].Class] += int64(len(r.rows))
		if r.rows[0].JobID != 0 {
			v.totals.Jobs++
		}
	}
	v.totals.Total, v.totals.Causes = len(v.runs), mostFirst(byClass)
	orEmpty(&v.totals.Causes)
}

func (v *view) order() error {
	var rank func(run) int64
	switch v.query.Sort {
	case monitor.ByCause:
		ranks := map[string]int64{}
		for i, cause := range v.totals.Causes {
			ranks[cause.Class] = int64(i)
		}
		rank = func(r run) int64 { return ranks[r.rows[0].Class] }
	case monitor.ByHeight:
		rank = func(run) int64 { return 0 }
	case monitor.ByRecent:
		rank = func(r run) int64 { return -r.row().LastAt.UnixMicro() }
	case monitor.ByAttempts:
		rank = func(r run) int64 { return -int64(r.row().Attempts) }
	default:
		return fmt.Errorf("%w: no order is called %q; want height, recent or attempts", monitor.ErrInvalid, v.query.Sort)
	}
	for i := range v.runs {
		r := &v.runs[i]
		if r.rank, r.place = rank(*r), r.rows[0].Heights.From; r.rows[0].JobID != 0 {
			r.place = span.MaxHeight + r.rows[0].JobID
		}
	}
	slices.SortFunc(v.runs, func(a, b run) int {
		switch {
		case a.rank != b.rank:
			return cmp.Compare(a.rank, b.rank)
		case a.place != b.place:
			return cmp.Compare(a.place, b.place)
		}
		return cmp.Compare(a.rows[0].Handler, b.rows[0].Handler)
	})
	return nil
}
