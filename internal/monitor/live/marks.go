package live

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	// lagGrace lets the first blocks be stored after a start or a pause, before lag is a problem.
	lagGrace = 10 * time.Second
	// tipChurn is more heights than are missing at the tip for a moment while all is well.
	tipChurn = 64
	// lettersQuiet is the time without new dead letters after which further ones are news again.
	lettersQuiet = 30 * time.Minute
)

// marks are the moments that problems are timed from.
type marks struct {
	state      monitor.State
	stateSince time.Time
	heldAt     time.Time // when it was last starting, paused or benchmarking
	lagSince   time.Time // zero while the lag is within its limit

	historyAt     time.Time // when the backfill last came nearer its end, or had nothing to do
	fewestMissing int64

	letters       int64     // the open dead letters
	lettersRoseAt time.Time // when they last became more
	lettersSince  time.Time // when the latest spate of them began
}

func (k *marks) update(s monitor.Status, limits Limits) {
	if s.State != k.state {
		k.state = s.State
		k.stateSince = s.At
	}
	held := s.State == monitor.Starting || s.State == monitor.Paused || s.State == monitor.Benchmarking
	if held {
		k.heldAt = s.At
	}
	if s.Chain.Lag <= limits.Lag {
		k.lagSince = time.Time{}
	} else if k.lagSince.IsZero() || held {
		k.lagSince = s.At
	}
	k.updateHistory(s)
	k.updateLetters(s)
}

func (k *marks) lagging(now time.Time) bool {
	return !k.lagSince.IsZero() && now.Sub(k.lagSince) >= lagGrace
}

// updateHistory goes by the heights that are missing, since those stored also grow with the tip.
func (k *marks) updateHistory(s monitor.Status) {
	var missing int64
	for _, h := range s.Handlers {
		missing += h.Missing()
	}
	idle := s.State != monitor.Backfilling && s.State != monitor.Waiting
	switch {
	case idle || missing == 0 || missing < k.fewestMissing || k.historyAt.IsZero():
		k.historyAt = s.At
		k.fewestMissing = missing
	case missing > k.fewestMissing+tipChurn*int64(len(s.Handlers)):
		k.fewestMissing = missing // there is more to do than there was
	}
}

func (k *marks) updateLetters(s monitor.Status) {
	open := s.Dead.Open()
	if open == 0 {
		k.lettersSince = time.Time{}
	}
	if open > k.letters {
		if k.letters == 0 || s.At.Sub(k.lettersRoseAt) >= lettersQuiet {
			k.lettersSince = s.At
		}
		k.lettersRoseAt = s.At
	}
	k.letters = open
}
