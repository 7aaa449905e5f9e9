package live

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// pile is a source that removes what it is told to retry.
type pile struct{ rows []monitor.DeadRow }

func (p *pile) Counts(context.Context) (monitor.DeadCounts, error) {
	return monitor.DeadCounts{Permanent: int64(len(p.rows))}, nil
}

func (p *pile) Letters(_ context.Context, each func(*monitor.DeadRow)) error {
	for _, row := range slices.SortedFunc(slices.Values(p.rows), func(a, b monitor.DeadRow) int { return int(a.Heights.From - b.Heights.From) }) {
		each(&row)
	}
	return nil
}
func (p *pile) Replies(context.Context, []monitor.DeadRow) error { return nil }
func (p *pile) Dismiss(context.Context, []monitor.DeadRef) (int64, error) {
	return 0, errors.ErrUnsupported
}

func (p *pile) Retry(_ context.Context, refs []monitor.DeadRef) (int64, error) {
	before, selects := len(p.rows), selectRows(refs)
	p.rows = slices.DeleteFunc(p.rows, func(row monitor.DeadRow) bool { return selects(&row) })
	return int64(before - len(p.rows)), nil
}

func letter(height int64, class string, state monitor.DeadState, reason string) monitor.DeadRow {
	return monitor.DeadRow{
		DeadRef: monitor.DeadRef{Handler: "payments", Heights: span.At(height)},
		Class:   class, State: state, Reason: reason, Count: 1, Attempts: int(height % 10), LastAt: time.Unix(100-height, 0),
	}
}

func mixedList(t testing.TB) *DeadList {
	l := NewDeadList(&pile{[]monitor.DeadRow{
		letter(12, "timeout", monitor.Permanent, "Slow"), letter(10, "timeout", monitor.Permanent, "slow"),
		letter(11, "timeout", monitor.Permanent, "hung: HTTP 502"), letter(13, "timeout", monitor.Retrying, "slow"),
		letter(5, "bad_reply", monitor.Permanent, "hollow"), letter(6, "bad_reply", monitor.Dismissed, "hollow"),
	}}, &pile{[]monitor.DeadRow{
		{DeadRef: monitor.DeadRef{JobID: 2}, Class: "timeout", State: monitor.Permanent, JobKind: "wallet_sync", Subject: "0xAB"},
		{DeadRef: monitor.DeadRef{JobID: 1}, Class: "timeout", State: monitor.Permanent, JobKind: "deliver"},
	}})
	t.Cleanup(l.Close)
	return l
}

