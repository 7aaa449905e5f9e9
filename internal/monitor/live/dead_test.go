package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/span"
)

// pile is a source that removes what it is told to retry.
type pile struct{ rows []monitor.DeadRow }

func (p *pile) Counts(context.Context) (monitor.DeadCounts, error) {
	return monitor.DeadCounts{Permanent: int64(len(p.rows))}, nil
}
func (p *pile) Letters(context.Context) ([]monitor.DeadRow, error) { return slices.Clone(p.rows), nil }
func (p *pile) Replies(context.Context, []monitor.DeadRow) error   { return nil }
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

// unlisted is a source that cannot be listed.
type unlisted struct{ *pile }

func (unlisted) Letters(context.Context) ([]monitor.DeadRow, error) {
	return nil, errors.ErrUnsupported
}

func TestNamedRowsAreRetriedWithoutReadingTheList(t *testing.T) {
	row := letter(7, "timeout", monitor.Permanent, "slow")
	l := NewDeadList(unlisted{&pile{[]monitor.DeadRow{row}}})
	defer l.Close()
	result, err := l.Do(t.Context(), monitor.Command{Op: monitor.RetryDead, Dead: monitor.DeadSelection{Rows: []monitor.DeadRef{row.DeadRef}}})
	if err != nil || result.Count != 1 {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestACommandReachesOnlyTheChosenLettersOfEachSource(t *testing.T) {
	l := mixedList(t)
	listed(t, l, monitor.DeadQuery{})
	for _, c := range []struct {
		chosen     monitor.DeadSelection
		said, left string
	}{
		{monitor.DeadSelection{Rows: []monitor.DeadRef{{JobID: 2}, {Handler: "payments", Heights: span.Range{From: 6, To: 10}}, {Handler: "other", Heights: span.At(5)}}},
			"Retrying 3 dead letters.", "11-12 13 job1 5 (5 letters in 4)"},
		{monitor.DeadSelection{Filter: "nothing"}, "No dead letter to change.", "11-12 13 job1 5 (5 letters in 4)"},
		{monitor.DeadSelection{Filter: "timeout"}, "Retrying 4 dead letters.", "5 (1 letters in 1)"},
	} {
		result, err := l.Do(t.Context(), monitor.Command{Op: monitor.RetryDead, Dead: c.chosen})
		if left := listed(t, l, monitor.DeadQuery{Limit: 10}); err != nil || result.Message != c.said || left != c.left {
			t.Errorf("%+v: %q, %v, leaving %s", c.chosen, result.Message, err, left)
		}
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
