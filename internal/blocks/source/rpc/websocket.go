package cosmos

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jsonscan"
	"github.com/basalt-indexer/basalt/internal/span"
)

const (
	subscription = `{"jsonrpc":"2.0","id":0,"method":"subscribe","params":{"query":"tm.event='NewBlockHeader'"}}`
	// silence is how long a socket may be quiet before it is opened anew: a node can drop a
	// subscription and leave the socket open.
	silence         = 2 * time.Minute
	firstReconnect  = time.Second
	latestReconnect = 5 * time.Minute
)

// noRedirects keeps the endpoint's keys from any other host.
var noRedirects = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// listen learns of new blocks sooner than the poll, which goes on regardless.
// Many gateways have no websocket, so failing here is no fault.
func (c *Client) listen(ctx context.Context, n *node) {
	for wait := firstReconnect; ; {
		changed := c.fleet.Changed()
		var retry <-chan time.Time
		if isIn(n.Endpoint, fleet.Healthy) {
			heard, err := c.subscribe(ctx, n)
			if ctx.Err() == nil {
				c.log.Debug("websocket closed; polling goes on", "endpoint", n.Name(), "reason", n.Redact(err.Error()))
			}
			if wait = min(2*wait, latestReconnect); heard {
				wait = firstReconnect
			}
			changed, retry = nil, time.After(wait)
		}
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

// subscribe reads headers until the socket fails, and reports whether any came.
func (c *Client) subscribe(ctx context.Context, n *node) (heard bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	quiet := time.AfterFunc(silence, cancel)
	defer quiet.Stop()

	address, headers := n.Address("/websocket", nil)
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPHeader: headers, HTTPClient: noRedirects}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(fleet.DefaultMaxReply) // before 0.38 a header comes with all the block's events
	if err := conn.Write(ctx, websocket.MessageText, []byte(subscription)); err != nil {
		return false, err
	}
	for {
		h, err := readHeaderEvent(ctx, conn)
		if err != nil {
			return heard, err
		}
		quiet.Reset(silence)
		if h.height == 0 {
			continue // the subscription's receipt
		}
		if h.chainID != n.info().ChainID || h.height > span.MaxHeight {
			return heard, errors.New("the websocket serves another chain")
		}
		heard = true
		n.update(func() {
			if h.height > n.status.latest {
				n.status.latest, n.status.latestTime = h.height, h.time
			}
		})
	}
}

func readHeaderEvent(ctx context.Context, conn *websocket.Conn) (h header, err error) {
	_, message, err := conn.Reader(ctx)
	if err != nil {
		return h, err
	}
	d := &decoder{Scanner: jsonscan.New(message)}
	defer d.Release()
	d.answer(func(d *decoder) {
		d.Within("data", func() { d.Within("value", func() { d.Within("header", func() { d.header(&h) }) }) })
	})
	d.End()
	return h, d.Err()
}
