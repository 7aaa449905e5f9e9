package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

var subscribeRequest = Request{[]Call{{Method: "subscribe"}}}

// serveWebsocket takes one subscription to NewBlockHeader, and sends an event for each block from then on.
func (n *Node) serveWebsocket(w http.ResponseWriter, r *http.Request) {
	n.meter.arrive(subscribeRequest)
	n.meter.leave()
	if n.opts.NoWebsocket {
		http.NotFound(w, r)
		return
	}
	if n.viewFor(subscribeRequest).has(Down, 0) {
		panic(http.ErrAbortHandler)
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()

	var call struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
	}
	if wsjson.Read(r.Context(), conn, &call) != nil {
		return
	}
	ctx := conn.CloseRead(r.Context())
	reply := func(result func(wire), failure *rpcError) bool {
		var message bytes.Buffer
		render(&message, func(w wire) { writeResponse(w, call.ID, result, failure) })
		return conn.Write(ctx, websocket.MessageText, message.Bytes()) == nil
	}
	if call.Method != "subscribe" || !strings.Contains(string(call.Params), "NewBlockHeader") {
		reply(nil, errNoMethod)
		return
	}
	tip := n.ledger().tip()
	n.meter.subscribers.Add(1)
	defer n.meter.subscribers.Add(-1)
	if reply(literal("{}"), nil) {
		n.announce(ctx, tip, func(event func(wire)) bool { return reply(event, nil) })
	}
}

// announce sends the header of each block after tip, once its results exist.
func (n *Node) announce(ctx context.Context, tip head, send func(func(wire)) bool) {
	for sent := tip.height; ; {
		select {
		case <-ctx.Done():
			return
		case <-tip.moved:
		}
		tip = n.ledger().tip()
		pause(ctx, n.opts.ResultsDelay+n.opts.RoundTrip/2)
		v := n.viewFor(subscribeRequest)
		if v.has(Down, 0) {
			return
		}
		for ; sent < min(tip.height, v.latest); sent++ {
			if !send(func(w wire) { v.writeHeaderEvent(w, sent+1) }) {
				return
			}
		}
	}
}

func (v view) writeHeaderEvent(w wire, height int64) {
	w.text(`{"query":"tm.event='NewBlockHeader'","data":{"type":"tendermint/event/NewBlockHeader","value":{"header":`)
	v.writeHeader(w, height)
	if !v.opts.Dialect.finalizes() { // older nodes add the block's events, which makes the message large
		w.text(`,"num_txs":"`).number(int64(v.TxCount(height))).text(`","result_begin_block":{"log":""`)
		w.raw(v.resultsAt(height, v.opts.Dialect).rest)
	}
	w.text(`}},"events":{"tm.event":["NewBlockHeader"]}}`)
}
