package pipeline

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// totals only grow. Times are in nanoseconds, summed over workers.
type totals struct {
	blocks, rows                       atomic.Int64
	nodes, decoding, database, writing atomic.Int64

	mu          sync.Mutex
	readAt      time.Time
	workersIdle time.Duration
	writersTime time.Duration // what the writers had, busy or not
	writersIdle time.Duration
}

func (p *Pipeline) readTotals(idleWorkers int) live.Totals {
	t := &p.totals
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.readAt.IsZero() {
		elapsed := time.Since(t.readAt)
		t.workersIdle += elapsed * time.Duration(max(0, idleWorkers))
		t.writersTime += elapsed * time.Duration(p.writers())
	}
	writing := time.Duration(t.writing.Load())
	t.readAt = time.Now()
	t.writersIdle = max(t.writersIdle, t.writersTime-writing)
	totals := live.Totals{
		Blocks: t.blocks.Load(), Rows: t.rows.Load(), Writing: writing, WritersIdle: t.writersIdle, FetchersIdle: t.workersIdle,
		Nodes: time.Duration(t.nodes.Load()), Decoding: time.Duration(t.decoding.Load()), Database: time.Duration(t.database.Load()),
	}
	for _, n := range p.Source.Nodes() {
		totals.Bytes += n.Endpoint.Stats().Bytes
	}
	return totals
}

// Progress implements live.Blocks.
func (p *Pipeline) Progress() live.Progress {
	out := live.Progress{RunID: p.run.Load(), EventTypes: map[string][]string{}}
	out.Chain.ID = p.Source.ChainID()
	out.Chain.End = p.Settings.EndHeight
	for _, h := range p.Handlers {
		out.EventTypes[h.Name()] = h.Filter().Types
	}
	for _, h := range p.plan.holes() {
		if len(h.Unreachable) > 0 {
			out.Problems = append(out.Problems, monitor.Problem{
				Kind: monitor.HeightsOnNoNode, Subject: h.Handler, Text: fmt.Sprintf("no endpoint holds heights %v for %s", h.Unreachable, h.Handler),
				Advice: "they stay a hole until one does, such as an archive RPC node",
			})
		}
	}
	p.describeHistory(&out)
	plan := p.plan.frozen()
	if problem := plan.retaining.problem; problem.Kind != "" {
		out.Problems = append(out.Problems, problem)
	}
	if plan.horizon.final {
		out.Chain.End = plan.bounds().To
	}
	out.Chain.Genesis, out.Chain.GenesisTime = plan.genesis.Height, plan.genesis.Time
	out.State, out.Reason = plan.state()
	out.Chain.Start = plan.bounds().From
	out.Chain.Tip, out.Chain.TipTime = plan.horizon.tip, plan.horizon.tipTime
	out.Workers = monitor.Workers{Count: plan.workers, Busy: plan.fetching, Max: p.MaxWorkers(), Adaptive: plan.adaptive, BatchSize: int(plan.settings.BatchCeiling())}
	out.Totals = p.readTotals(out.Workers.Count - out.Workers.Busy)
	return out
}

// state says what the pipeline is doing. It is for a frozen planner.
func (p *planner) state() (monitor.State, string) {
	if len(p.outages) > 0 {
		return monitor.Waiting, "the database does not take work: " + text.Clip(text.Clean(p.outages[0].err.Error()), 200)
	}
	var history span.Set
	reachable := false
	for i, held := range p.horizon.held {
		lacking := p.standing[i].lacking
		behindTip := held.Within(p.boundsOf(i)).Remove(p.tipZone())
		history = history.Add(lacking.HullWithin(behindTip))
		reachable = reachable || lacking.Overlaps(behindTip.Intersect(p.horizon.reach[i]))
	}
	switch {
	case p.phase != "":
		return monitor.Starting, p.phase
	case p.paused:
		return monitor.Paused, ""
	case p.holds > 0:
		return monitor.Benchmarking, ""
	case p.done && len(history) == 0:
		return monitor.Done, ""
	case !p.horizon.anyHealthy:
		return monitor.Waiting, "no node answers"
	case reachable:
		return monitor.Backfilling, ""
	case !p.horizon.barred.Intersect(p.bounds()).Empty():
		return monitor.Waiting, "the nodes disagree on the chain"
	case len(history) > 0:
		return monitor.Waiting, fmt.Sprintf("the nodes that hold heights %v are away", history.Hull())
	case !p.following():
		return monitor.Backfilling, ""
	default:
		return monitor.Following, ""
	}
}

// Coverage implements live.Blocks.
func (p *Pipeline) Coverage() []monitor.Coverage {
	plan := p.plan.frozen()
	all := make([]monitor.Coverage, len(p.Handlers))
	for i, s := range plan.standing {
		holes := plan.holesOf(i)
		all[i] = monitor.Coverage{
			Handler: holes.Handler, Window: plan.boundsOf(i), Indexed: s.covered.Set(), InFlight: plan.busy, Expired: s.expired,
			Dead: s.retrying.Set().Union(s.permanent).Union(s.queued.Set()), Dismissed: s.dismissed, Unreachable: holes.Unreachable,
		}
	}
	return all
}

// jobsOut returns how many jobs are out.
func (p *planner) jobsOut() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fetching + p.atTip
}

func (p *planner) isSettled() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.settled()
}
