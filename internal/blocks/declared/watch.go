package declared

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

const (
	// The heights that a table must cover before an absence is worth a warning.
	enoughHeights  = 1000
	enoughCaughtUp = 100

	lookTimeout     = 5 * time.Minute
	lastLookTimeout = 10 * time.Second
)

// Progress says how far the indexing has come.
type Progress func() (monitor.State, []monitor.Coverage)

// Watch warns of declared types and keys that have never been seen, which are often misspelt.
type Watch struct {
	db     *pg.DB
	log    *slog.Logger
	tables []*watched

	mu sync.Mutex // guards each table's problems
}

type watched struct {
	*Handler
	looked   bool      // the stored rows have been searched
	nextLook time.Time // for rows that another process has stored since
	problems []monitor.Problem
}

// NewWatch returns a watch over those of handlers that are declared.
func NewWatch(db *pg.DB, log *slog.Logger, handlers []events.Handler) *Watch {
	w := &Watch{db: db, log: log}
	for _, h := range handlers {
		if own, ok := h.(*Handler); ok {
			w.tables = append(w.tables, &watched{Handler: own})
		}
	}
	return w
}

// Problems returns what the last check found.
func (w *Watch) Problems() (all []monitor.Problem) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.tables {
		all = append(all, t.problems...)
	}
	return all
}

// Run checks until ctx ends. If a bounded run is done by then, it checks once more.
func (w *Watch) Run(ctx context.Context, progress Progress) {
	for slices.ContainsFunc(w.tables, func(t *watched) bool { return !t.looked || len(t.problems) > 0 }) {
		select {
		case <-time.After(2 * time.Second):
			w.Check(ctx, progress)
		case <-ctx.Done():
			if state, _ := progress(); state == monitor.Done {
				last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
				w.Check(last, progress)
				cancel()
			}
			return
		}
	}
}

// Check brings the problems up to date. One goroutine may call it at a time.
func (w *Watch) Check(ctx context.Context, progress Progress) {
	state, coverage := progress()
	enough := int64(enoughHeights)
	switch state {
	case monitor.Following:
		enough = enoughCaughtUp
	case monitor.Done:
		enough = 1
	}
	for _, t := range w.tables {
		ready := slices.ContainsFunc(coverage, func(c monitor.Coverage) bool { return c.Handler == t.Name() && c.Indexed.Len() >= enough })
		if ready && time.Now().After(t.nextLook) {
			w.look(ctx, t)
		}
		if !t.looked {
			continue
		}
		now := t.unseen()
		w.mu.Lock()
		t.problems = now
		w.mu.Unlock()
	}
}

// look searches a table, and puts off the next search so that they take a hundredth of the time at most.
func (w *Watch) look(ctx context.Context, t *watched) {
	began := time.Now()
	bounded, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	err := t.lookInTable(bounded, w.db)
	if ctx.Err() != nil {
		return
	}
	t.nextLook = time.Now().Add(max(time.Minute, 100*time.Since(began)))
	if err != nil {
		w.log.Warn("could not look for the declared types and keys; will try again", "table", t.Name(), "error", err)
		return
	}
	t.looked = true
}
