package rpc

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

type method string

const (
	methodStatus  method = "status"
	methodHeaders method = "blockchain"
	methodResults method = "block_results"
	methodBlock   method = "block"
)

// unseenWeight stands for a block whose size is not known yet.
const unseenWeight = 8 << 10

// call is one JSON-RPC call.
type call struct {
	method  method
	heights span.Range // only methodHeaders takes more than one
	weight  int
}

func callsAt(batch *source.Batch, m method, heights []int64) []call {
	calls := make([]call, len(heights))
	for i, height := range heights {
		calls[i] = call{method: m, heights: span.At(height), weight: unseenWeight}
		if !batch.Needs(source.HeaderPart, height) {
			calls[i].weight = max(batch.Weight(height), source.LeastWeight)
		}
	}
	return calls
}

// sendAll makes the calls in as few requests as the node takes, and runs read on each result.
// Results come in any order, so read must go by the height in them, not by id.
func (r *reader) sendAll(ctx context.Context, batch *source.Batch, calls []call, read func(*fromjson.Decoder)) error {
	weights := make([]int, len(calls))
	for i, c := range calls {
		weights[i] = c.weight
	}
	for len(calls) > 0 {
		count := batch.CallsThatFit(weights)
		var err error
		if r.byGET.Load() {
			count = 1
			err = get(ctx, batch, calls[0], read)
		} else {
			err = post(ctx, batch, calls[:count], read)
		}
		if calls[0].method == methodResults && !refusedUnread(err) {
			batch.CountResults(count)
		}
		again := batch.RequestEnded(weights[:count], err)
		if again {
			continue
		}
		if err != nil {
			return err
		}
		calls = calls[count:]
		weights = weights[count:]
	}
	return nil
}

// refusedUnread reports whether a request failed before the node did any of its work.
func refusedUnread(err error) bool {
	class := fleet.ClassOf(err)
	return class == fleet.Network || class == fleet.Pruned || class == fleet.Rejected || class == fleet.RateLimited
}

// post makes the calls in one request.
func post(ctx context.Context, batch *source.Batch, calls []call, read func(*fromjson.Decoder)) error {
	return fromjson.Send(ctx, batch, fleet.Request{Body: requestBody(calls)}, func(d *fromjson.Decoder) {
		d.Answers(len(calls), read)
	})
}

// requestBody sends a lone call bare, which even a gateway without batches accepts.
func requestBody(calls []call) []byte {
	if len(calls) == 1 {
		return calls[0].appendJSON(nil, 0)
	}
	body := []byte("[")
	for id, c := range calls {
		if id > 0 {
			body = append(body, ',')
		}
		body = c.appendJSON(body, id)
	}
	return append(body, ']')
}

func (c call) appendJSON(body []byte, id int) []byte {
	body = fmt.Appendf(body, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":`, id, c.method)
	switch c.method {
	case methodStatus:
		return append(body, `{}}`...)
	case methodHeaders:
		return fmt.Appendf(body, `{"minHeight":"%d","maxHeight":"%d"}}`, c.heights.From, c.heights.To)
	default:
		return fmt.Appendf(body, `{"height":"%d"}}`, c.heights.From)
	}
}
