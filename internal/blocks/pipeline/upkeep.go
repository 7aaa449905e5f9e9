package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/store"
)

const (
	loadEvery      = time.Second
	heartbeatEvery = 10 * time.Second
	// upkeepTimeout notices a database that has gone without closing its connections.
	upkeepTimeout = time.Minute
)

// watchNodes tells the planner of every change in the nodes.
func (p *Pipeline) watchNodes(ctx context.Context) {
	for ctx.Err() == nil {
		changed := p.Client.Changed()
		p.plan.setNodes(p.Client.Nodes())
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (p *Pipeline) findGenesis(ctx context.Context) {
	for wait := 10 * time.Second; ctx.Err() == nil; wait = min(4*wait, 6*time.Hour) {
		genesis, err := p.Client.Genesis(ctx)
		if p.plan.change(func() { p.plan.genesis, p.plan.genesisAsked, p.plan.stale = genesis, true, true }); err == nil {
			return
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// keepUp rereads the standings, which other processes and the operator also change, sweeps the
// dead letters and shows a heartbeat. It returns errFinished when a bounded run is to end.
func (p *Pipeline) keepUp(ctx context.Context) error {
	var (
		lastBeat, lastSweep = time.Now(), time.Now()
		warned              []string
	)
	for ctx.Err() == nil {
		began, settled := time.Now(), p.plan.isSettled()
		err := p.persist(ctx, "upkeep", func() error {
			ctx, cancel := context.WithTimeout(ctx, upkeepTimeout)
			defer cancel()
			// Before a run is called done, its commits must be on disk, and then be read back.
			if settled && !p.plan.isDone() || time.Since(lastBeat) >= heartbeatEvery {
				if err := p.DB.Heartbeat(ctx, p.writer.Run); err != nil {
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
		done := err == nil && settled && p.plan.isSettled()
		p.plan.change(func() { p.plan.done = done })
		warned = p.warnOfHoles(warned)
		if done && !p.Stay {
			return errFinished
		}
		p.sizer.adapt(p.Client.Fleet())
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
		poked := p.plan.poked
		p.plan.poked = false
		return poked || !done && p.plan.settled()
	})
}

// Refresh has the dead letters and the coverage read again at once.
func (p *Pipeline) Refresh() { p.plan.change(func() { p.plan.poked = true }) }

func (p *Pipeline) load(ctx context.Context) error {
	p.plan.beginLoad()
	loaded, err := store.Standings(ctx, p.DB.Pool, events.Names(p.Handlers), store.Everywhere)
	if err != nil {
		loaded = nil
	}
	p.plan.endLoad(loaded)
	return err
}

// sweep queues the dead letters that are due for another try.
func (p *Pipeline) sweep(ctx context.Context, rested time.Duration) error {
	if p.Settings.FailureRetryInterval <= 0 || p.Settings.FailureRetryBatch <= 0 {
		return nil
	}
	for _, h := range p.Handlers {
		if err := p.DB.Sweep(ctx, h.Name(), p.plan.window(), rested, p.Settings.FailureRetryBatch); err != nil {
			return err
		}
	}
	return nil
}

// forgetPruned turns dead letters that no node holds any more into plain holes.
func (p *Pipeline) forgetPruned(ctx context.Context) error {
	for i, h := range p.Handlers {
		if pruned := p.plan.prunedLetters(i); len(pruned) > 0 {
			forgotten, err := p.DB.ForgetLetters(ctx, p.writer.Run, h.Name(), pruned)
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

// warnOfHoles names the heights that no node holds, once for each handler while it has any.
func (p *Pipeline) warnOfHoles(warned []string) (now []string) {
	for _, h := range p.plan.holes() {
		if len(h.Unreachable) == 0 {
			continue
		}
		if now = append(now, h.Handler); !slices.Contains(warned, h.Handler) {
			p.Log.Warn(unreachableWarning(h), "handler", h.Handler)
		}
	}
	return now
}

func unreachableWarning(h Holes) string {
	return fmt.Sprintf("no endpoint holds heights %v for %s; they stay a hole until one does, such as an archive RPC node", h.Unreachable, h.Handler)
}
