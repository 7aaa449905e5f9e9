package source

import (
	"cmp"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// Endpoint describes one node.
type Endpoint struct {
	Kind     Kind
	Spec     fleet.Spec // what follows from Kind is filled in
	Encoding Encoding   // Auto if empty
}

// Options configure a Pool.
type Options struct {
	Endpoints    []Endpoint
	ChainID      string        // "" accepts any until SetChainID
	PollInterval time.Duration // between readings of each node's heights; 3 s if zero
	Listen       bool          // also learn of new blocks from the nodes that announce them
	Fleet        fleet.Options // the pool sets Probe
}

// Pool is the Source that spreads its fetches over a fleet of nodes, of any kinds.
type Pool struct {
	opts  Options
	log   *slog.Logger
	fleet *fleet.Fleet
	nodes []*node

	anchors anchors

	// The passes for going over BatchBytes. The tip has its own, so that it never waits for history.
	historyPass, tipPass chan struct{}
	// rightOfWay is closed once the latest fetch that went Ahead has passed.
	rightOfWay atomic.Pointer[<-chan struct{}]

	mu      sync.Mutex
	chainID string
	changed chan struct{}
}

// NewPool returns a pool that knows nothing of its nodes until Run has started.
func NewPool(opts Options) (*Pool, error) {
	opts.PollInterval = cmp.Or(opts.PollInterval, 3*time.Second)
	p := &Pool{
		opts:        opts,
		log:         cmp.Or(opts.Fleet.Log, slog.New(slog.DiscardHandler)),
		chainID:     opts.ChainID,
		historyPass: make(chan struct{}, 1),
		tipPass:     make(chan struct{}, 1),
		changed:     make(chan struct{}),
	}
	specs := make([]fleet.Spec, len(opts.Endpoints))
	for i, e := range opts.Endpoints {
		specs[i] = e.Spec
		specs[i].Kind = e.Kind.Name
		specs[i].Cost = e.Kind.Cost
		specs[i].HTTP2 = e.Kind.HTTP2
	}
	opts.Fleet.Probe = p.probe
	var err error
	p.fleet, err = fleet.New(specs, opts.Fleet)
	if err != nil {
		return nil, err
	}
	weights := &knownWeights{}
	for i, e := range p.fleet.Endpoints() {
		given := opts.Endpoints[i]
		p.nodes = append(p.nodes, &node{
			Endpoint: e,
			kind:     given.Kind,
			reader:   given.Kind.NewReader(e),
			encoding: cmp.Or(given.Encoding, Auto),
			sizer:    sizer{budget: firstBudget},
			weights:  weights,
			changed:  p.announce,
		})
	}
	return p, nil
}

// Fleet returns the pool's endpoints, with their health and statistics.
func (p *Pool) Fleet() *fleet.Fleet { return p.fleet }

// Nodes implements Source. They are in the order of Options.Endpoints.
func (p *Pool) Nodes() []Node {
	all := make([]Node, len(p.nodes))
	for i, n := range p.nodes {
		all[i] = n.describe()
	}
	return all
}

// ChainID implements Source.
func (p *Pool) ChainID() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.chainID
}

// SetChainID implements Source. It cools the nodes that serve another chain.
func (p *Pool) SetChainID(id string) {
	p.mu.Lock()
	p.chainID = id
	p.mu.Unlock()
	for _, n := range p.Nodes() {
		if n.ChainID != "" && n.ChainID != id {
			n.Endpoint.Report(wrongChain(n.ChainID, id))
		}
	}
}

// SetAside implements Source. The node's probes fail for as long as it lasts.
func (p *Pool) SetAside(e *fleet.Endpoint, reason string) {
	n := p.nodes[e.Index()]
	if reason == "" {
		n.setAside.Store(nil)
		return
	}
	n.setAside.Store(&reason)
	if n.describe().Usable() {
		e.Report(fleet.Faultf(fleet.WrongChain, "%s", reason))
	}
}

// Changed implements Source.
func (p *Pool) Changed() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.changed
}

func (p *Pool) announce() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.changed)
	p.changed = make(chan struct{})
}
