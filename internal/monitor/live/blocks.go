package live

import (
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// A reading that took longer than cheapReading is shared by all who ask before
// the next sample. Summing up a coverage cut by 100,000 dead letters takes tens of milliseconds.
const cheapReading = 5 * time.Millisecond

// blocksReading is the pipeline at one moment, with its coverage summed up.
type blocksReading struct {
	Progress
	handlers []monitor.Handler
	head     int64 // the sum of the handlers' highest stored heights
}

func (m *Monitor) readBlocks(blocks Blocks) *blocksReading {
	began := time.Now()
	r := &blocksReading{Progress: blocks.Progress()}
	r.Chain.Lag = 0
	for _, c := range blocks.Coverage() {
		c = c.Disjoint()
		r.handlers = append(r.handlers, monitor.Handler{
			Name: c.Handler, EventTypes: r.EventTypes[c.Handler], Window: c.Window,
			Indexed: c.Indexed.Len(), Dead: c.Dead.Len(), Dismissed: c.Dismissed.Len(), Unreachable: c.Unreachable.Len(),
		})
		head := c.Window.From - 1
		if len(c.Indexed) > 0 {
			head = c.Indexed.Hull().To
		}
		r.head, r.Chain.Lag = r.head+head, max(r.Chain.Lag, c.Window.To-head)
	}
	if time.Since(began) > cheapReading {
		m.costly.Store(r)
	} else {
		m.costly.Store(nil)
	}
	return r
}

// addBlocks fills in the pipeline's part of a snapshot.
func (m *Monitor) addBlocks(s *monitor.Snapshot, blocks Blocks) Progress {
	r := m.costly.Load()
	if r == nil {
		r = m.readBlocks(blocks)
	}
	s.State, s.Reason, s.Chain, s.Workers = r.State, r.Reason, r.Chain, r.Workers
	s.Warnings, s.Handlers = slices.Clone(r.Warnings), slices.Clone(r.handlers)
	return r.Progress
}
