package live

import (
	"context"
	"runtime/metrics"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Snapshot implements monitor.Monitor. It never fails.
func (m *Monitor) Snapshot(context.Context) (monitor.Status, error) { return m.status(), nil }

func (m *Monitor) status() monitor.Status {
	src := m.plugged()
	s := monitor.Status{At: time.Now(), Process: m.process}
	s.Endpoints, s.Problems = src.describeEndpoints()
	s.Process.Blocks, s.Process.Wallets = src.blocks != nil, src.wallets != nil
	s.Process.MemoryBytes = memoryInUse()
	s.Process.Unsaved = src.unsaved != nil && src.unsaved()
	if src.sinks != nil {
		s.Sinks = src.sinks()
	}

	var progress Progress
	switch {
	case src.blocks != nil:
		progress = m.addBlocks(&s, src.blocks)
		progress.Totals = progress.Totals.after(src.earlier)
	case src.wallets != nil:
		s.State = monitor.Syncing
	default:
		s.State = monitor.Done
	}
	for _, list := range src.problems {
		s.Problems = append(s.Problems, list()...)
	}
	m.addRemembered(&s, progress)

	if src.benchmark != nil && s.State != monitor.Draining {
		if run := src.benchmark.Benchmark().Current; run != nil && run.State == monitor.BenchRunning {
			s.State, s.Reason, s.Reloading = monitor.Benchmarking, "", false
		}
	}
	s.Reason = m.log.Redactor.Redact(s.Reason)
	m.judge(&s)
	fillLists(&s)
	return s
}

// fillLists makes an empty list [] in JSON: a script cannot iterate over null.
func fillLists(s *monitor.Status) {
	orEmpty(&s.Handlers)
	orEmpty(&s.Runs)
	orEmpty(&s.Wallets.Queues)
	orEmpty(&s.Rates.BlockHistory, &s.Rates.RowHistory, &s.Wallets.ActionHistory)
	for i := range s.Handlers {
		orEmpty(&s.Handlers[i].EventTypes)
	}
	for i := range s.Endpoints {
		t := &s.Endpoints[i].History
		orEmpty(&t.PerSec, &t.P50, &t.P99, &t.InFlight)
	}
}

func orEmpty[T any](lists ...*[]T) {
	for _, list := range lists {
		if *list == nil {
			*list = []T{}
		}
	}
}

// addRemembered adds what was sampled and polled.
func (m *Monitor) addRemembered(s *monitor.Status, progress Progress) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.polled
	s.Rates = m.samples.rates()
	s.Waits = m.samples.waits()
	s.Rates.BlocksTotal = progress.Totals.Blocks
	s.Rates.RowsTotal = progress.Totals.Rows
	s.Rates.BytesTotal = progress.Totals.Bytes
	s.Chain.TipMovedAt, s.Chain.AdvancedAt = m.samples.tipMovedAt, m.samples.advancedAt
	m.samples.describe(s.Endpoints)
	s.Dead = p.dead
	s.Wallets = p.wallets
	s.Lifetime = p.overview.Lifetime
	if s.Process.Wallets {
		s.Wallets.Actions, s.Wallets.ActionHistory = m.samples.rate(func(t tick) int64 { return t.actions })
	}
	s.Database = monitor.Database{SizeBytes: p.overview.SizeBytes, Error: p.away}
	s.Problems = append(s.Problems, p.problems...)
	for _, run := range p.overview.Runs {
		run.Current = run.ID == progress.RunID
		s.Runs = append(s.Runs, run)
	}
	for i := range s.Handlers {
		h := &s.Handlers[i]
		stored := p.overview.Handlers[h.Name]
		h.DataFrom = stored.From
		h.DataTo = stored.To
		h.Tables = stored.Tables
		h.Letters = stored.Letters
		h.MostAttempts = stored.MostAttempts
		if s.State == monitor.Backfilling {
			h.ETA = m.samples.eta(h.Name, h.Missing())
		}
	}
	switch {
	case m.state != "":
		s.State, s.Reason = m.state, m.reason
	case p.away != "" && s.State == monitor.Syncing:
		s.State, s.Reason = monitor.Waiting, "the database is away"
	}
	s.Reloading = s.State == monitor.Starting && s.At.Before(m.reloadDue)
}

// memoryInUse is what the Go runtime holds and has not given back to the system.
func memoryInUse() int64 {
	read := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(read)
	return int64(read[0].Value.Uint64() - read[1].Value.Uint64())
}
