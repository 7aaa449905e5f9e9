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

// Tab is the Dead letters tab.
type Tab struct {
	env      *tab.Env
	rows     tab.List[monitor.DeadRow, monitor.DeadPage]
	marked   []monitor.DeadRow
	counting bool // for the question that R or D will ask

	enlarged bool
	scroll   widget.Scroll
	leave    func() // leads back to the tab whose link set the filter; nil for none

	retry   *retry // the latest one, nil before the first
	outcome tab.Query[*retry, outcome]
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.rows.Page.Fetch = func(ctx context.Context, m monitor.Monitor, q tab.Question) (monitor.DeadPage, error) {
		return m.DeadLetters(ctx, monitor.DeadQuery{
			DeadSelection: monitor.ParseDeadFilter(q.Filter), Sort: sorts[q.Sort].order, Offset: q.Offset, Limit: tab.PageSize,
		})
	}
	t.rows.Page.Arrived = func(before tab.Question, _ monitor.DeadPage) {
		t.rows.Load(before, t.rows.Page.Answer.Rows, t.rows.Page.Answer.Total, same)
		t.rows.Want(env)
	}
	t.outcome.Fetch = fetchOutcome
	t.outcome.Arrived = func(*retry, outcome) { t.outcome.Asked.outcome = t.outcome.Answer }
	return t
}

// same recognises a row again after its run of heights has grown or shrunk.
func same(a, b monitor.DeadRow) bool {
	return a.JobID == b.JobID && a.Handler == b.Handler && !a.Heights.Intersect(b.Heights).Empty()
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope { return keys.Dead }

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	t.rows.Refresh(t.env)
	if t.retry != nil && !t.retry.settled() {
		t.outcome.Ask(t.env, t.retry)
	}
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	switch action {
	case keys.Filter:
		t.env.Filter(t.rows.Filter, "words, a height, a range such as 100-200, or dismissed", t.setFilter)
	case keys.Cycle:
		t.rows.Sort = (t.rows.Sort + 1) % len(sorts)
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
	t.rows.Want(t.env)
}

// InDetail implements tab.Nested.
func (t *Tab) InDetail() bool { return t.enlarged || t.leave != nil }

// Receive implements tab.Host.
func (t *Tab) Receive(link tab.Link, back func()) {
	t.enlarged = false
	t.rows.Filter = link.Filter
	t.leave = back
}

func (t *Tab) setFilter(filter string) {
	t.rows.Filter = filter
	t.rows.Want(t.env)
}

func (t *Tab) back() {
	switch {
	case t.enlarged:
		t.enlarged = false
	case len(t.marked) > 0:
		t.marked = nil
	default:
		t.rows.Filter = ""
		t.retry = nil
		if t.leave != nil {
			t.leave()
			t.leave = nil
		}
	}
}

func (t *Tab) markOf(row monitor.DeadRow) int {
	return slices.IndexFunc(t.marked, func(m monitor.DeadRow) bool { return same(m, row) })
}

func (t *Tab) onRow(action keys.Action) {
	row, ok := t.rows.Chosen(t.env, "dead letter")
	switch {
	case !ok:
	case action == keys.Open:
		t.enlarged = !t.enlarged
		t.scroll = widget.Scroll{}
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
	op                      monitor.Op
	name, onHeights, onJobs string
}

var (
	retrying   = verb{monitor.RetryDead, "Retry", "Heights are fetched again at once.", "Jobs go back to their queues."}
	dismissing = verb{monitor.DismissDead, "Dismiss", "Heights stay holes, until you retry them.", "Jobs are dropped for good."}
)

func (t *Tab) onChosen(v verb) {
	rows := t.marked
	if len(rows) == 0 {
		row, ok := t.rows.Chosen(t.env, "dead letter")
		if !ok {
			return
		}
		rows = []monitor.DeadRow{row}
	}
	chosen := theRows(rows)
	switch {
	case len(t.marked) > 0:
		t.confirm(v, chosen, " in "+format.Count(len(rows), "marked row"))
	case chosen.letters() > 1:
		t.confirm(v, chosen, " at "+subject(rows[0]))
	default:
		t.send(v, chosen)
	}
}

// onAll counts afresh before it asks: the filter may be newer than the table.
func (t *Tab) onAll(v verb) {
	filter := t.rows.Filter
	which := ""
	if t.rows.Filter != "" {
		which = fmt.Sprintf(" matching %q", t.rows.Filter)
	}
	t.counting = true
	t.env.Go(func(ctx context.Context, m monitor.Monitor) func() {
		all, err := matching(ctx, m, filter)
		return func() {
			t.counting = false
			switch {
			case err != nil:
				t.env.Refuse("Could not count the dead letters: %v.", err)
			case all.letters() == 0:
				t.env.Refuse("There are no dead letters%s.", which)
			default:
				t.confirm(v, all, which)
			}
		}
	})
}

func (t *Tab) confirm(v verb, chosen choice, which string) {
	var effects []string
	if chosen.heights > 0 {
		effects = append(effects, v.onHeights)
	}
	if chosen.jobs > 0 {
		effects = append(effects, v.onJobs)
	}
	t.env.Confirm(v.name+" "+format.Count(chosen.letters(), "dead letter")+which+"?", strings.Join(effects, " "), func() { t.send(v, chosen) })
}

func (t *Tab) send(v verb, chosen choice) {
	since := t.env.Now()
	t.env.Do(monitor.Command{Op: v.op, Dead: chosen.DeadSelection}, func(result monitor.Result) {
		t.marked = nil
		t.retry = nil
		if v == retrying && result.Count > 0 {
			t.retry = &retry{choice: chosen, since: since}
		}
	})
}
