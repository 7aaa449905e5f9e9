package demo

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// nodes are three that serve blocks, with knees at 8, 4 and 16, and an LCD for the snapshots.
type nodes struct{ fast, archive, flaky, state *sim.Node }

func (n nodes) all() []*sim.Node { return []*sim.Node{n.fast, n.archive, n.flaky, n.state} }

func fastHorizon(chain *sim.Chain) int64 { return chain.Tip()*55/100 + 1 }

func startNodes(chain *sim.Chain, instant bool) nodes {
	ms := time.Millisecond
	if instant {
		ms = 0
	}
	n := nodes{
		fast:    sim.Serve(chain, sim.NodeOptions{Earliest: fastHorizon(chain), Slots: 8, CallCost: 7 * ms, RoundTrip: 4 * ms}),
		archive: sim.Serve(chain, sim.NodeOptions{Dialect: sim.Comet34, Slots: 4, CallCost: 14 * ms, RoundTrip: 25 * ms}),
		flaky:   sim.Serve(chain, sim.NodeOptions{Dialect: sim.Comet38, Earliest: chain.Tip() * 15 / 100, Slots: 16, CallCost: 16 * ms, RoundTrip: 30 * ms}),
		state:   sim.Serve(chain, sim.NodeOptions{RoundTrip: 10 * ms}),
	}
	for fault, share := range map[sim.Fault]float64{sim.ServerError: 0.015, sim.CutOff: 0.005, sim.HTMLPage: 0.005, sim.NullResults: 0.01} {
		n.flaky.Inject(sim.Rule{Fault: fault, Share: share})
	}
	n.flaky.Inject(sim.Rule{Fault: sim.RateLimited, Share: 0.002, RetryAfter: 3 * time.Second})
	return n
}

// mishap is a height that no node serves until it has become a dead letter, so that a retry cures it.
type mishap struct {
	height int64
	lifts  []func()
}

// plantMishaps puts most of them just after the heights where a backfill begins, so they show at once.
func (n nodes) plantMishaps(chain *sim.Chain) (mishaps []mishap) {
	top := fastHorizon(chain)
	for _, at := range []struct {
		from  int64
		count int
		fault sim.Fault
	}{
		{top + 60, 3, sim.MissingResults},
		{top + 400, 1, sim.ShortResults},
		{25, 1, sim.ServerError},
		{top + chain.Tip()/10 + 1000, 2, sim.OtherHeight},
	} {
		for height := at.from; at.count > 0 && height <= chain.Tip(); height++ {
			if len(chain.Payments(height)) == 0 {
				continue // nobody asks for an empty block's results
			}
			m := mishap{height: height}
			for _, node := range n.all() {
				m.lifts = append(m.lifts, node.Inject(sim.Rule{Fault: at.fault, Method: "block_results", From: height, To: height}))
			}
			mishaps = append(mishaps, m)
			at.count--
		}
	}
	return mishaps
}
