package web

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

func (s *Server) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// collector reads the monitor at each scrape.
type collector struct{ *Server }

// Describe is empty, since which metrics there are depends on what the process runs.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx := context.Background()
	m := emitter(out)
	s, err := c.opts.Monitor.Snapshot(ctx)
	if err != nil {
		return
	}
	m.gauge("build_info", "Always 1.", 1, label{"version", s.Process.Version}, label{"chain_id", s.Chain.ID})
	m.gauge("state", "1 for what the process is doing.", 1, label{"state", string(s.State)})
	m.gauge("ready", "1 if /readyz passes.", flag(len(s.Unready()) == 0))
	m.gauge("healthy", "1 if basalt status -check passes.", flag(len(s.Unhealthy()) == 0))
	for _, p := range s.Problems {
		m.gauge("problem", "1 for each thing that is wrong now.", 1, label{"kind", string(p.Kind)}, label{"subject", p.Subject}, label{"severity", string(p.Severity)})
	}
	m.gauge("warnings", "Ongoing faults shown to the operator.", float64(len(s.Warnings)))
	m.gauge("database_up", "1 if PostgreSQL answers.", flag(s.Database.Error == ""))
	m.gauge("database_size_bytes", "Size of the tables and their indexes.", float64(s.Database.SizeBytes))
	m.byState("dead_letters", "Dead letters, of heights and jobs.",
		states{"retrying": s.Dead.Retrying, "permanent": s.Dead.Permanent, "dismissed": s.Dead.Dismissed})
	for _, e := range s.Endpoints {
		m.endpoint(e)
	}
	for _, sink := range s.Sinks {
		m.sink(sink)
	}
	if s.Process.Blocks {
		m.blocks(s)
	}
	if s.Process.Wallets {
		m.wallets(s.Wallets)
	}
	if s.Database.Error == "" {
		snapshotters, _ := c.snapshotters(ctx) // their metrics are then absent
		for _, snapshotter := range snapshotters {
			m.snapshots(snapshotter)
		}
	}
}

func (m emitter) blocks(s monitor.Status) {
	m.gauge("tip_height", "Highest height that a node has.", float64(s.Chain.Tip))
	if !s.Chain.TipTime.IsZero() {
		m.gauge("tip_timestamp_seconds", "Header time of the tip.", float64(s.Chain.TipTime.Unix()))
	}
	m.gauge("lag_blocks", "Heights of the window above the highest that is stored.", float64(s.Chain.Lag))
	m.counter("rewinds_total", "Rollbacks and forks that this process has followed.", s.Chain.Rewinds)
	m.counter("replaced_heights_total", "Stored heights that this process removed since they were not the chain's.", s.Chain.Replaced)
	m.counter("blocks_indexed_total", "Blocks stored by this process.", s.Rates.BlocksTotal)
	m.counter("rows_written_total", "Rows stored by this process.", s.Rates.RowsTotal)
	m.counter("read_bytes_total", "Bytes read from the nodes.", s.Rates.BytesTotal)
	m.gauge("fetch_workers", "Fetch workers.", float64(s.Workers.Count))
	m.gauge("fetch_batch_size", "Heights in a fetch.", float64(s.Workers.BatchSize))
	for on, share := range map[string]float64{"nodes": s.Waits.Nodes, "decoding": s.Waits.Decoding, "database": s.Waits.Database} {
		m.gauge("fetch_time_ratio", "Share of the fetch workers' recent time.", share, label{"on", on})
	}
	for _, h := range s.Handlers {
		m.byState("heights", "Heights of the window.",
			states{"indexed": h.Indexed, "missing": h.Missing(), "dead": h.Dead, "dismissed": h.Dismissed, "unreachable": h.Unreachable, "expired": h.Expired},
			label{"handler", h.Name})
	}
}

func (m emitter) endpoint(e monitor.Endpoint) {
	name, kind := label{"endpoint", e.Name}, label{"kind", e.Kind}
	m.gauge("endpoint_up", "1 if the endpoint takes work.", flag(e.InUse()), name, kind)
	m.gauge("endpoint_in_flight", "Requests under way.", float64(e.Load.InFlight), name, kind)
	m.counter("endpoint_requests_total", "Requests made.", e.Requests, name, kind)
	for _, c := range e.ByClass {
		m.counter("endpoint_errors_total", "Failures, by class.", c.Count, name, kind, label{"class", c.Class})
	}
	for percentile, ms := range map[string]float64{"50": e.Load.P50, "95": e.Load.P95, "99": e.Load.P99} {
		if ms > 0 {
			m.gauge("endpoint_latency_seconds", "Latency of recent requests.", ms*time.Millisecond.Seconds(), name, kind, label{"percentile", percentile})
		}
	}
	if !e.Wallet {
		m.gauge("endpoint_earliest_height", "Lowest height that the node holds.", float64(e.Earliest), name, kind)
		m.gauge("endpoint_latest_height", "Highest height that the node holds.", float64(e.Latest), name, kind)
		m.counter("endpoint_rendered_heights_total", "Heights whose results the node was asked for.", e.Rendered, name, kind)
		m.counter("endpoint_wasted_heights_total", "Rendered heights that were not used.", e.Wasted, name, kind)
	}
}

func (m emitter) wallets(w monitor.WalletSummary) {
	m.byState("wallets", "Wallets.",
		states{"synced": w.Synced, "failed": w.Failed, "blacklisted": w.Blacklisted, "pending": w.Total - w.Synced - w.Failed - w.Blacklisted})
	for _, q := range w.Queues {
		m.byState("jobs", "Jobs in a queue.", states{"waiting": q.Waiting, "running": q.Running, "scheduled": q.Scheduled}, label{"queue", q.Name})
	}
}

func (m emitter) snapshots(s monitor.Snapshotter) {
	status := newSnapshotterStatus(s)
	m.byState("snapshot_dates", "Dates of a snapshotter.",
		states{"ok": int64(len(status.Covered)), "missing": int64(len(status.Missing)), "failed": int64(len(status.Failed))},
		label{"snapshotter", s.Name})
}

type (
	emitter chan<- prometheus.Metric
	label   struct{ name, value string }
	states  map[string]int64
)

func (m emitter) gauge(name, help string, value float64, labels ...label) {
	m.emit(prometheus.GaugeValue, name, help, value, labels)
}

func (m emitter) counter(name, help string, value int64, labels ...label) {
	m.emit(prometheus.CounterValue, name, help, float64(value), labels)
}

func (m emitter) byState(name, help string, counts states, labels ...label) {
	for state, count := range counts {
		m.gauge(name, help, float64(count), append([]label{{"state", state}}, labels...)...)
	}
}

func (m emitter) emit(kind prometheus.ValueType, name, help string, value float64, labels []label) {
	fixed := prometheus.Labels{}
	for _, l := range labels {
		fixed[l.name] = text.Clean(l.value) // a value that is not UTF-8 would be refused
	}
	m <- prometheus.MustNewConstMetric(prometheus.NewDesc("basalt_"+name, help, nil, fixed), kind, value)
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
