package live

import (
	"maps"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	// rateWindow is the number of seconds that rates and waits are taken over,
	// and etaWindow the same for the steadier rate behind an ETA.
	rateWindow = 5
	etaWindow  = 30
	// An endpoint's long history has a sample for every third tick.
	historyStep = 3
	historyLen  = 1800
)

// tick holds the counters at one moment.
type tick struct {
	at       time.Time
	totals   Totals
	storing  bool // the present pipeline has stored something
	actions  int64
	tip, lag int64
	head     int64
	indexed  map[string]int64 // by handler, counting the work of other hosts too
}

// endpointTick is one endpoint at one moment.
type endpointTick struct {
	at       time.Time
	requests int64
	load     monitor.Load
}

type endpointSamples struct {
	ticks   []endpointTick
	history []monitor.Sample
	tip     standingTip
	// counted is its requests as last read, and earlier those from before its counter began.
	counted, earlier int64
}

type samples struct {
	count     int
	ticks     []tick
	endpoints map[string]*endpointSamples

	tipMovedAt, advancedAt time.Time
	marks                  marks
}

func (m *Monitor) sample(now time.Time) {
	src := m.plugged()
	t := tick{at: now, indexed: map[string]int64{}}
	if src.blocks != nil {
		r := m.readBlocks(src.blocks)
		t.totals = r.Totals.after(src.earlier)
		t.storing = r.Totals.Blocks > 0
		t.tip = r.Chain.Tip
		t.lag = r.Chain.Lag
		t.head = r.head
		for _, h := range r.handlers {
			t.indexed[h.Name] = h.Indexed
		}
	}
	if src.wallets != nil {
		t.actions = src.wallets.StoredActions()
	}
	endpoints, _ := src.describeEndpoints()

	m.mu.Lock()
	defer m.mu.Unlock()
	m.samples.add(t, endpoints)
}

func (s *samples) add(t tick, endpoints []monitor.Endpoint) {
	_, last := ends(s.ticks, 0)
	if last.tip > 0 && t.tip > last.tip {
		s.tipMovedAt = t.at
	}
	if t.lag == 0 || t.head > last.head || s.advancedAt.IsZero() {
		s.advancedAt = t.at
	}
	s.ticks = push(s.ticks, t, monitor.HistoryLen+1)
	if s.endpoints == nil {
		s.endpoints = map[string]*endpointSamples{}
	}
	for _, e := range endpoints {
		es := s.endpoints[e.Name]
		if es == nil {
			es = &endpointSamples{}
			s.endpoints[e.Name] = es
		}
		if e.Requests < es.counted { // a reload has set the endpoint up again
			es.earlier += es.counted
		}
		es.counted = e.Requests
		es.ticks = push(es.ticks, endpointTick{at: t.at, requests: es.earlier + e.Requests, load: e.Load}, monitor.TrendLen+1)
		es.tip.update(t.at, e, endpoints)
		if s.count%historyStep == 0 {
			e.Load.PerSec = es.perSec(historyStep)
			es.history = push(es.history, monitor.Sample{At: t.at, Load: e.Load, Errors: e.Errors}, historyLen)
		}
	}
	if len(s.endpoints) > len(endpoints) {
		maps.DeleteFunc(s.endpoints, func(name string, _ *endpointSamples) bool {
			return !slices.ContainsFunc(endpoints, func(e monitor.Endpoint) bool { return e.Name == name })
		})
	}
	s.count++
}

// push appends item and keeps the newest limit.
func push[T any](list []T, item T, limit int) []T {
	if len(list) == limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}

// ends gives the newest item and the one that many steps before it, or the oldest there is.
func ends[T any](list []T, steps int) (from, to T) {
	if n := len(list); n > 0 {
		return list[max(n-1-steps, 0)], list[n-1]
	}
	return from, to
}

func perSecond(gain int64, from, to time.Time) float64 {
	if gain <= 0 || !to.After(from) {
		return 0
	}
	return float64(gain) / to.Sub(from).Seconds()
}

