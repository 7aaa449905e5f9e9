package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/sim"
)

func dense(ctx context.Context, l *lab, blocks int64) error {
	return l.versus(ctx, newCourse(sim.Dense, blocks, sim.NodeOptions{}), l.theirs())
}

func sparse(ctx context.Context, l *lab, blocks int64) error {
	fmt.Println("Nine blocks in ten are empty; the node serves 4 requests at once, at 1 ms a call.")
	return l.versus(ctx, newCourse(sim.Sparse, blocks, sim.NodeOptions{Slots: 4, CallCost: time.Millisecond}), l.theirs())
}

func roundTrip(ctx context.Context, l *lab, blocks int64) error {
	fmt.Println("Dense blocks, with 50 ms added to every request.")
	return l.versus(ctx, newCourse(sim.Dense, blocks, sim.NodeOptions{RoundTrip: 50 * time.Millisecond}), l.theirs())
}

// versus races Basalt against the floor and, if there is one, the peer. It closes the course.
func (l *lab) versus(ctx context.Context, c course, peer program) error {
	defer c.node.Close()
	blocks := c.chain.Tip()
	ours, theirs := l.entrant(ctx, l.ours(), c, blocks), l.entrant(ctx, peer, c, blocks)
	floor := &entrant{name: "floor", blocks: blocks, run: func() (sample, error) { return l.floor(ctx, c) }}
	entrants := []*entrant{floor, ours}
	if l.peer != "" {
		entrants = append(entrants, theirs)
	}
	if err := l.race(entrants...); err != nil {
		return err
	}
	fmt.Printf("Every run stored the truth. Basalt takes %.1f times the floor, which only reads the replies.\n", ratio(ours.wall(), floor.wall()))
	if l.peer != "" {
		fmt.Printf("Basalt is %.1f times as fast as lava-indexer, in %d MiB against %d. (Basalt is timed to its exit, lava-indexer to its last commit.)\n",
			ratio(theirs.wall(), ours.wall()), ours.peak()/mib, theirs.peak()/mib)
	}
	return nil
}

func scale(ctx context.Context, l *lab, blocks int64) error {
	c := newCourse(sim.Dense, 10*blocks, sim.NodeOptions{})
	defer c.node.Close()
	small, big := l.entrant(ctx, l.ours(), c, blocks), l.entrant(ctx, l.ours(), c, 10*blocks)
	if err := l.race(small, big); err != nil {
		return err
	}
	fmt.Printf("Ten times the blocks take %.1f times the time and %.2f times the memory.\n",
		ratio(big.wall(), small.wall()), float64(big.peak())/float64(small.peak()))
	return nil
}

// bulky shows that memory does not follow the size of blocks. The peer would need gigabytes for each batch.
func bulky(ctx context.Context, l *lab, blocks int64) error {
	fmt.Println("About 10,000 payments and 33 MB in every block.")
	shape := sim.Dense
	shape.Payments, shape.Bodies = 10_000, 4
	c := newCourse(shape, blocks, sim.NodeOptions{})
	defer c.node.Close()
	return l.race(l.entrant(ctx, l.ours(), c, blocks))
}

// tuned tries a grid of the peer's settings on a third of the blocks, then races the best.
func tuned(ctx context.Context, l *lab, blocks int64) error {
	if l.peer == "" {
		return errors.New("this scenario needs PEER=<path to a lava-indexer binary>")
	}
	c := newCourse(sim.Dense, blocks, sim.NodeOptions{})
	var best program
	var fastest time.Duration
	for _, workers := range []int{2, 4, 8, 16} {
		for _, batch := range []int{1, 5, 20, 50} {
			peer := l.theirs(fmt.Sprint("INDEXER_FETCH_WORKERS=", workers), fmt.Sprint("INDEXER_FETCH_BATCH_SIZE=", batch))
			s, err := l.backfill(ctx, peer, c, (blocks+2)/3)
			if err != nil {
				c.node.Close()
				return err
			}
			fmt.Printf("  fetch_workers %2d, fetch_batch_size %2d: %s\n", workers, batch, seconds(s.wall))
			if fastest == 0 || s.wall < fastest {
				best, fastest = peer, s.wall
			}
		}
	}
	fmt.Println("lava-indexer runs with", best.env[:2])
	return l.versus(ctx, c, best)
}
