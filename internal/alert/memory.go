package alert

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// recall takes up the alerts that the last process left open. Without them the worst is one repeat.
func (a *Alerter) recall(now time.Time) {
	var open []monitor.Problem
	content, err := os.ReadFile(a.opts.MemoryFile)
	if err == nil {
		err = json.Unmarshal(content, &open)
	}
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			a.opts.Log.Warn("cannot read which alerts were open, so some may be repeated", "error", err)
		}
		return
	}
	a.remembered = open
	for _, p := range open {
		a.episodes = append(a.episodes, &episode{problem: p, began: p.Since, lastSeen: now, announced: true, recalled: true})
	}
}

// remember saves the alerts that are open as far as the webhooks know, if they have changed.
func (a *Alerter) remember(webhooks []*webhook) {
	open := []monitor.Problem{}
	for _, m := range a.episodes.open(monitor.Status{}) {
		if anyWasTold(webhooks, m.ID()) {
			open = append(open, m.Problem)
		}
	}
	for _, p := range a.remembered {
		cleared := !slices.ContainsFunc(a.episodes, func(e *episode) bool { return e.problem.ID() == p.ID() })
		if cleared && !anyWasTold(webhooks, p.ID()) { // so that the next process sends the all-clear
			open = append(open, p)
		}
	}
	if sameProblems(open, a.remembered) {
		return
	}
	a.remembered = open
	content, _ := json.Marshal(open) // plain data always encodes
	err := os.MkdirAll(filepath.Dir(a.opts.MemoryFile), 0o700)
	if err == nil {
		err = os.WriteFile(a.opts.MemoryFile, content, 0o600)
	}
	if err != nil {
		a.opts.Log.Warn("cannot save which alerts are open, so a restart will repeat them", "error", err)
	}
}

func anyWasTold(webhooks []*webhook, id monitor.ProblemID) bool {
	return slices.ContainsFunc(webhooks, func(w *webhook) bool { return !w.owes(id) })
}

func sameProblems(a, b []monitor.Problem) bool {
	return slices.EqualFunc(a, b, func(p, q monitor.Problem) bool { return p.ID() == q.ID() })
}
