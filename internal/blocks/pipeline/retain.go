package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/blocks/retention"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/readable"
)

const (
	// defaultNotice is how long the operator has to stop a new or shorter indexer.keep.
	defaultNotice = 20 * time.Second
	// Retention runs a thousand times in one keep, within these bounds, and sooner after a failure.
	minRetainEvery, maxRetainEvery = time.Second, 10 * time.Minute
	retainAgainAfter               = 15 * time.Second
)

// retaining is how retention stands, for the planner.
type retaining struct {
	cut     retention.Cut
	pending bool // the first round has yet to end, so a bounded run is not done
	problem monitor.Problem
}

// findCut tells the planner which heights are too old to fetch. It takes effect at the next load.
func (p *Pipeline) findCut(ctx context.Context) error {
	cut, err := p.keeper.FindCut(ctx)
	if err == nil {
		p.plan.change(func() {
			// Nodes that are away do not make old heights wanted again.
			if cut.Unasked != nil {
				cut.Height = max(cut.Height, p.plan.retaining.cut.Height)
			}
			p.plan.retaining.cut = cut
		})
	}
	return err
}

// retain removes what is older than indexer.keep, now and as time goes by.
func (p *Pipeline) retain(ctx context.Context) {
	every := min(max(time.Duration(p.Settings.Keep)/1000, minRetainEvery), maxRetainEvery)
	announced := false
	for {
		cut := p.plan.frozen().retaining.cut
		var err error
		if !announced && !cut.Time.IsZero() {
			err = p.announce(ctx, cut)
			announced = err == nil
		}
		if announced {
			err = p.keeper.Remove(ctx, cut)
		}
		if ctx.Err() != nil {
			return
		}
		var problem monitor.Problem
		if err != nil {
			problem = monitor.Problem{Kind: monitor.RetentionFails, Text: "old rows are not being removed: " + text.Clip(text.Clean(err.Error()), maxReason)}
		}
		p.plan.change(func() {
			p.plan.retaining.pending = false
			p.plan.retaining.problem = problem
			p.plan.reloadWanted = true
		})
		wait := every
		if err != nil || cut.Unasked != nil {
			wait = min(every, retainAgainAfter)
		}
		if err := sleep.For(ctx, wait); err != nil {
			return
		}
		_ = p.retryDatabase(ctx, canBeMended, func() error { return p.findCut(ctx) }) // the last cut stands meanwhile
	}
}

// announce says what is about to go. If this keep is new or shorter, it then waits, so that the operator can stop it.
func (p *Pipeline) announce(ctx context.Context, cut retention.Cut) error {
	keep := p.Settings.Keep
	p.Log.Info(fmt.Sprintf("indexer.keep is %v: blocks before %s are not fetched, and their rows are removed", keep, cut.Time.UTC().Format(time.RFC3339)),
		"up_to_height", cut.Height)
	names := events.Names(p.Handlers)
	known, err := expired.IsAnnounced(ctx, p.DB.Pool, names, time.Duration(keep))
	var removals []retention.Removal
	if err == nil && !known {
		var tables []readable.Spec
		for _, h := range p.Handlers {
			tables = append(tables, events.Specs(h)...)
		}
		removals, err = retention.Preview(ctx, p.DB, tables, cut.Time)
	}
	if err != nil {
		return err
	}
	if len(removals) > 0 {
		notice := cmp.Or(p.Notice, defaultNotice)
		for _, removal := range removals {
			p.Log.Warn(fmt.Sprintf("in %v, indexer.keep will remove %v for good; to keep them, stop Basalt now", notice, removal))
		}
		what := removals[0].String()
		if len(removals) > 1 {
			what = "old rows of " + monitor.Counted(int64(len(removals)), "table")
		}
		p.plan.change(func() {
			p.plan.retaining.problem = monitor.Problem{
				Kind: monitor.RetentionBegins, Text: fmt.Sprintf("at %s UTC, indexer.keep begins to remove %s", time.Now().Add(notice).UTC().Format(time.TimeOnly), what),
				Advice: "to keep them, stop Basalt before then",
			}
		})
		if err := sleep.For(ctx, notice); err != nil {
			return err
		}
	}
	return expired.Announce(ctx, p.DB, names, time.Duration(keep))
}
