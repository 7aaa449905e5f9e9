package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	dateTimeout  = 3 * time.Second
	maxKeptDates = 64
)

// windowDates are the times of the first and the last block of a window, where some node has them.
type windowDates struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

// blockDates keeps what the nodes have said, so that a height is asked for once.
type blockDates struct {
	mu    sync.Mutex
	known map[int64]time.Time
}

// serveDates gives the dates of each handler's window, by its name.
func (s *Server) serveDates(w http.ResponseWriter, r *http.Request) {
	now, err := s.opts.Monitor.Snapshot(r.Context())
	if failed(w, err) {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), dateTimeout)
	defer cancel()
	asked := map[int64]time.Time{}
	dateOf := func(height int64) time.Time {
		if _, done := asked[height]; !done {
			asked[height] = s.dateOf(ctx, now, height)
		}
		return asked[height]
	}
	dates := map[string]windowDates{}
	for _, h := range now.Handlers {
		if !h.Window.Empty() {
			dates[h.Name] = windowDates{dateOf(h.Window.From), dateOf(h.Window.To)}
		}
	}
	writeJSON(w, dates)
}

// dateOf returns a block's time, or zero. It asks a node only if the status does not tell.
func (s *Server) dateOf(ctx context.Context, now monitor.Status, height int64) time.Time {
	told := map[int64]time.Time{now.Chain.Genesis: now.Chain.GenesisTime}
	for _, e := range now.Endpoints {
		if e.InUse() && e.EarliestTime.Unix() > 0 {
			told[e.Earliest] = e.EarliestTime
		}
	}
	told[now.Chain.Tip] = now.Chain.TipTime
	if !told[height].IsZero() || s.opts.BlockTime == nil {
		return told[height]
	}
	d := &s.dates
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known[height].IsZero() {
		if d.known == nil || len(d.known) >= maxKeptDates {
			d.known = map[int64]time.Time{}
		}
		d.known[height] = s.opts.BlockTime(ctx, height)
	}
	return d.known[height]
}
