// Package timeline finds a block by its time, on any chain.
package timeline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

const maxProbes = 4096

// ErrBeforeOldest means that a time may lie before the oldest block that the node holds.
var ErrBeforeOldest = errors.New("the node holds no block that old")

// Timeline finds blocks by time on a node that can only say when a block was
// made. Its probes fall on round numbers, so searches share most of them.
type Timeline struct {
	// TimeOf returns a block's time. For a block that the node lacks, its error has the class
	// fleet.Pruned or fleet.NoResults.
	TimeOf func(ctx context.Context, block int64) (time.Time, error)

	mu     sync.Mutex
	probes map[int64]time.Time
}

// Search returns the first block from first to head that is not before t, or head if there is none.
// Nodes drop old blocks, so it looks little further back than it must. If the node lacks the block
// before the answer, it returns the answer with ErrBeforeOldest, since that block may be the true one.
func (l *Timeline) Search(ctx context.Context, first, head int64, t time.Time) (int64, error) {
	low := first - 1        // a block that is before t, missing, or below first
	high := head            // a block that is not before t, or the head
	var missing fleet.Class // why low is missing, if it is
	narrow := func(block int64) error {
		at, err := l.Time(ctx, block)
		switch class := fleet.ClassOf(err); {
		case err != nil && class != fleet.Pruned && class != fleet.NoResults:
			return err
		case err != nil || at.Before(t):
			low = block
			missing = class
		default:
			high = block
		}
		return nil
	}
	// Go back from the head in growing steps until t is passed, and then halve the step.
	step := int64(1)
	for ; low < first && roundDown(head-step, step) >= first; step *= 4 {
		if err := narrow(roundDown(head-step, step)); err != nil {
			return 0, err
		}
	}
	for step *= 4; high-low > 1; step /= 2 {
		if middle := roundDown(low+step, step); middle < high {
			if err := narrow(middle); err != nil {
				return 0, err
			}
		}
	}
	if missing != "" {
		detail := fmt.Sprintf("the node lacks block %d: add one that keeps older blocks, or ask for less history", low)
		return high, &fleet.Fault{Class: missing, Detail: detail, Cause: ErrBeforeOldest}
	}
	return high, nil
}

// roundDown rounds to a multiple of step, which is a power of two.
func roundDown(block, step int64) int64 { return block &^ (step - 1) }

// Time is TimeOf, but asks for no block twice.
func (l *Timeline) Time(ctx context.Context, block int64) (time.Time, error) {
	l.mu.Lock()
	at, known := l.probes[block]
	l.mu.Unlock()
	if known {
		return at, nil
	}
	at, err := l.TimeOf(ctx, block)
	if err != nil {
		return at, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.probes == nil || len(l.probes) >= maxProbes {
		l.probes = map[int64]time.Time{}
	}
	l.probes[block] = at
	return at, nil
}