// rate gives a counter's recent rate, and its rate at each tick.
func (s *samples) rate(counter func(tick) int64) (recent float64, history []float64) {
	between := func(from, to tick) float64 { return perSecond(counter(to)-counter(from), from.at, to.at) }
	for i := 1; i < len(s.ticks); i++ {
		history = append(history, between(s.ticks[i-1], s.ticks[i]))
	}
	return between(ends(s.ticks, rateWindow)), history
}

func (s *samples) rates() (r monitor.Rates) {
	r.Blocks, r.BlockHistory = s.rate(func(t tick) int64 { return t.totals.Blocks })
	r.Rows, r.RowHistory = s.rate(func(t tick) int64 { return t.totals.Rows })
	r.Bytes, _ = s.rate(func(t tick) int64 { return t.totals.Bytes })
	return r
}

func (s *samples) waits() monitor.Waits {
	from, to := ends(s.ticks, rateWindow)
	a, b := from.totals, to.totals
	nodes, decoding, database := b.Nodes-a.Nodes, b.Decoding-a.Decoding, b.Database-a.Database
	fetchers := nodes + decoding + database + b.FetchersIdle - a.FetchersIdle
	idle := b.WritersIdle - a.WritersIdle
	return monitor.Waits{
		Nodes:       share(float64(nodes), float64(fetchers)),
		Decoding:    share(float64(decoding), float64(fetchers)),
		Database:    share(float64(database), float64(fetchers)),
		WritersIdle: share(float64(idle), float64(idle+b.Writing-a.Writing)),
	}
}

func share(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return min(max(part/whole, 0), 1)
}

// eta is the time that left more heights take at the handler's recent pace.
func (s *samples) eta(handler string, left int64) time.Duration {
	// What an earlier run stored appears in one leap while this one starts.
	ticks := s.ticks
	for i, t := range s.ticks {
		if !t.storing {
			ticks = s.ticks[i+1:]
		}
	}
	from, to := ends(ticks, etaWindow)
	pace := perSecond(to.indexed[handler]-from.indexed[handler], from.at, to.at)
	if pace == 0 || left <= 0 {
		return 0
	}
	const longest = 10 * 365 * 24 * time.Hour
	return time.Duration(min(float64(left)/pace*float64(time.Second), float64(longest)))
}

func (es *endpointSamples) perSec(steps int) float64 {
	from, to := ends(es.ticks, steps)
	return perSecond(to.requests-from.requests, from.at, to.at)
}

func (es *endpointSamples) trend() (t monitor.Trend) {
	for i := 1; i < len(es.ticks); i++ {
		from, to := es.ticks[i-1], es.ticks[i]
		t.PerSec = append(t.PerSec, perSecond(to.requests-from.requests, from.at, to.at))
		t.P50 = append(t.P50, to.load.P50)
		t.P99 = append(t.P99, to.load.P99)
		t.InFlight = append(t.InFlight, float64(to.load.InFlight))
	}
	return t
}

// describe adds to each endpoint what only sampling can tell. Nodes share their
// traffic among themselves, and so do wallet providers.
func (s *samples) describe(endpoints []monitor.Endpoint) {
	traffic := map[bool]float64{}
	for i := range endpoints {
		e := &endpoints[i]
		if es := s.endpoints[e.Name]; es != nil {
			e.Load.PerSec = es.perSec(rateWindow)
			e.Share = es.perSec(etaWindow)
			e.History = es.trend()
			traffic[e.Wallet] += e.Share
		}
	}
	for i := range endpoints {
		e := &endpoints[i]
		e.Share = share(e.Share, traffic[e.Wallet])
	}
}

func (m *Monitor) history(endpoint string) []monitor.Sample {
	m.mu.Lock()
	defer m.mu.Unlock()
	if es := m.samples.endpoints[endpoint]; es != nil {
		return slices.Clone(es.history)
	}
	return nil
}
