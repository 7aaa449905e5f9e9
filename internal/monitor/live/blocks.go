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
	coverage []monitor.Coverage
	handlers []monitor.Handler
	head     int64 // the sum of the handlers' highest stored heights
}

func (m *Monitor) readBlocks(blocks Blocks) *blocksReading {
	began := time.Now()
	r := &blocksReading{Progress: blocks.Progress(), coverage: blocks.Coverage()}
	r.Chain.Lag = 0
	for _, c := range r.coverage {
		c = c.Disjoint()
		r.handlers = append(r.handlers, monitor.Handler{
			Name: c.Handler, EventTypes: r.EventTypes[c.Handler], Window: c.Window,
			Indexed: c.Indexed.Len(), Expired: c.Expired.Len(), Dead: c.Dead.Len(), Dismissed: c.Dismissed.Len(), Unreachable: c.Unreachable.Len(),
		})
		head := max(c.Window.From-1, c.Expired.Hull().To)
		if len(c.Indexed) > 0 {
			head = c.Indexed.Hull().To
		}
		r.head += head
		r.Chain.Lag = max(r.Chain.Lag, c.Window.To-head)
	}
	if time.Since(began) > cheapReading {
		m.costly.Store(r)
	} else {
		m.costly.Store(nil)
	}
	return r
}

// addBlocks fills in the pipeline's part of a status.
func (m *Monitor) addBlocks(s *monitor.Status, blocks Blocks) Progress {
	r := m.costly.Load()
	if r == nil {
		r = m.readBlocks(blocks)
	}
	s.State = r.State
	s.Reason = r.Reason
	s.Chain = r.Chain
	s.Workers = r.Workers
	s.Problems = append(s.Problems, r.Problems...)
	s.Handlers = slices.Clone(r.handlers)
	return r.Progress
}
