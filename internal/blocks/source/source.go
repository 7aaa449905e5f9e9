// Package source gives checked blocks from the nodes of one chain.
//
// Those who want blocks take a [Source]. Each way of reading a node is a [Kind], in a package
// below this one, whose [Reader] fills a [Batch]. The batch makes the checks, so they are the same
// for every kind. Nothing here knows of PostgreSQL.
package source

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Source is a chain, behind any number of nodes. It is safe for concurrent use.
type Source interface {
	// Fetch returns blocks from one node, in order from the first height asked for: all of them,
	// or as many as make one batch. The error is one of fleet.Do's.
	Fetch(ctx context.Context, req Request) (*Batch, error)
	// Ahead returns a context whose fetches go before all others, until done is called or the
	// time has come.
	Ahead(ctx context.Context, until time.Time) (ahead context.Context, done func())
	// Nodes returns what is known of each node, always in the same order.
	Nodes() []Node
	// Changed returns a channel that is closed when a node's health or heights next change.
	Changed() <-chan struct{}
	// ChainID returns the chain that blocks must be of, or "" until SetChainID has fixed one.
	ChainID() string
	SetChainID(id string)
	// SetAside keeps a node from all work, for a reason that is shown, until it is called with "".
	SetAside(e *fleet.Endpoint, reason string)
	// SetAnchors names blocks of the right history. From then on, a Fetch without From passes
	// over a node that has another block in the place of one.
	SetAnchors(marks []cosmos.Mark)
	// Genesis may be slow or refused, so nothing should wait on it.
	Genesis(ctx context.Context) (cosmos.Genesis, error)
}

// Request says which blocks to fetch.
type Request struct {
	Heights span.Range
	Filter  cosmos.Filter
	// From, if set, is the one endpoint to ask, whatever its health, which stays as it is.
	From *fleet.Endpoint
	// LeftOut, if set, hears of the highest heights as soon as the fetch drops them, so that
	// others can start on them. The batch, or the error, is then about the rest.
	LeftOut func(span.Range)
}

// Kind is one way of reading a node.
type Kind struct {
	Name string // as in the config
	// Cost is how much of a node's work a height takes, where its JSON takes 1. The fleet
	// multiplies an endpoint's latency by it.
	Cost float64
	// BlockEvents says that it shows the events outside transactions.
	BlockEvents bool
	// HeadersAtOnce is how many headers cost about as much as one.
	HeadersAtOnce int64
	// HTTP2 says that the node speaks nothing else, even without TLS.
	HTTP2 bool
	// Local says that it reads a folder, which gains no blocks.
	Local bool
	// NewReader does no I/O.
	NewReader func(*fleet.Endpoint) Reader
}

// Reader reads one node. It is safe for concurrent use. Its errors are *fleet.Fault, or come
// from the batch. It may also be a Listener, a GenesisReader or an io.Closer.
type Reader interface {
	// Status returns the node's chain and heights. scratch is a batch of height 1 to work with,
	// and last is the answer before, or zero.
	Status(ctx context.Context, scratch *Batch, last Status) (Status, error)
	// Read gives each block of the batch its header and whatever else the batch Needs. It may
	// shorten the batch. After an error, the lowest blocks that are whole are still used.
	Read(ctx context.Context, batch *Batch) error
}

// Status is what a node says of itself.
type Status struct {
	ChainID                  string
	Version                  Version
	Earliest, Latest         int64
	EarliestTime, LatestTime time.Time
	// LatestHash is as the node spells it, or "". It only shows that the newest block has changed.
	LatestHash string
	// Tip is the newest block that the node has shown. A Reader sets it only if it has read that anyway.
	Tip cosmos.Mark
}

// Version is that of a node's CometBFT, as the node spells it.
type Version string

// HasBinaryAttributes reports whether the keys and values of events are bytes, as they were before
// 0.37, and whether the version tells at all.
func (v Version) HasBinaryAttributes() (binary, known bool) {
	major, rest, _ := strings.Cut(strings.TrimPrefix(string(v), "v"), ".")
	minorText, _, _ := strings.Cut(rest, ".")
	minor, err := strconv.Atoi(minorText)
	return major == "0" && minor < 37, err == nil
}

// Listener is a Reader whose node announces new blocks.
type Listener interface {
	// Listen calls heard with each new header, until the connection or heard fails.
	Listen(ctx context.Context, heard func(cosmos.Header) error) error
}

// GenesisReader is a Reader that can tell where its chain begins.
type GenesisReader interface {
	Genesis(ctx context.Context) (cosmos.Genesis, error)
}

// Encoding is how a node writes the keys and values of events in JSON.
type Encoding string

// No field of a reply states its encoding, and one URL may front nodes of several versions,
// so Auto decides for each reply.
const (
	Auto   Encoding = "auto"
	Plain  Encoding = "plain"
	Base64 Encoding = "base64"
)
