// Package dead is the tab for triage of dead letters.
package dead

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

var sorts = [...]struct {
	order monitor.DeadSort
	name  string
}{{monitor.ByCause, "cause"}, {monitor.ByHeight, "height"}, {monitor.ByRecent, "time"}, {monitor.ByAttempts, "attempts"}}

type question struct {
	filter       string
	sort, offset int
}

// Tab is the Dead letters tab.
type Tab struct {
	env      *tab.Env
	page     tab.Query[question, monitor.DeadPage]
	rows     tab.Pager[monitor.DeadRow]
	filter   string
	sort     int
	marked   []monitor.DeadRow
	counting bool // for the question that R or D will ask

	enlarged bool
	scroll   widget.Scroll

	retry   *retry // the latest one, nil before the first
	outcome tab.Query[*retry, monitor.DeadPage]
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.page.Fetch = func(ctx context.Context, m monitor.Monitor, q question) (monitor.DeadPage, error) {
		return m.DeadLetters(ctx, monitor.DeadQuery{
			DeadSelection: monitor.DeadSelection{Filter: q.filter}, Sort: sorts[q.sort].order, Offset: q.offset, Limit: tab.PageSize,
		})
	}
	t.page.Arrived = func(before question, _ monitor.DeadPage) {
		if now := t.page.Asked; now.filter != before.filter || now.sort != before.sort {
			t.rows = tab.Pager[monitor.DeadRow]{}
		}
		t.rows.Load(t.page.Asked.offset, t.page.Answer.Rows, t.page.Answer.Total, same)
		t.page.Want(env, t.question())
	}
	t.outcome.Fetch = fetchOutcome
	t.outcome.Arrived = func(*retry, monitor.DeadPage) { t.outcome.Asked.observe(t.outcome.Answer) }
	return t
}

// same recognises a row again after its run of heights has grown or shrunk.
func same(a, b monitor.DeadRow) bool {
	return a.JobID == b.JobID && a.Handler == b.Handler && !a.Heights.Intersect(b.Heights).Empty()
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope { return keys.Dead }

func (t *Tab) question() question {
	if t.filter != t.page.Asked.filter || t.sort != t.page.Asked.sort {
		return question{t.filter, t.sort, 0}
	}
	return question{t.filter, t.sort, t.rows.Offset()}
}

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	t.page.Ask(t.env, t.question())
	if t.retry != nil && !t.retry.settled() {
		t.outcome.Ask(t.env, t.retry)
	}
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	switch action {
	case keys.Filter:
		t.env.Filter(t.filter, "words, a height, a range such as 100-200, or dismissed", t.setFilter)
	case keys.Cycle:
		t.sort = (t.sort + 1) % len(sorts)
	case keys.Back:
		t.back()
	case keys.RetryAll:
		t.onAll(retrying)
	case keys.DismissAll:
		t.onAll(dismissing)
	case keys.Retry:
		t.onChosen(retrying)
	case keys.Dismiss:
		t.onChosen(dismissing)
	case keys.Mark, keys.Open, keys.Copy:
		t.onRow(action)
	default:
		if t.enlarged {
			t.scroll.Move(action)
		} else {
			t.rows.Move(action, t.rows.Total)
		}
	}
	t.page.Want(t.env, t.question())
}

func (t *Tab) setFilter(filter string) {
	t.filter = filter
	t.page.Want(t.env, t.question())
}

func (t *Tab) back() {
	switch {
	case t.enlarged:
		t.enlarged = false
	case len(t.marked) > 0:
		t.marked = nil
	default:
		t.filter, t.retry = "", nil
	}
}

func (t *Tab) markOf(row monitor.DeadRow) int {
	return slices.IndexFunc(t.marked, func(m monitor.DeadRow) bool { return same(m, row) })
}

func (t *Tab) onRow(action keys.Action) {
	row, ok := t.rows.Selected()
	switch {
	case !ok:
		t.env.Refuse("No dead letter is selected.")
	case action == keys.Open:
		t.enlarged, t.scroll = !t.enlarged, widget.Scroll{}
	case action == keys.Copy:
		t.env.Copy(subject(row), t.plainText(row))
	case t.markOf(row) >= 0:
		t.marked = slices.Delete(t.marked, t.markOf(row), t.markOf(row)+1)
		t.rows.Move(keys.Down, t.rows.Total)
	case len(t.marked) == monitor.MaxPage:
		t.env.Refuse("At most %s rows can be marked. Filter, and use R or D.", format.Int(monitor.MaxPage))
	default:
		t.marked = append(t.marked, row)
		t.rows.Move(keys.Down, t.rows.Total)
	}
}

func (t *Tab) plainText(row monitor.DeadRow) string {
	var out strings.Builder
	for _, f := range t.facts(row) {
		fmt.Fprintf(&out, "%s: %s\n", draw.Plain.S(f.Label), f.Value)
	}
	return out.String()
}

// verb is one of the two things that can be done to dead letters.
type verb struct {
	op           monitor.Op
	name, effect string
}

var (
	retrying   = verb{monitor.RetryDead, "Retry", "They are tried again at once."}
	dismissing = verb{monitor.DismissDead, "Dismiss", "They are not retried, and their heights stay holes."}
)

func (t *Tab) onChosen(v verb) {
	rows := t.marked
	if row, ok := t.rows.Selected(); ok && len(rows) == 0 {
		rows = []monitor.DeadRow{row}
	}
	chosen := theRows(rows)
	switch {
	case len(rows) == 0: // an empty selection would mean all of them
		t.env.Refuse("No dead letter is selected.")
	case len(t.marked) > 0:
		t.confirm(v, chosen, " in "+format.Count(len(rows), "marked row"))
	case chosen.letters > 1:
		t.confirm(v, chosen, " at "+subject(rows[0]))
	default:
		t.send(v, chosen)
	}
}

// onAll counts afresh before it asks: the filter may be newer than the table.
func (t *Tab) onAll(v verb) {
	filter, which := t.filter, ""
	if t.filter != "" {
		which = fmt.Sprintf(" matching %q", t.filter)
	}
	t.counting = true
	t.env.Go(func(ctx context.Context, m monitor.Monitor) func() {
		all, err := matching(ctx, m, filter)
		return func() {
			switch t.counting = false; {
			case err != nil:
				t.env.Refuse("Could not count the dead letters: %v.", err)
			case all.letters == 0:
				t.env.Refuse("There are no dead letters%s.", which)
			default:
				t.confirm(v, all, which)
			}
		}
	})
}

func (t *Tab) confirm(v verb, chosen choice, which string) {
	t.env.Confirm(v.name+" "+format.Count(chosen.letters, "dead letter")+which+"?", v.effect, func() { t.send(v, chosen) })
}

func (t *Tab) send(v verb, chosen choice) {
	since := t.env.Now()
	t.env.Do(monitor.Command{Op: v.op, Dead: chosen.DeadSelection}, func(result monitor.Result) {
		if t.marked, t.retry = nil, nil; v == retrying && result.Count > 0 {
			t.retry = &retry{choice: chosen, since: since}
		}
	})
}
