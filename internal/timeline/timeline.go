package provider

import (
	"context"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

const maxProbes = 4096

// Timeline finds blocks by time on a node that can only say when a block was
// made. Its probes fall on round numbers, so searches share most of them.
type Timeline struct {
	// TimeOf returns a block's time.
	TimeOf func(ctx context.Context, block int64) (time.Time, error)

	mu     sync.Mutex
	probes map[int64]time.Time
}

// Search returns the first block from first to head that is not before t, or
// head if there is none. Nodes drop old blocks, so it looks little further back
// than it must, and fails for a missing block only if the answer borders on it.
func (l *Timeline) Search(ctx context.Context, first, head int64, t time.Time) (int64, error) {
	// Block low is before t, missing, or below first. Block high is not, or is the head.
	low, high, step := first-1, head, int64(1)
	var missing fleet.Class
	narrow := func(block int64) error {
		at, err := l.probe(ctx, block)
		switch class := fleet.ClassOf(err); {
		case err != nil && class != fleet.Pruned && class != fleet.NoResults:
			return err
		case err != nil || at.Before(t):
			low, missing = block, class
		default:
			high = block
		}
		return nil
	}
	for ; low < first && (head-step)&^(step-1) >= first; step *= 4 {
		if err := narrow((head - step) &^ (step - 1)); err != nil {
			return 0, err
		}
	}
	for step *= 4; high-low > 1; step /= 2 {
		if middle := (low + step) &^ (step - 1); middle < high {
			if err := narrow(middle); err != nil {
				return 0, err
			}
		}
	}
	if missing != "" {
		return 0, fleet.Faultf(missing, "the node lacks block %d: add one that keeps older blocks, or ask for less history", low)
	}
	return high, nil
}

func (l *Timeline) probe(ctx context.Context, block int64) (time.Time, error) {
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
