package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

type historySample struct {
	At             time.Time `json:"at"`
	InFlight       int       `json:"in_flight"`
	RequestsPerSec float64   `json:"requests_per_sec"`
	P50            float64   `json:"latency_p50_ms"`
	P99            float64   `json:"latency_p99_ms"`
	TotalErrors    int64     `json:"total_errors"`
}

func (s *Server) serveHistory(w http.ResponseWriter, r *http.Request) {
	now, err := s.opts.Monitor.Snapshot(r.Context())
	if failed(w, err) {
		return
	}
	endpoints := nodes(now)
	idx := r.URL.Query().Get("idx")
	url := strings.TrimRight(r.URL.Query().Get("url"), "/")
	var at int
	if idx == "" && url != "" {
		at = slices.IndexFunc(endpoints, func(e monitor.Endpoint) bool { return e.URL == url })
		if at < 0 {
			http.Error(w, "no endpoint has that url; give it as /api/status shows it, or use idx", http.StatusNotFound)
			return
		}
	} else {
		at, err = strconv.Atoi(idx)
		if err != nil || at < 0 || at >= len(endpoints) {
			http.Error(w, fmt.Sprintf("give url, or idx from 0 to below %d", len(endpoints)), http.StatusBadRequest)
			return
		}
	}
	detail, err := s.opts.Monitor.Endpoint(r.Context(), endpoints[at].Name)
	if failed(w, err) {
		return
	}
	samples := make([]historySample, len(detail.Samples))
	for i, sample := range detail.Samples {
		samples[i] = historySample{sample.At.UTC(), sample.InFlight, sample.PerSec, sample.P50, sample.P99, sample.Errors}
	}
	writeJSON(w, samples)
}
