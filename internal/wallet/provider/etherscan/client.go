// Package etherscan reads EVM history from Etherscan's v2 API.
package etherscan

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// Type returns the provider type "etherscan".
func Type() provider.Type {
	return provider.Type{
		Name: "etherscan", URL: "https://api.etherscan.io/v2/api", RateLimit: 3,
		Serves: wallet.Chain.IsEVM, Connect: connect,
	}
}

// explorer is Etherscan on one chain. Its proxy module stands in for a node.
type explorer struct {
	*evm.Node
	client wire.Client
}

func connect(conn provider.Conn) provider.Source {
	e := &explorer{client: conn.Client}
	e.client.Query = url.Values{"chainid": {strconv.FormatUint(conn.Network.Chain.ID(), 10)}, "apikey": {conn.Spec.APIKey}}
	e.Node = evm.NewNode(conn.Network, proxy{e.client})
	return provider.Source{Quality: wallet.Exact, Historian: e, Reader: e, Balancer: e, Counter: e}
}

// reply is the envelope of every module. The result is a message when status is "0".
type reply[T any] struct {
	Status  string         `json:"status"`
	Message string         `json:"message"`
	Result  *T             `json:"result"`
	Error   *wire.RPCError `json:"error"`
}

// explain reads a reply that has a message in place of its result.
func explain(status int, body []byte) *fleet.Fault {
	var r reply[wire.Scalar]
	if status != http.StatusOK || json.Unmarshal(body, &r) != nil {
		return nil
	}
	return r.Fault()
}

func (r *reply[T]) Fault() *fleet.Fault {
	said := r.Message
	text, isText := any(r.Result).(*wire.Scalar)
	if text != nil {
		said += ": " + string(*text)
	}
	switch {
	case r.Error != nil:
		return r.Error.Fault()
	case r.Status != "0", r.Result != nil && !isText && wire.Mentions(r.Message, "transactions found", "transfers found"):
		return nil
	case wire.Mentions(said, "max daily"):
		return wire.OutOfQuota(said)
	case wire.Mentions(said, "rate limit", "max calls per sec", "temporarily unavailable"):
		return &fleet.Fault{Class: fleet.RateLimited, Detail: said, RetryAfter: time.Second}
	case wire.Mentions(said, "api key"):
		return fleet.Faultf(fleet.Unusable, "the key was refused, so check api_key: %s", said)
	case wire.Mentions(said, "not supported for this chain", "unsupported chainid", "invalid action", "unknown action"):
		return fleet.Faultf(fleet.Unsupported, "%s", said)
	case wire.Mentions(said, "query timeout", "result window is too large"):
		return fleet.Faultf(fleet.TooLarge, "%s", said)
	case wire.Mentions(said, "no closest block", "too far in the future"):
		return fleet.Faultf(fleet.Behind, "%s", said)
	}
	return fleet.Faultf(fleet.ServerError, "%s", said)
}

func get[T any](ctx context.Context, c wire.Client, module, action string, query url.Values) (value T, err error) {
	query.Set("module", module)
	query.Set("action", action)
	answer, err := wire.Fetch[reply[T]](ctx, c, fleet.Request{Query: query, Explain: explain})
	if err != nil {
		return value, err
	}
	if answer.Result == nil {
		return value, fleet.Faultf(fleet.NoResults, "%s has no result", action)
	}
	return *answer.Result, nil
}

func (e *explorer) BlockAt(ctx context.Context, t time.Time) (int64, error) {
	number, err := get[wire.Scalar](ctx, e.client, "block", "getblocknobytime",
		url.Values{"timestamp": {strconv.FormatInt(max(t.Unix(), 0), 10)}, "closest": {"after"}})
	if fleet.ClassOf(err) == fleet.Behind || err == nil && wire.Mentions(string(number), "no closest block") {
		return e.endNearest(ctx, t)
	}
	return wire.Whole("the block at a time", number, err)
}

// endNearest places a time that has no closest block: before the chain began, or after its head.
func (e *explorer) endNearest(ctx context.Context, t time.Time) (int64, error) {
	head, err := e.Head(ctx)
	if err != nil {
		return 0, err
	}
	last, err := e.BlockTime(ctx, head)
	switch {
	case err != nil:
		return 0, err
	case t.After(last):
		return head, nil
	case last.Sub(t) < time.Hour:
		return 0, fleet.Faultf(fleet.Behind, "it has not indexed the block of %s yet", t.UTC().Format(time.RFC3339))
	}
	return 0, nil
}
