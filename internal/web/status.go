package web

import (
	"net/http"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// The types in this file are the body of /api/status, which users'
// dashboards read. Fields are only ever added.

type status struct {
	ChainID          string           `json:"chain_id"`
	ChainGenesis     int64            `json:"chain_genesis"`
	ChainGenesisTime time.Time        `json:"chain_genesis_time,omitzero"`
	TipTime          time.Time        `json:"tip_time,omitzero"`
	StartHeight      int64            `json:"start_height"`
	EndHeight        int64            `json:"end_height"`
	Tip              int64            `json:"tip"`
	BlocksPerSec     float64          `json:"blocks_per_sec"`
	GeneratedAt      time.Time        `json:"generated_at"`
	Endpoints        []endpointStatus `json:"endpoints"`
	Handlers         []handlerStatus  `json:"handlers"`
	CurrentRun       *runStatus       `json:"current_run,omitempty"`
	Lifetime         lifetimeStatus   `json:"lifetime_stats,omitzero"`
	RecentRuns       []runStatus      `json:"recent_runs,omitempty"`
	DBSizeBytes      int64            `json:"db_size_bytes"`

	State    monitor.State     `json:"state"`
	Lag      int64             `json:"lag"`
	Problems []monitor.Problem `json:"problems"`
}

type endpointStatus struct {
	URL          string          `json:"url"`
	Kind         string          `json:"kind"`
	Earliest     int64           `json:"earliest"`
	EarliestTime time.Time       `json:"earliest_time,omitzero"`
	Latest       int64           `json:"latest"`
	LatestTime   time.Time       `json:"latest_time,omitzero"`
	Disabled     bool            `json:"disabled"`
	Reason       string          `json:"reason,omitempty"`
	Metrics      endpointMetrics `json:"metrics"`

	Name   string         `json:"name"`
	Health monitor.Health `json:"health"`
}

type endpointMetrics struct {
	InFlight       int     `json:"in_flight"`
	MaxInFlight    int     `json:"max_in_flight"`
	TotalRequests  int64   `json:"total_requests"`
	TotalErrors    int64   `json:"total_errors"`
	RequestsPerSec float64 `json:"requests_per_sec"`
	P50            float64 `json:"latency_p50_ms"`
	P95            float64 `json:"latency_p95_ms"`
	P99            float64 `json:"latency_p99_ms"`
}

type handlerStatus struct {
	Name           string           `json:"name"`
	EventTypes     []string         `json:"event_types"`
	Ranges         span.Set         `json:"ranges"`
	Gaps           span.Set         `json:"gaps"`
	WindowPct      float64          `json:"window_pct"`
	ChainPct       float64          `json:"chain_pct"`
	CoveredStart   int64            `json:"covered_start"`
	CoveredEnd     int64            `json:"covered_end"`
	DataFrom       time.Time        `json:"data_from,omitzero"`
	DataTo         time.Time        `json:"data_to,omitzero"`
	RowCounts      map[string]int64 `json:"row_counts"`
	FailureCount   int64            `json:"failure_count"`
	RetryingCount  int64            `json:"retrying_count"`
	PermanentCount int64            `json:"permanent_count"`
	MaxRetries     int              `json:"max_retries"`
	FailedRanges   span.Set         `json:"failed_ranges,omitempty"`

	ExpiredRanges span.Set   `json:"expired_ranges,omitempty"`
	Unlisted      span.Range `json:"unlisted,omitzero"` // the heights that the lists leave out
}

type runStatus struct {
	ID            int64     `json:"id"`
	StartedAt     time.Time `json:"started_at"`
	LastHeartbeat time.Time `json:"last_heartbeat"`
	EndedAt       time.Time `json:"ended_at,omitzero"`
	DurationSec   float64   `json:"duration_sec"`
	BlocksIndexed int64     `json:"blocks_indexed"`
	RowsWritten   int64     `json:"rows_written"`
	EndReason     string    `json:"end_reason,omitempty"`
}

type lifetimeStatus struct {
	FirstStartedAt time.Time `json:"first_started_at,omitzero"`
	TotalSeconds   float64   `json:"total_seconds"`
	TotalBlocks    int64     `json:"total_blocks"`
	TotalRows      int64     `json:"total_rows"`
	TotalRuns      int64     `json:"total_runs"`
}

func (s *Server) serveStatus(w http.ResponseWriter, r *http.Request) {
	if now, coverage, err := s.read(r); !failed(w, err) {
		writeJSON(w, newStatus(now, coverage, r.URL.Query().Get("ranges") == "all"))
	}
}

// read returns the status, and a coverage for each of its handlers.
func (s *Server) read(r *http.Request) (monitor.Status, []monitor.Coverage, error) {
	now, err := s.opts.Monitor.Snapshot(r.Context())
	if err != nil {
		return now, nil, err
	}
	coverage, err := s.opts.Monitor.Coverage(r.Context())
	now.Handlers = now.Handlers[:min(len(now.Handlers), len(coverage))]
	return now, coverage, err
}

// nodes leaves out the wallet providers, so that positions are those of network.endpoints.
func nodes(s monitor.Status) []monitor.Endpoint {
	return slices.DeleteFunc(slices.Clone(s.Endpoints), func(e monitor.Endpoint) bool { return e.Wallet })
}

func newStatus(s monitor.Status, coverage []monitor.Coverage, allRanges bool) status {
	c, l := s.Chain, s.Lifetime
	out := status{
		ChainID: c.ID, ChainGenesis: max(c.Genesis, 1), ChainGenesisTime: c.GenesisTime, TipTime: c.TipTime,
		StartHeight: c.Start, EndHeight: c.End, Tip: c.Tip, Lag: c.Lag, State: s.State, Problems: s.Problems,
		BlocksPerSec: lastMinute(s.Rates.BlockHistory), GeneratedAt: s.At.UTC(), DBSizeBytes: s.Database.SizeBytes,
		Lifetime:  lifetimeStatus{l.FirstStartedAt, l.Duration.Seconds(), l.Blocks, l.Rows, l.Runs},
		Endpoints: []endpointStatus{},
	}
	for _, e := range nodes(s) {
		out.Endpoints = append(out.Endpoints, endpointStatus{
			Name: e.Name, URL: e.URL, Kind: e.Kind, Health: e.Health, Disabled: !e.InUse(), Reason: e.Reason,
			Earliest: e.Earliest, EarliestTime: e.EarliestTime, Latest: e.Latest, LatestTime: e.LatestTime,
			Metrics: endpointMetrics{e.Load.InFlight, e.MaxInFlight, e.Requests, e.Errors, lastMinute(e.History.PerSec), e.Load.P50, e.Load.P95, e.Load.P99},
		})
	}
	for i, h := range s.Handlers {
		out.Handlers = append(out.Handlers, newHandlerStatus(h, coverage[i], span.Range{From: out.ChainGenesis, To: c.Tip}, allRanges))
	}
	for _, r := range s.Runs {
		run := runStatus{r.ID, r.StartedAt, r.Heartbeat, r.EndedAt, r.Duration().Seconds(), r.Blocks, r.Rows, r.EndReason}
		out.RecentRuns = append(out.RecentRuns, run)
		if r.Current {
			out.CurrentRun = &run
		}
	}
	return out
}

func newHandlerStatus(h monitor.Handler, c monitor.Coverage, chain span.Range, allRanges bool) handlerStatus {
	var unlisted span.Set
	if !allRanges {
		unlisted = middleOf(c.Indexed, c.Expired, c.Dead, c.Dismissed)
	}
	listed := span.Set{{From: 1, To: span.MaxHeight}}.Subtract(unlisted)
	indexed := listed.Intersect(c.Indexed)
	expired := listed.Intersect(c.Expired).Subtract(indexed)
	lettered := listed.Intersect(c.Dead).Union(listed.Intersect(c.Dismissed)).Subtract(indexed)
	out := handlerStatus{
		Name: h.Name, EventTypes: append([]string{}, h.EventTypes...), DataFrom: h.DataFrom, DataTo: h.DataTo,
		Ranges: orNull(indexed), Gaps: orNull(listed.Within(c.Window).Subtract(indexed).Subtract(lettered).Subtract(expired)),
		FailedRanges: lettered, ExpiredRanges: expired,
		WindowPct: h.Percent(), ChainPct: monitor.Handler{Window: chain, Indexed: c.Indexed.Count(chain)}.Percent(),
		// A dismissed height is still a hole that nothing will retry.
		RetryingCount: h.Letters.Retrying, PermanentCount: h.Letters.Permanent + h.Letters.Dismissed,
		FailureCount: h.Letters.Open() + h.Letters.Dismissed, MaxRetries: h.MostAttempts, RowCounts: map[string]int64{},
	}
	if len(unlisted) > 0 {
		out.Unlisted = unlisted[0]
	}
	if hull := c.Indexed.Hull(); !hull.Empty() {
		out.CoveredStart, out.CoveredEnd = hull.From, hull.To
	}
	for _, t := range h.Tables {
		out.RowCounts[t.Name] = t.Rows
	}
	return out
}

// listedRanges is how many ranges of a set are listed at each of its ends.
const listedRanges = 5000

// middleOf returns the one stretch of heights, if any, that must go for each set to fit its list.
func middleOf(sets ...span.Set) span.Set {
	var middles span.Set
	for _, s := range sets {
		if len(s) > 2*listedRanges {
			middles = middles.Add(s[listedRanges : len(s)-listedRanges].Hull())
		}
	}
	return span.NewSet(middles.Hull())
}

func orNull(s span.Set) span.Set {
	if len(s) == 0 {
		return nil
	}
	return s
}

// lastMinute averages the end of a series that has a point a second.
func lastMinute(series []float64) (mean float64) {
	series = series[max(len(series)-60, 0):]
	for _, v := range series {
		mean += v / float64(len(series))
	}
	return mean
}
