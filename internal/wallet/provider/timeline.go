package provider

import (
	"context"
	"sync"
	"time"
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
// head if there is none. It looks no further back than it must, since nodes
// drop old blocks.
func (l *Timeline) Search(ctx context.Context, first, head int64, t time.Time) (int64, error) {
	// Block low is before t, or below first. Block high is not, or is the head.
	var low int64
	high, step := head, int64(1)
	for ; ; step *= 4 {
		if low = (head - step) &^ (step - 1); low < first {
			low = first - 1
			break
		}
		at, err := l.probe(ctx, low)
		if err != nil {
			return 0, err
		}
		if at.Before(t) {
			break
		}
		high = low
	}
	for step *= 4; high-low > 1; step /= 2 {
		middle := (low + step) &^ (step - 1)
		if middle >= high {
			continue
		}
		at, err := l.probe(ctx, middle)
		if err != nil {
			return 0, err
		}
		if at.Before(t) {
			low = middle
		} else {
			high = middle
		}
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