func listed(t *testing.T, l *DeadList, q monitor.DeadQuery) string {
	t.Helper()
	page, err := l.Page(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, row := range page.Rows {
		if row.JobID != 0 {
			rows = append(rows, fmt.Sprint("job", row.JobID))
		} else {
			rows = append(rows, row.Heights.String())
		}
	}
	return fmt.Sprintf("%s (%d letters in %d)", strings.Join(rows, " "), page.Letters, page.Total)
}

func TestLettersAreFilteredFoldedSortedAndPaged(t *testing.T) {
	l := mixedList(t)
	for _, c := range []struct {
		filter string
		sort   monitor.DeadSort
		offset int
		want   string
	}{
		{"", monitor.ByCause, 0, "10-12 13 job1 job2 5 (7 letters in 5)"},
		{"", monitor.ByCause, 4, "5 (7 letters in 5)"},
		{"", monitor.ByCause, 99, " (7 letters in 5)"},
		{"", monitor.ByHeight, 0, "5 10-12 13 job1 job2 (7 letters in 5)"},
		{"", monitor.ByAttempts, 0, "5 13 10-12 job1 job2 (7 letters in 5)"},
		{"payments", monitor.ByRecent, 0, "5 10-12 13 (5 letters in 3)"},
		{"SLOW permanent", monitor.ByCause, 0, "10 12 (2 letters in 2)"},
		{"1-11", monitor.ByHeight, 0, "5 10-11 (3 letters in 2)"},
		{"11", monitor.ByCause, 0, "11 (1 letters in 1)"},
		{`"502"`, monitor.ByCause, 0, "11 (1 letters in 1)"},
		{"0xab", monitor.ByCause, 0, "job2 (1 letters in 1)"},
		{"dismissed", monitor.ByCause, 0, "6 (1 letters in 1)"},
	} {
		q := monitor.DeadQuery{DeadSelection: monitor.DeadSelection{Filter: c.filter}, Sort: c.sort, Offset: c.offset, Limit: 10}
		if got := listed(t, l, q); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestTotalsCountEachLetterThatFailedAfterATime(t *testing.T) {
	l := mixedList(t)
	listed(t, l, monitor.DeadQuery{Limit: 1})
	for after, want := range map[time.Time][2]int64{{}: {7, 2}, time.Unix(100-12, 0): {3, 0}} {
		page, err := l.Page(t.Context(), monitor.DeadQuery{FailedAfter: after})
		if got := [2]int64{page.Letters, page.Jobs}; err != nil || got != want {
			t.Errorf("after %v: letters and jobs are %v (%v), want %v", after, got, err, want)
		}
	}
}

// heap is a source of so many letters, of which no two fold. One in three is a timeout.
type heap struct {
	*pile
	letters int64
}

func (h heap) Letters(_ context.Context, each func(*monitor.DeadRow)) error {
	var row monitor.DeadRow
	for n := int64(1); n <= h.letters; n++ {
		row = letter(2*n, []string{"timeout", "bad_reply", "bad_reply"}[n%3], monitor.Permanent, "slow")
		each(&row)
	}
	return nil
}

func TestPagesOfManyLettersAreRightAtAnyDepthAndTheFirstTakeLittleMemory(t *testing.T) {
	l := NewDeadList(heap{letters: 300_000})
	defer l.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	first := listed(t, l, monitor.DeadQuery{Limit: 2})
	second := listed(t, l, monitor.DeadQuery{Offset: 2, Limit: 2})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 10<<20 {
		t.Errorf("two pages allocated %d bytes", allocated)
	}
	for got, want := range map[string]string{
		first: "2 4", second: "8 10",
		listed(t, l, monitor.DeadQuery{Offset: 199_999, Limit: 2}):                                "599998 6",
		listed(t, l, monitor.DeadQuery{Offset: firstDepth - 1, Limit: 2, Sort: monitor.ByHeight}): fmt.Sprint(2*firstDepth, 2*firstDepth+2),
		listed(t, l, monitor.DeadQuery{Limit: 2, Sort: monitor.ByAttempts}):                       "8 18",
	} {
		if got != want+" (300000 letters in 300000)" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// unlisted is a source that cannot be listed.
type unlisted struct{ *pile }

func (unlisted) Letters(context.Context, func(*monitor.DeadRow)) error {
	return errors.ErrUnsupported
}

func TestNamedRowsAreRetriedWithoutReadingTheList(t *testing.T) {
	row := letter(7, "timeout", monitor.Permanent, "slow")
	l := NewDeadList(unlisted{&pile{[]monitor.DeadRow{row}}})
	defer l.Close()
	changed, err := l.Change(t.Context(), monitor.DeadSelection{Rows: []monitor.DeadRef{row.DeadRef}}, DeadSource.Retry)
	if err != nil || changed != 1 {
		t.Errorf("%d, %v", changed, err)
	}
}

func TestACommandReachesOnlyTheChosenLettersOfEachSource(t *testing.T) {
	l := mixedList(t)
	listed(t, l, monitor.DeadQuery{})
	for _, c := range []struct {
		chosen  monitor.DeadSelection
		changed int64
		left    string
	}{
		{monitor.DeadSelection{Rows: []monitor.DeadRef{{JobID: 2}, {Handler: "payments", Heights: span.Range{From: 6, To: 10}}, {Handler: "other", Heights: span.At(5)}}},
			3, "11-12 13 job1 5 (5 letters in 4)"},
		{monitor.DeadSelection{Filter: "nothing"}, 0, "11-12 13 job1 5 (5 letters in 4)"},
		{monitor.DeadSelection{Filter: "timeout"}, 4, "5 (1 letters in 1)"},
	} {
		changed, err := l.Change(t.Context(), c.chosen, DeadSource.Retry)
		if left := listed(t, l, monitor.DeadQuery{Limit: 10}); err != nil || changed != c.changed || left != c.left {
			t.Errorf("%+v: %d, %v, leaving %s", c.chosen, changed, err, left)
		}
	}
}

func TestASelectionsValuesAreAlternativesAndItsFieldsMustAllHold(t *testing.T) {
	l := mixedList(t)
	five := span.Set{{From: 5, To: 6}}
	for _, c := range []struct {
		chosen monitor.DeadSelection
		want   string
	}{
		{monitor.ParseDeadFilter("5 12-13"), "5 12 13 (3 letters in 3)"},
		{monitor.ParseDeadFilter("5 slow 12-13"), "12 13 (2 letters in 2)"},
		{monitor.ParseDeadFilter(`"502"`), "11 (1 letters in 1)"},
		{monitor.DeadSelection{Filter: "1-11 11-13"}, "11 (1 letters in 1)"},
		{monitor.DeadSelection{Heights: five, Jobs: []int64{2}}, "5 job2 (2 letters in 2)"},
		{monitor.DeadSelection{Heights: five, Dismissed: true}, "5 6 (2 letters in 2)"},
		{monitor.DeadSelection{Heights: five, Classes: []string{"timeout"}}, " (0 letters in 0)"},
		{monitor.DeadSelection{Classes: []string{"timeout", "bad_reply"}, Handler: "Payments"}, "5 10-12 13 (5 letters in 3)"},
		{monitor.DeadSelection{Jobs: []int64{0}}, " (0 letters in 0)"},
	} {
		if got := listed(t, l, monitor.DeadQuery{DeadSelection: c.chosen, Sort: monitor.ByHeight, Limit: 10}); got != c.want {
			t.Errorf("%+v: got %s", c.chosen, got)
		}
	}
}

func TestACommandMustNameItsLettersOrSayAll(t *testing.T) {
	l := mixedList(t)
	for _, nothing := range []monitor.DeadSelection{{}, {Filter: " \t"}, {Rows: []monitor.DeadRef{}}, {Dismissed: true}} {
		if changed, err := l.Change(t.Context(), nothing, DeadSource.Retry); changed != 0 || !errors.Is(err, monitor.ErrInvalid) {
			t.Errorf("%+v: %d, %v", nothing, changed, err)
		}
	}
	if changed, err := l.Change(t.Context(), monitor.DeadSelection{All: true}, DeadSource.Retry); changed != 7 || err != nil {
		t.Errorf("all: %d, %v", changed, err)
	}
}

func FuzzFilter(f *testing.F) {
	for _, filter := range []string{"", "timeout 10-12", "dismissed", "1,000–2,000", "9-1", "\xff"} {
		f.Add(filter)
	}
	l := mixedList(f)
	f.Fuzz(func(t *testing.T, filter string) {
		page, _ := l.Page(t.Context(), monitor.DeadQuery{DeadSelection: monitor.DeadSelection{Filter: filter}, Limit: 10})
		var letters int64
		for _, row := range page.Rows {
			letters += row.Count
			if row.State == monitor.Dismissed && !strings.Contains(strings.ToLower(filter), "dismissed") {
				t.Errorf("%q shows a dismissed letter", filter)
			}
		}
		if letters != page.Letters {
			t.Errorf("%q: the rows hold %d letters, the total is %d", filter, letters, page.Letters)
		}
	})
}
