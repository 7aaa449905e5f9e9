package cosmos

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jsonscan"
	"github.com/basalt-indexer/basalt/internal/span"
)

type rpcMethod string

const (
	methodMetas   rpcMethod = "blockchain"
	methodResults rpcMethod = "block_results"
	methodBlock   rpcMethod = "block"
)

// fetch is one attempt at one node.
type fetch struct {
	client  *Client
	node    *node
	chainID string // "" while any will do
	filter  *Filter
	batch   *Batch
}

// send makes a request and runs read on its reply.
func (f *fetch) send(ctx context.Context, req fleet.Request, read func(*decoder)) error {
	req.Explain = func(status int, body []byte) *fleet.Fault { return ofBlocks(Explain(status, body)) }
	return f.node.Send(ctx, req, func(reply *fleet.Reply) error {
		body, began := f.client.newReader(ctx, reply.Body), time.Now()
		defer func() { f.batch.Decoding += time.Since(began) - body.waited }()
		d := decoder{
			Scanner: jsonscan.New(body), filter: f.filter, batch: f.batch,
			charge:   func(bytes int) error { return f.batch.charge(ctx, bytes) },
			encoding: f.node.encoding, version: f.node.info().Version,
		}
		defer d.Release()
		d.Grow = d.charge
		if d.Peek() == '<' {
			return fleet.Faultf(fleet.BadReply, "the reply is HTML, not JSON: check the URL and any proxy before the node")
		}
		read(&d)
		if d.End(); errors.Is(d.Err(), jsonscan.ErrLimit) {
			return fleet.Faultf(fleet.TooLarge, "%v", d.Err())
		}
		return d.Err()
	})
}

// call runs a method once for each range, in as few requests as the node takes, and runs read
// on each result. Results come in any order, so read must go by the height in them, not by id.
func (f *fetch) call(ctx context.Context, method rpcMethod, ranges []span.Range, read func(*decoder)) error {
	for len(ranges) > 0 {
		size := min(len(ranges), f.node.callsPerRequest())
		err := f.send(ctx, fleet.Request{Body: rpcBody(method, ranges[:size])}, func(d *decoder) { d.answers(size, read) })
		if f.node.learnBatchSize(size, err) {
			continue
		}
		if err != nil {
			f.node.noteFailed(method)
			return err
		}
		ranges = ranges[size:]
	}
	return nil
}

// rpcBody sends a lone call bare, which even a gateway without batches accepts.
func rpcBody(method rpcMethod, ranges []span.Range) []byte {
	var body []byte
	for id, r := range ranges {
		body = fmt.Appendf(body, `,{"jsonrpc":"2.0","id":%d,"method":%q,"params":`, id, method)
		if method == methodMetas {
			body = fmt.Appendf(body, `{"minHeight":"%d","maxHeight":"%d"}}`, r.From, r.To)
		} else {
			body = fmt.Appendf(body, `{"height":"%d"}}`, r.From)
		}
	}
	if len(ranges) == 1 {
		return body[1:]
	}
	body[0] = '['
	return append(body, ']')
}

// answers reads the reply to count calls: an array, or one object for a single call or
// for an error about the whole request.
func (d *decoder) answers(count int, read func(*decoder)) {
	got := 1
	if d.Peek() == '[' {
		got = 0
		for range d.Items() {
			d.answer(read)
			got++
		}
	} else {
		d.answer(read)
	}
	if got != count {
		d.failf("%d answers to %d calls", got, count)
	}
}

func (d *decoder) answer(read func(*decoder)) {
	answered := false
	for field := range d.Fields() {
		switch name := string(field); {
		case d.Null():
		case name == "result":
			answered = true
			read(d)
		case name == "error":
			var said wireError
			jsonscan.Decode(d.Scanner, &said)
			d.Fail(ofBlocks(classify(said.text, fleet.ServerError)))
		default:
			d.Skip()
		}
	}
	if !answered {
		d.failf("an answer has neither a result nor an error")
	}
}
