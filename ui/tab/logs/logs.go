// Package logs is the tab that shows the process's recent log.
package logs

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// kept is how many lines the tab remembers.
const kept = 5000

var levels = [...]slog.Level{slog.LevelDebug, slog.LevelInfo, slog.LevelWarn, slog.LevelError}

// question names the process as well, since a new one numbers its lines afresh.
type question struct {
	process int64
	after   uint64
}

type entry struct {
	monitor.LogLine
	searched string // the whole line in lower case
}

// Tab is the Log tab.
type Tab struct {
	env     *tab.Env
	page    tab.Query[question, monitor.LogPage]
	process int64
	all     []entry
	shown   []entry

	filter string
	level  int
	held   bool
	cursor widget.Cursor
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.page.Fetch = func(ctx context.Context, m monitor.Monitor, q question) (monitor.LogPage, error) {
		return m.Logs(ctx, monitor.LogQuery{After: q.after})
	}
	t.page.Arrived = func(question, monitor.LogPage) { t.take(t.page.Answer.Lines) }
	return t
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope { return keys.Log }

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	if process := t.env.Process.StartedAt.UnixNano(); process != t.process {
		t.process = process
		t.all = nil
		t.shown = nil
	}
	q := question{process: t.process}
	if len(t.all) > 0 {
		q.after = t.all[len(t.all)-1].Seq
	}
	t.page.Ask(t.env, q)
}

func (t *Tab) take(lines []monitor.LogLine) {
	if len(lines) == 0 {
		return
	}
	for _, line := range lines {
		t.all = append(t.all, entry{line, strings.ToLower(render(line).String())})
	}
	t.all = slices.Delete(t.all, 0, max(len(t.all)-kept, 0))
	t.sift()
	if len(lines) == monitor.MaxPage {
		t.Refresh()
	}
}

func (t *Tab) sift() {
	words := strings.Fields(strings.ToLower(t.filter))
	before := t.shown
	t.shown = nil
	for _, e := range t.all {
		if e.Level >= levels[t.level] && !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(e.searched, w) }) {
			t.shown = append(t.shown, e)
		}
	}
	widget.Follow(&t.cursor, before, t.shown, func(a, b entry) bool { return b.Seq >= a.Seq })
	if !t.held {
		t.cursor.Move(keys.Last, len(t.shown))
	}
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	switch action {
	case keys.Filter:
		t.env.Filter(t.filter, "words that a line must have", func(filter string) {
			t.filter = filter
			t.sift()
		})
	case keys.Cycle:
		t.level = (t.level + 1) % len(levels)
	case keys.Follow:
		t.held = !t.held
	case keys.Back:
		if !t.held {
			t.filter, t.level = "", 0
		}
		t.held = false
	case keys.Copy:
		t.copy()
	default:
		moved := t.cursor.Move(action, len(t.shown))
		if moved {
			t.held = action != keys.Last
		}
		return
	}
	t.sift()
}

func (t *Tab) copy() {
	if len(t.shown) == 0 {
		t.env.Refuse("There is no line to copy.")
		return
	}
	line := t.shown[t.cursor.Index].LogLine
	t.env.Copy("the line", line.At.UTC().Format(time.DateOnly)+" "+render(line).String())
}
