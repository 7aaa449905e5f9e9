package syncer

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

const (
	// followDepth is the most blocks that a follower catches up on, or takes back. Older ones are left to the sweep.
	followDepth = 64
	followWidth = 8
	// followPatience is the longest wait after failures.
	followPatience = time.Minute
)

// Watcher is a [Source] that may be able to show who took part in a chain's newest blocks.
type Watcher interface {
	Watches(chain wallet.Chain) bool
	WatchedHead(ctx context.Context, chain wallet.Chain) (int64, error)
	Watch(ctx context.Context, chain wallet.Chain, block int64) (provider.Sighting, error)
}

// follower reads each new block of a chain once, and prompts the tracked wallets in it. It only brings
// runs forward, and stores nothing itself, so whatever it misses is found by the sweep.
type follower struct {
	*Syncer
	watcher Watcher
	chain   wallet.Chain
	// tracked is set once the chain has had a wallet.
	tracked bool
	// recent are the last blocks seen, in order and linked.
	recent []provider.Sighting
}

func (s *Syncer) registerFollowers() {
	watcher, able := s.source.(Watcher)
	for _, chain := range s.chains {
		if able && s.cfg.HeadPoll > 0 && watcher.Watches(chain) {
			s.jobs.Beside((&follower{Syncer: s, watcher: watcher, chain: chain}).run)
		}
	}
}

func (f *follower) run(ctx context.Context) {
	for wait := f.cfg.HeadPoll; ; {
		err := f.advance(ctx)
		switch {
		case err == nil:
			wait = f.cfg.HeadPoll
		case wait < followPatience && 2*wait >= followPatience:
			f.log.Warn("cannot follow the chain's head; wallets wait for the sweep until that mends", "chain", f.chain, "error", err)
			wait = followPatience
		case wait < followPatience:
			wait *= 2
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// advance goes to the head.
func (f *follower) advance(ctx context.Context) (err error) {
	if !f.tracked {
		f.tracked, err = f.store.Tracks(ctx, f.chain)
		if !f.tracked {
			return err
		}
	}
	head, err := f.watcher.WatchedHead(ctx, f.chain)
	if err != nil {
		return err
	}
	next := head
	if n := len(f.recent); n > 0 {
		next = f.recent[n-1].Block + 1
	}
	if next <= head-followDepth || next > head+followDepth {
		f.recent, next = nil, max(head-followDepth+1, 0)
	}
	for next <= head && err == nil {
		next, err = f.step(ctx, next, min(head, next+followWidth-1))
	}
	return err
}

// step reads some blocks, and returns the one to read next. If they do not continue the last one seen,
// that was replaced: its wallets are prompted too, and it is read again.
func (f *follower) step(ctx context.Context, from, to int64) (next int64, err error) {
	blocks := make([]provider.Sighting, to-from+1)
	group, reading := errgroup.WithContext(ctx)
	for i := range blocks {
		group.Go(func() error {
			return panics.Run(func() (err error) {
				blocks[i], err = f.watcher.Watch(reading, f.chain, from+int64(i))
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return from, err
	}
	var parties []string
	recent := slices.Clone(f.recent)
	for _, b := range blocks {
		if n := len(recent); n > 0 && recent[n-1].Hash != b.Parent {
			parties = append(parties, recent[n-1].Parties...)
			next, recent = recent[n-1].Block, recent[:n-1]
			break
		}
		parties = append(parties, b.Parties...)
		next, recent = b.Block+1, append(recent, b)
	}
	if len(parties) > 0 {
		if _, err := f.Prompt(ctx, f.chain, parties, to); err != nil {
			return from, err
		}
	}
	f.recent = recent[max(len(recent)-followDepth, 0):]
	return next, nil
}
