package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	loadEvery      = time.Second
	heartbeatEvery = 10 * time.Second
)

// watchNodes tells the planner of every change in the nodes.
func (p *Pipeline) watchNodes(ctx context.Context) {
	for ctx.Err() == nil {
		changed := p.Source.Changed()
		p.plan.setNodes(p.Source.Nodes())
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (p *Pipeline) findGenesis(ctx context.Context) {
	for wait := 10 * time.Second; ctx.Err() == nil; wait = min(4*wait, 6*time.Hour) {
		genesis, err := p.Source.Genesis(ctx)
		p.plan.change(func() {
			p.plan.genesis = genesis
			p.plan.genesisAsked = true
			p.plan.stale = true
		})
		if err == nil {
			return
		}
		_ = sleep.For(ctx, wait) // the next round sees a stop
	}
}

// keepUp rereads the standings, which other processes and the operator also change, sweeps the
// dead letters and shows a heartbeat. It returns errFinished when a bounded run is to end.
func (p *Pipeline) keepUp(ctx context.Context) error {
	lastBeat := time.Now()
	lastSweep := time.Now()
	done := false
	for ctx.Err() == nil {
		began := time.Now()
		settled := p.plan.isSettled()
		err := p.retryDatabase(ctx, canBeMended, func() error {
			if settled && !done {
				if err := p.checkHistory(ctx); err != nil {
					return err
				}
			}
			// Before a run is called done, its commits must be on disk, and then be read back.
			if settled && !done || time.Since(lastBeat) >= heartbeatEvery {
				if err := coverage.Heartbeat(ctx, p.DB, p.writer.Run); err != nil {
					return err
				}
				lastBeat = time.Now()
			}
			if every := p.Settings.FailureRetryInterval; time.Since(lastSweep) >= every {
				if err := p.sweep(ctx, every/2); err != nil {
					return err
				}
				lastSweep = time.Now()
			}
			return errors.Join(p.load(ctx), p.forgetPruned(ctx))
		})
		done = err == nil && settled && p.plan.isSettled()
		p.plan.change(func() { p.plan.done = done })
		if done && !p.Stay {
			return errFinished
		}
		p.rest(ctx, done, time.Since(began))
	}
	return nil
}

// rest waits for the next round of upkeep, which takes at most a tenth of the time.
func (p *Pipeline) rest(ctx context.Context, done bool, took time.Duration) {
	pause := loadEvery
	if every := p.Settings.FailureRetryInterval; every > 0 {
		pause = min(pause, every)
	}
	ctx, cancel := context.WithTimeout(ctx, max(pause, min(10*took, 10*time.Second)))
	defer cancel()
	p.plan.await(ctx, func() bool {
		wanted := p.plan.reloadWanted
		p.plan.reloadWanted = false
		return wanted || !done && p.plan.settled()
	})
}

// Refresh has the dead letters and the coverage read again at once.
func (p *Pipeline) Refresh() { p.plan.change(func() { p.plan.reloadWanted = true }) }

func (p *Pipeline) load(ctx context.Context) error {
	p.plan.beginLoad()
	loaded, err := p.readStandings(ctx)
	p.plan.endLoad(loaded)
	return err
}

func (p *Pipeline) readStandings(ctx context.Context) (map[string]coverage.Standing, error) {
	standings, err := coverage.Standings(ctx, p.DB.Pool, events.Names(p.Handlers), coverage.Everywhere)
	if err != nil {
		return nil, err
	}
	// Read second, so that a height which expires in between is not taken for missing.
	removed, err := expired.ByHandler(ctx, p.DB.Pool)
	if err != nil {
		return nil, err
	}
	tooOld := span.Range{From: 1, To: p.plan.frozen().retaining.cut.Height}
	for name, s := range standings {
		s.Expired = removed[name].Add(tooOld)
		standings[name] = s
	}
	return standings, nil
}

// sweep queues the dead letters that are due for another try.
func (p *Pipeline) sweep(ctx context.Context, rested time.Duration) error {
	if p.Settings.FailureRetryInterval <= 0 || p.Settings.FailureRetryBatch <= 0 {
		return nil
	}
	for i, h := range p.Handlers {
		if err := coverage.Sweep(ctx, p.DB, h.Name(), p.plan.frozen().boundsOf(i), rested, p.Settings.FailureRetryBatch); err != nil {
			return err
		}
	}
	return nil
}

// forgetPruned turns dead letters that no node holds any more into plain holes.
func (p *Pipeline) forgetPruned(ctx context.Context) error {
	for i, h := range p.Handlers {
		if pruned := p.plan.prunedLetters(i); len(pruned) > 0 {
			forgotten, err := coverage.ForgetLetters(ctx, p.DB, p.writer.Run, h.Name(), pruned)
			if forgotten > 0 {
				err = p.load(ctx)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
