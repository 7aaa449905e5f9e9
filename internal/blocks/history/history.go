// Package history keeps what is stored the chain's when the chain changes.
//
// A check has the nodes vote on each other's tips, and then on the stored blocks. A node that loses
// is set aside. Stored blocks that lose are removed, back to the last common height, and the
// pipeline then finds those heights missing. With no common height in reach it is another chain.
package history

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// DefaultGrace is how long a node that does not answer is taken to be for what is stored.
const DefaultGrace = 15 * time.Second

// Watch checks one database against one source. Its methods are safe for concurrent use.
type Watch struct {
	DB       *pg.DB
	Source   source.Source
	Handlers []events.Handler
	Log      *slog.Logger
	Grace    time.Duration

	turn        sync.Mutex // held for a check, and guards these
	aside       map[*fleet.Endpoint]oddity
	answers     map[*fleet.Endpoint]*answers
	silentSince map[*fleet.Endpoint]time.Time
	tieCeiling  int64
	toldUnheld  bool

	mu       sync.Mutex
	verdict  Verdict // written under both locks
	suspects map[int64]bool
	upheld   map[int64]int // how often a suspect was found to be right
}

// Verdict is the outcome of the latest check.
type Verdict struct {
	// Ceiling is the highest height that may be fetched.
	Ceiling int64
	// Tie and Waiting are "", or say on what the nodes are split, and what cannot be settled yet.
	Tie, Waiting string
	// AboveTips is the stored heights that no node has reached, and AboveTipsSince when there first were any.
	AboveTips      span.Range
	AboveTipsSince time.Time
	// Rewinds counts the rollbacks and forks since the start, and Removed the heights that were
	// removed for any reason. Last is the latest removal.
	Rewinds, Removed int64
	Last             Replacement
}

// Replacement is stored heights that proved not to be the chain's.
type Replacement struct {
	At      time.Time
	Heights span.Set
	// WrongResults says that the block was right. Otherwise Common is the last height that was,
	// and Nodes names those that showed it.
	WrongResults bool
	Common       int64
	Nodes        string
}

func (r Replacement) String() string {
	if r.WrongResults {
		return fmt.Sprintf("the results stored for height %v do not match the next block's last_results_hash, so it is fetched again", r.Heights)
	}
	return fmt.Sprintf("the chain was rolled back or forked after height %d, so heights %v were removed and are fetched again", r.Common, r.Heights)
}

// New returns a watch that does nothing until Check.
func New(db *pg.DB, from source.Source, handlers []events.Handler, log *slog.Logger) *Watch {
	return &Watch{
		DB: db, Source: from, Handlers: handlers, Log: log, Grace: DefaultGrace,
		aside: map[*fleet.Endpoint]oddity{}, answers: map[*fleet.Endpoint]*answers{}, tieCeiling: anyHeight,
		verdict: Verdict{Ceiling: anyHeight}, suspects: map[int64]bool{}, upheld: map[int64]int{},
	}
}

// Verdict returns the latest. It answers from memory.
func (w *Watch) Verdict() Verdict {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.verdict
}

// Suspect has the next check look at a stored height that a fetched block did not link to.
// It returns how many checks have already found that height right.
func (w *Watch) Suspect(height int64) (upheld int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.suspects[height] = true
	return w.upheld[height]
}

// Check compares and acts, until nothing more is to be removed. Its error is the database's,
// or wraps coverage.ErrOtherChain.
func (w *Watch) Check(ctx context.Context) error {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.mu.Lock()
	suspects := slices.Sorted(maps.Keys(w.suspects))
	clear(w.suspects)
	w.mu.Unlock()
	for {
		h, err := w.hold(ctx, suspects)
		switch {
		case err != nil:
			return err
		case h.fork == nil:
			return w.conclude(ctx, h, suspects)
		case h.fork.refusal != nil:
			return h.fork.refusal
		}
		f := h.fork
		stored := f.stored.Add(span.At(f.wrong.Height))
		if err := w.remove(ctx, f.heights, f.wrong.Mark, Replacement{Heights: stored, Common: f.heights.From - 1, Nodes: f.nodes}); err != nil {
			return err
		}
	}
}

// hold holds a hearing. It goes by what the nodes said at their last polls, unless that would
// change something: the polls may be from both sides of a rollback.
func (w *Watch) hold(ctx context.Context, suspects []int64) (*hearing, error) {
	if len(suspects) == 0 {
		h := w.convene(false)
		err := h.hear(ctx, nil)
		if err != nil || !h.isNews() {
			return h, err
		}
	}
	h := w.convene(true)
	if err := h.sampleLinks(ctx, suspects); err != nil {
		return nil, err
	}
	return h, h.hear(ctx, suspects)
}

func (h *hearing) isNews() bool {
	for e := range h.odd {
		if _, known := h.aside[e]; !known {
			return true
		}
	}
	return h.fork != nil || h.tie != "" && h.verdict.Tie == ""
}

// sampleLinks reads some blocks in a row from each node. Where none of them names its parent as
// other chains do, the source then stops giving parents, which it cannot learn from lone blocks.
func (h *hearing) sampleLinks(ctx context.Context, suspects []int64) error {
	if len(suspects) == 0 {
		return nil
	}
	return askAll(ctx, h.witnesses, func(ctx context.Context, i int) bool {
		w := *h.witnesses[i] // a failure here is not held against it
		return w.fetch(ctx, w.Holds.Tail(linkSample), cosmos.Filter{}) != nil
	})
}

func (w *Watch) remove(ctx context.Context, heights span.Range, wrong cosmos.Mark, what Replacement) error {
	removed, err := commit.Writer{DB: w.DB, Handlers: w.Handlers}.Remove(ctx, heights, wrong)
	if commit.IsContention(err) {
		return nil // the next hearing finds it again
	}
	if !removed {
		return err
	}
	if what.WrongResults {
		w.Log.Warn(what.String())
	} else {
		w.Log.Warn(what.String(), "last_common_height", what.Common, "according_to", what.Nodes)
	}
	what.At = time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !what.WrongResults {
		w.verdict.Rewinds++
	}
	w.verdict.Removed += what.Heights.Len()
	w.verdict.Last = what
	clear(w.upheld)
	return nil
}
