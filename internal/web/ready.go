package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/text"
)

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	snapshot, err := s.opts.Monitor.Snapshot(r.Context())
	if failed(w, err) {
		return
	}
	if reasons := unready(snapshot, s.opts.StallTimeout); len(reasons) > 0 {
		http.Error(w, strings.Join(reasons, "\n"), http.StatusServiceUnavailable)
		return
	}
	writeText(w, "ok")
}

// unready lists why the process is not doing its work, a line each.
func unready(s monitor.Snapshot, stallTimeout time.Duration) []string {
	var reasons []string
	add := func(format string, args ...any) { reasons = append(reasons, text.Clean(fmt.Sprintf(format, args...))) }
	if s.State == monitor.Starting || s.State == monitor.Draining {
		add("%s", strings.TrimSuffix(string(s.State)+": "+s.Reason, ": "))
	}
	if s.Database.Error != "" {
		add("the database is away: %s", s.Database.Error)
	} else if s.State == monitor.Waiting && strings.HasPrefix(s.Reason, "the database") {
		add("%s", s.Reason) // it answers, but is full or read-only
	}
	if !s.Process.Blocks || s.State == monitor.Done {
		return reasons
	}
	if !slices.ContainsFunc(s.Endpoints, answers) {
		add("no node answers: %s", describeNodes(s.Endpoints))
	}
	if c := s.Chain; c.End == 0 && len(reasons) == 0 {
		// A node that is catching up has an old tip too, but one that moves.
		tipAge, held := s.At.Sub(c.TipTime), s.State == monitor.Paused || s.State == monitor.Benchmarking
		switch {
		case !c.TipTime.IsZero() && tipAge > stallTimeout && s.At.Sub(c.TipMovedAt) > stallTimeout:
			add("the tip has stalled: block %d is %s old", c.Tip, tipAge.Round(time.Second))
		case c.Lag > 0 && !held && !c.AdvancedAt.IsZero() && s.At.Sub(c.AdvancedAt) > stallTimeout:
			add("indexing has stalled %d blocks below the tip for %s", c.Lag, s.At.Sub(c.AdvancedAt).Round(time.Second))
		}
	}
	return reasons
}

func inUse(e monitor.Endpoint) bool {
	return e.Health == monitor.Healthy || e.Health == monitor.Degraded
}

func answers(e monitor.Endpoint) bool { return !e.Wallet && inUse(e) }

func describeNodes(endpoints []monitor.Endpoint) string {
	var nodes []string
	for _, e := range endpoints {
		if !e.Wallet {
			nodes = append(nodes, strings.TrimSuffix(fmt.Sprintf("%s is %s (%s)", e.Name, e.Health, e.Reason), " ()"))
		}
	}
	return strings.Join(nodes, "; ")
}
