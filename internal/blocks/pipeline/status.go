package pipeline

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/text"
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
	t.readAt, t.writersIdle = time.Now(), max(t.writersIdle, t.writersTime-writing)
	totals := live.Totals{
		Blocks: t.blocks.Load(), Rows: t.rows.Load(), Writing: writing, WritersIdle: t.writersIdle, FetchersIdle: t.workersIdle,
		Nodes: time.Duration(t.nodes.Load()), Decoding: time.Duration(t.decoding.Load()), Database: time.Duration(t.database.Load()),
	}
	for _, e := range p.Client.Fleet().Endpoints() {
		totals.Bytes += e.Stats().Bytes
	}
	return totals
}

// Progress implements live.Blocks.
func (p *Pipeline) Progress() live.Progress {
	out := live.Progress{RunID: p.run.Load(), EventTypes: map[string][]string{}}
	out.Chain.ID, out.Chain.End = p.Client.ChainID(), p.Settings.EndHeight
	for _, h := range p.Handlers {
		out.EventTypes[h.Name()] = h.Filter().Types
	}
	for _, h := range p.plan.holes() {
		if len(h.Unreachable) > 0 {
			out.Warnings = append(out.Warnings, unreachableWarning(h))
		}
	}
	batch, plan := p.batchSize(), p.plan.frozen()
	out.Chain.Genesis, out.Chain.GenesisTime = plan.genesis.Height, plan.genesis.Time
	out.State, out.Reason = plan.state()
	out.Chain.Start, out.Chain.Tip, out.Chain.TipTime = plan.bounds().From, plan.horizon.tip, plan.horizon.tipTime
	out.Workers = monitor.Workers{Count: plan.workers, Busy: plan.fetching, Max: p.MaxWorkers(), Adaptive: plan.adaptive, BatchSize: int(batch)}
	out.Totals = p.readTotals(out.Workers.Count - out.Workers.Busy)
	return out
}

// state says what the pipeline is doing. It is for a frozen planner.
func (p *planner) state() (monitor.State, string) {
	for _, err := range p.databaseFaults {
		return monitor.Waiting, "the database does not take work: " + text.Clip(text.Clean(err.Error()), 200)
	}
	var history, reachable span.Set
	for i, held := range p.horizon.held {
		missing := p.missing(i).Intersect(held).Remove(p.tipZone())
		history, reachable = history.Union(missing), reachable.Union(missing.Intersect(p.horizon.reach[i]))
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
	case len(reachable) > 0:
		return monitor.Backfilling, ""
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
			Handler: holes.Handler, Window: plan.bounds(), Indexed: s.Covered, InFlight: plan.busy,
			Dead: s.Retrying.Union(s.Permanent).Union(s.Queued), Dismissed: s.Dismissed, Unreachable: holes.Unreachable,
		}
	}
	return all
}

// load returns how many jobs are out.
func (p *planner) load() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fetching + p.atTip
}

func (p *planner) isSettled() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.settled()
}

func (p *planner) isDone() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.done
}
