package rpc

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

const (
	subscription = `{"jsonrpc":"2.0","id":0,"method":"subscribe","params":{"query":"tm.event='NewBlockHeader'"}}`
	// silence is how long a socket may be quiet before it is opened anew: a node can drop a
	// subscription and leave the socket open.
	silence = 2 * time.Minute
)

// noRedirects keeps the endpoint's keys from any other host.
var noRedirects = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Listen implements source.Listener.
func (r *reader) Listen(ctx context.Context, heard func(cosmos.Header) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	quiet := time.AfterFunc(silence, cancel)
	defer quiet.Stop()

	address, headers := r.endpoint.Address("/websocket", nil)
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPHeader: headers, HTTPClient: noRedirects}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(fleet.DefaultMaxReply) // before 0.38 a header comes with all the block's events
	if err := conn.Write(ctx, websocket.MessageText, []byte(subscription)); err != nil {
		return err
	}
	for {
		header, err := readHeaderEvent(ctx, conn)
		if err != nil {
			return err
		}
		quiet.Reset(silence)
		if header.Height == 0 {
			continue // the subscription's receipt
		}
		if err := heard(header); err != nil {
			return err
		}
	}
}

func readHeaderEvent(ctx context.Context, conn *websocket.Conn) (h cosmos.Header, err error) {
	_, message, err := conn.Reader(ctx)
	if err != nil {
		return h, err
	}
	d := fromjson.New(message)
	defer d.Release()
	d.Answers(1, func(d *fromjson.Decoder) {
		d.Within("data", func() { d.Within("value", func() { d.Within("header", func() { d.Header(&h) }) }) })
	})
	d.End()
	return h, d.Err()
}
