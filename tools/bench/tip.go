package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

// tip times new blocks from their websocket event to their commit, while a million older ones are indexed at full speed.
func tip(ctx context.Context, l *lab, blocks int64) error {
	c := newCourse(sim.Dense, 1_000_000, sim.NodeOptions{})
	defer c.node.Close()
	if err := l.reset(ctx); err != nil {
		return err
	}
	started := time.Now()
	p, err := l.start(ctx, l.ours(), c.job(1, 0))
	if err != nil {
		return err
	}
	var delays []time.Duration
	err = l.inspect(ctx, func(conn *pgx.Conn) error {
		if err := p.until("the backfill's start", 10*time.Millisecond, func() (bool, error) {
			stats := c.node.Stats()
			return stats.Subscribers > 0 && stats.Calls["block_results"] > 2000, nil
		}); err != nil {
			return err
		}
		for range blocks {
			time.Sleep(20*time.Millisecond + rand.N(80*time.Millisecond))
			announced, height := time.Now(), c.chain.Advance(1)
			if err := p.until("a new block's commit", 2*time.Millisecond, func() (covered bool, err error) {
				err = conn.QueryRow(ctx, isCovered, height, height).Scan(&covered)
				return covered, err
			}); err != nil {
				return err
			}
			delays = append(delays, time.Since(announced))
		}
		return nil
	})
	if err := errors.Join(err, p.stop()); err != nil {
		return err
	}
	took := time.Since(started)
	stored, err := truth.Check(ctx, l.url, c.chain, truth.Want{From: 1, To: c.chain.Tip(), Partial: true, Rollup: true})
	if err != nil {
		return err
	}
	if stored.Heights == c.chain.Tip() {
		return errors.New("the backfill ended before the measurement did")
	}
	table("new blocks\tp50\tp90\tp99\tmax\tbackfill meanwhile",
		fmt.Sprintf("%d\t%s\t%s\t%s\t%s\t%.0f blocks/s", blocks, millis(percentile(delays, 50)), millis(percentile(delays, 90)),
			millis(percentile(delays, 99)), millis(percentile(delays, 100)), float64(stored.Heights)/took.Seconds()))
	return nil
}
