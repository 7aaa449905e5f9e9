// Package lcd reads a chain's past state, and finds blocks by time, through a Cosmos REST node.
package lcd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/timeline"
)

const (
	heightHeader = "X-Cosmos-Block-Height"
	echoHeader   = "Grpc-Metadata-X-Cosmos-Block-Height"
	maxReply     = 256 << 20
	// prunedTries is how often to ask for what a node has pruned: behind a
	// gateway, the next request may reach one that has not.
	prunedTries = 4
)

// Options say which node to read.
type Options struct {
	Node fleet.Spec
	// ChainID is the chain that its blocks must belong to.
	ChainID string
	// Cooldown is the first wait after a passing failure; one second if zero.
	Cooldown time.Duration
}

// Client reads one node. It is safe for concurrent use.
type Client struct {
	fleet    *fleet.Fleet
	chainID  string
	timeline timeline.Timeline
}

// New returns a client, without making a request. The caller must Close it.
func New(opts Options) (*Client, error) {
	cooldown := cmp.Or(opts.Cooldown, time.Second)
	f, err := fleet.New([]fleet.Spec{opts.Node}, fleet.Options{Retries: 4, Cooldown: cooldown, MaxCooldown: 60 * cooldown, MaxReply: maxReply})
	if err != nil {
		return nil, err
	}
	c := &Client{fleet: f, chainID: opts.ChainID}
	c.timeline.TimeOf = func(ctx context.Context, height int64) (time.Time, error) {
		block, err := c.header(ctx, height)
		return block.Time, err
	}
	return c, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.fleet.Close() }

// URL is the node's, without secrets. A nil client has none.
func (c *Client) URL() string {
	if c == nil {
		return ""
	}
	return c.fleet.Endpoints()[0].URL()
}

// Query is one GET.
type Query struct {
	Path   string
	Params url.Values
	// Height pins the state that is read; 0 for the latest.
	Height int64
	// Absent recognises, in an error's message, the answer "there is no such thing".
	Absent func(message string) bool
}

// ErrAbsent is the error of a query whose Absent matched.
var ErrAbsent = errors.New("the chain holds no such entry")

// Get runs a query, retrying passing failures, and hands the reply's body to
// parse. An error from parse counts as a bad reply.
func (c *Client) Get(ctx context.Context, q Query, parse func(body []byte) error) (err error) {
	for range prunedTries {
		err = c.fleet.Do(ctx, nil, func(ctx context.Context, e *fleet.Endpoint) error { return q.attempt(ctx, e, parse) })
		if fleet.ClassOf(err) != fleet.Pruned {
			break
		}
	}
	switch fleet.ClassOf(err) {
	case fleet.Pruned:
		return hopeless.Errorf("the node has pruned this date, so set rest_url to an archive node (%w)", err)
	case fleet.Unsupported, fleet.Invalid, fleet.TooLarge:
		return hopeless.Mark(err)
	}
	return err
}

func (q Query) attempt(ctx context.Context, e *fleet.Endpoint, parse func([]byte) error) error {
	request := fleet.Request{Path: q.Path, Query: q.Params, Explain: q.explain}
	if q.Height > 0 {
		request.Header = http.Header{heightHeader: {strconv.FormatInt(q.Height, 10)}}
	}
	err := e.Send(ctx, request, func(r *fleet.Reply) error {
		var body json.RawMessage
		if err := fleet.JSON(&body)(r); err != nil {
			return err
		}
		if fault := cmp.Or(q.checkEcho(r.Header), q.explain(r.Status, body)); fault != nil {
			return fault
		}
		return parse(body)
	})
	if fault, ok := errors.AsType[*fleet.Fault](err); ok && errors.Is(err, ErrAbsent) {
		if wrong := q.checkEcho(fault.Header); wrong != nil {
			return wrong
		}
		return fleet.Abort(ErrAbsent) // an answer, so no fault of the node's
	}
	return err
}

// checkEcho catches a proxy that drops the height, which would pass today's state off as the past's.
func (q Query) checkEcho(h http.Header) *fleet.Fault {
	if echo := h.Get(echoHeader); q.Height > 0 && echo != "" && echo != strconv.FormatInt(q.Height, 10) {
		return WrongHeight(q.Height, echo)
	}
	return nil
}

// WrongHeight is the fault of a reply that describes another state than the one asked for.
func WrongHeight(asked int64, answered string) *fleet.Fault {
	return fleet.Faultf(fleet.Invalid, "asked for height %d and answered for %s; a proxy may be dropping %s",
		asked, answered, strings.ToLower(heightHeader))
}

// explain also takes a 200, which is how some gateways send their errors.
func (q Query) explain(status int, body []byte) *fleet.Fault {
	fault := source.Explain(status, body)
	statusOK := status/100 == 2
	switch {
	case fault == nil && statusOK:
		return nil
	case fault == nil:
		fault = fleet.Faultf(fleet.ClassOfStatus(status), "http %d", status)
	}
	switch {
	case fault.Class == fleet.Pruned || fault.Class == fleet.Behind:
	case q.Absent != nil && q.Absent(fault.Detail):
		return &fleet.Fault{Class: fleet.Invalid, Cause: ErrAbsent}
	case fault.Class == fleet.Unsupported || status == http.StatusNotImplemented || status == http.StatusNotFound:
		return fleet.Faultf(fleet.Unsupported, "http %d: it does not serve %s", status, q.Path)
	case fault.Class == fleet.Rejected && !statusOK:
		fault.Class = fleet.Invalid // a wrong key is not worth a second try
	}
	return fault
}
