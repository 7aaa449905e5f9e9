package sim

import (
	"slices"
	"sync"
	"time"
)

// Fault is one way for a node to misbehave.
type Fault string

// These spoil a whole request.
const (
	Down        Fault = "down"         // the connection closes without a reply
	RateLimited Fault = "http-429"     // with the rule's RetryAfter, if any
	ServerError Fault = "http-5xx"     // a proxy's 502 page
	HTMLPage    Fault = "html-200"     // a login page, with status 200
	Reflect     Fault = "reflect"      // a 500 that quotes the request's URL and headers, and a terminal escape
	CutOff      Fault = "cut-off"      // half the body, then the connection closes
	Truncated   Fault = "truncated"    // half the body, as a well-formed HTTP reply
	Silent      Fault = "silent"       // no reply, until the client gives up
	Endless     Fault = "endless"      // half the body, then a byte now and then, for ever
	Flood       Fault = "flood"        // a string that never closes, at full speed
	Nested      Fault = "deep-nesting" // arrays a million deep
)

// These give a well-formed reply that is wrong or refuses. The LCD shows the nearest thing that it can.
const (
	NullResults    Fault = "null-results"    // txs_results is null whatever the block holds
	ShortResults   Fault = "short-results"   // txs_results lacks its last element
	NullReply      Fault = "null-reply"      // block_results answers "result": null
	NullBlock      Fault = "null-block"      // "block": null, and a null entry in `blockchain`
	OtherHeight    Fault = "other-height"    // the results of a neighbouring height
	WrongResults   Fault = "wrong-results"   // the first transaction is shown as failed, and without events
	LostEvents     Fault = "lost-events"     // RPC shows payments as events of another type, which no hash can tell
	OtherBlock     Fault = "other-block"     // the block of a neighbouring height
	OtherChain     Fault = "other-chain"     // everything comes from another network
	NotPersisting  Fault = "not-persisting"  // the node discards its ABCI responses
	MissingResults Fault = "missing-results" // "could not find results for height"
	FalseHorizon   Fault = "false-horizon"   // `status` claims all history, whatever Earliest says
	FalseTip       Fault = "false-tip"       // `status` claims a thousand blocks that do not exist yet
	StalledTip     Fault = "stalled-tip"     // the tip stays where it was at the injection
)

// Faults lists them all but WrongResults, which shows only once the next block is there, and LostEvents.
var Faults = []Fault{
	Down, RateLimited, ServerError, HTMLPage, Reflect, CutOff, Truncated, Silent, Endless, Flood, Nested,
	NullResults, ShortResults, NullReply, NullBlock, OtherHeight, OtherBlock, OtherChain,
	NotPersisting, MissingResults, FalseHorizon, FalseTip, StalledTip,
}

// Rule says when a fault strikes. With Fault alone it hits every request, `status` included.
type Rule struct {
	Fault      Fault
	From, To   int64         // only requests that name one of these heights
	Method     string        // only requests with such a call
	Share      float64       // only this share of them, drawn from the node's seed
	Times      int           // only the first so many
	RetryAfter time.Duration // for RateLimited, in whole seconds
}

// Inject puts a rule in force until lift or [Node.Heal] is called.
func (n *Node) Inject(rule Rule) (lift func()) {
	f := &n.faults
	added := &injected{Rule: rule, tip: n.ledger().tip().height}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rules = append(f.rules, added)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.rules = slices.DeleteFunc(f.rules, func(r *injected) bool { return r == added })
	}
}

// Heal lifts every rule.
func (n *Node) Heal() {
	n.faults.mu.Lock()
	defer n.faults.mu.Unlock()
	n.faults.rules = nil
}

type faults struct {
	mu    sync.Mutex
	dice  dice
	rules []*injected
}

type injected struct {
	Rule
	tip  int64
	hits int
}

func (r Rule) names(c Call) bool {
	return (r.Method == "" || r.Method == c.Method) && (r.To == 0 || c.From <= r.To && r.From <= c.To)
}

// strike draws the rules that hit a request.
func (f *faults) strike(request Request) []injected {
	f.mu.Lock()
	defer f.mu.Unlock()
	var hit []injected
	for _, r := range f.rules {
		spent := r.Times > 0 && r.hits >= r.Times
		if spent || !slices.ContainsFunc(request.Calls, r.names) || r.Share > 0 && f.dice.Float64() >= r.Share {
			continue
		}
		r.hits++
		hit = append(hit, *r)
	}
	return hit
}
