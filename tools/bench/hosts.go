package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

// hosts starts 1, 2 and 4 processes together on one empty database, each with a throttled node of its own.
func hosts(ctx context.Context, l *lab, blocks int64) error {
	fmt.Println("Small blocks; each node serves 4 requests at once, at 10 ms a call.")
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: blocks})
	var entrants []*entrant
	for _, count := range []int{1, 2, 4} {
		entrants = append(entrants, &entrant{
			name: fmt.Sprint(count, " × basalt"), blocks: blocks,
			run: func() (sample, error) { return l.together(ctx, chain, count) },
		})
	}
	if err := l.race(entrants...); err != nil {
		return err
	}
	fmt.Printf("2 processes reach %.2f times one's rate, and 4 reach %.2f.\n",
		ratio(entrants[0].wall(), entrants[1].wall()), ratio(entrants[0].wall(), entrants[2].wall()))
	return nil
}

// together ends when the last process has exited. CPU time and bytes are sums, and the peak is one process's.
func (l *lab) together(ctx context.Context, chain *sim.Chain, count int) (s sample, err error) {
	if err := l.reset(ctx); err != nil {
		return s, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running := map[*process]*sim.Node{}
	before, started := l.usage(), time.Now()
	for range count {
		c := course{chain, sim.Serve(chain, sim.NodeOptions{Slots: 4, CallCost: 10 * time.Millisecond})}
		defer c.node.Close()
		p, err := l.start(ctx, l.ours(), c.job(1, chain.Tip()))
		if err != nil {
			return s, err
		}
		running[p] = c.node
	}
	for p, node := range running {
		err = errors.Join(err, p.wait())
		s.cpu, s.peak, s.read = s.cpu+p.cpu(), max(s.peak, p.peak), s.read+node.Stats().Bytes
	}
	s.wall, s.around = time.Since(started), l.usageSince(before)
	if err != nil {
		return s, err
	}
	stored, err := truth.Check(ctx, l.url, chain, truth.Want{From: 1, To: chain.Tip(), Rollup: true})
	s.rows = stored.Rows
	return s, err
}
