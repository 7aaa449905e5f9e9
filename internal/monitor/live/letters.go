package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// run is one job, or consecutive heights that are alike. It is small, since a view may keep many.
type run struct {
	// like is the whole of a job. Of heights it has what they share with other runs.
	like        *monitor.DeadRow
	heights     span.Range
	first, last int64 // of the failures, in Unix microseconds
	attempts    int
}

func (r run) row() monitor.DeadRow {
	row := *r.like
	if row.JobID == 0 {
		row.Heights = r.heights
		row.Count = r.heights.Len()
		row.Attempts = r.attempts
		row.FirstAt = time.UnixMicro(r.first)
		row.LastAt = time.UnixMicro(r.last)
	}
	return row
}

// place orders runs that tie: by height, and then the jobs.
func (r run) place() int64 {
	if r.like.JobID != 0 {
		return span.MaxHeight + r.like.JobID
	}
	return r.heights.From
}

// likeness is what heights must share to fold.
type likeness struct {
	handler, class string
	state          monitor.DeadState
}

// fold passes on the runs of a source's selected letters, as these stream by.
func fold(ctx context.Context, source DeadSource, selects selector, each func(run)) error {
	var open run
	shared := map[likeness]*monitor.DeadRow{}
	err := source.Letters(ctx, func(row *monitor.DeadRow) {
		if !selects(row) {
			return
		}
		next := run{heights: row.Heights, first: row.FirstAt.UnixMicro(), last: row.LastAt.UnixMicro(), attempts: row.Attempts}
		if row.JobID != 0 {
			job := *row
			job.Count = 1
			next.like = &job
			each(next)
			return
		}
		kind := likeness{row.Handler, row.Class, row.State}
		if shared[kind] == nil {
			shared[kind] = &monitor.DeadRow{DeadRef: monitor.DeadRef{Handler: row.Handler}, Class: row.Class, State: row.State, Advice: row.Advice}
		}
		next.like = shared[kind]
		if next.like == open.like && next.heights.From == open.heights.To+1 {
			next.heights.From = open.heights.From
			next.first = min(next.first, open.first)
			next.last = max(next.last, open.last)
			next.attempts = max(next.attempts, open.attempts)
		} else if open.like != nil {
			each(open)
		}
		open = next
	})
	if err != nil {
		return fmt.Errorf("read the dead letters: %w", err)
	}
	if open.like != nil {
		each(open)
	}
	return nil
}

// orders compare runs. That of causes is an order within each cause.
var orders = map[monitor.DeadSort]func(a, b run) int{
	monitor.ByCause:    byPlace,
	monitor.ByHeight:   byPlace,
	monitor.ByRecent:   func(a, b run) int { return cmp.Or(cmp.Compare(b.last, a.last), byPlace(a, b)) },
	monitor.ByAttempts: func(a, b run) int { return cmp.Or(cmp.Compare(b.attempts, a.attempts), byPlace(a, b)) },
}

func byPlace(a, b run) int {
	if a.place() != b.place() {
		return cmp.Compare(a.place(), b.place())
	}
	return cmp.Compare(a.like.Handler, b.like.Handler)
}

// leaders keeps the first depth of the runs that it is shown, in an order.
type leaders struct {
	order func(a, b run) int
	depth int
	runs  []run
	full  bool // the first depth of runs are sorted, so the last of them is the one to beat
}

func (l *leaders) add(r run) {
	if l.full && l.order(r, l.runs[l.depth-1]) > 0 {
		return
	}
	l.runs = append(l.runs, r)
	if len(l.runs) == 2*l.depth {
		l.runs = l.sorted()
		l.full = true
	}
}

func (l *leaders) sorted() []run {
	slices.SortFunc(l.runs, l.order)
	return l.runs[:min(len(l.runs), l.depth)]
}

// view is the totals of a selection, and its first runs in order.
type view struct {
	totals monitor.DeadPage
	runs   []run
}

// readView reads every letter once, and keeps at most depth runs, however many there are.
func readView(ctx context.Context, sources []DeadSource, selects selector, sort monitor.DeadSort, depth int) (*view, error) {
	v := &view{}
	letters := map[string]int64{}
	// The order of the causes is known only at the end, so until then each has leaders of its own.
	groups := map[string]*leaders{}
	for _, source := range sources {
		err := fold(ctx, source, selects, func(r run) {
			count := r.heights.Len()
			if r.like.JobID != 0 {
				count = 1
				v.totals.Jobs++
			}
			v.totals.Total++
			v.totals.Letters += count
			letters[r.like.Class] += count
			group := ""
			if sort == monitor.ByCause {
				group = r.like.Class
			}
			if groups[group] == nil {
				groups[group] = &leaders{order: orders[sort], depth: depth}
			}
			groups[group].add(r)
		})
		if err != nil {
			return nil, err
		}
	}
	v.totals.Causes = mostFirst(letters)
	orEmpty(&v.totals.Causes)
	if sort == monitor.ByCause {
		for _, cause := range v.totals.Causes {
			runs := groups[cause.Class].sorted()
			v.runs = append(v.runs, runs[:min(len(runs), depth-len(v.runs))]...)
		}
	} else if all := groups[""]; all != nil {
		v.runs = all.sorted()
	}
	return v, nil
}

func (v *view) page(offset, limit int) monitor.DeadPage {
	rest := v.runs[min(offset, len(v.runs)):]
	page := v.totals
	page.Rows = make([]monitor.DeadRow, min(limit, len(rest)))
	for i := range page.Rows {
		page.Rows[i] = rest[i].row()
	}
	return page
}
