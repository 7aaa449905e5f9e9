package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// RPCError is the error member of a JSON-RPC reply.
type RPCError struct {
	Code    int64
	Message string
}

func (e *RPCError) Error() string { return fmt.Sprintf("%s (code %d)", e.Message, e.Code) }

// UnmarshalJSON also accepts a bare string, which some gateways send.
func (e *RPCError) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &e.Message)
	}
	type plain RPCError
	return json.Unmarshal(data, (*plain)(e))
}

// The codes of JSON-RPC errors.
const (
	Reverted       = 3
	methodNotFound = -32601
	needsContract  = -32701 // PublicNode's, which also uses it for a range that is too wide
)

// Fault classifies the error, which stays reachable through errors.As.
func (e *RPCError) Fault() *fleet.Fault {
	class, detail := fleet.ServerError, e.Error()
	switch {
	case e.Code == Reverted, Mentions(e.Message, "reverted"): // a contract chose the rest of the words
	case e.Code == http.StatusTooManyRequests,
		Mentions(e.Message, "rate limit", "rate-limit", "request rate", "too many requests", "per second", "request count exceeded"):
		class = fleet.RateLimited
	case e.Code == methodNotFound:
		class = fleet.Unsupported
	case e.Code == needsContract && Mentions(e.Message, "address"):
		class = fleet.Unsupported
		detail = "the node searches only the logs of a named contract, so it cannot find a wallet's tokens: add another provider. " + detail
	case Mentions(e.Message, "missing trie node", "no state available", "pruned", "pruning", "cleaned up", "history is not available",
		"historical state", "state is not available", "state not available", "archive", "blockoutofrange"):
		class = fleet.Pruned
	case Mentions(e.Message, "beyond current head", "header not found", "unknown block", "is behind", "minimum context slot", "indexing is in progress"):
		class = fleet.Behind
	}
	return &fleet.Fault{Class: class, Detail: detail, Cause: e}
}

// Refusal returns the JSON-RPC error that a node answered with, or nil if err is another kind.
func Refusal(err error) *RPCError {
	refusal, _ := errors.AsType[*RPCError](err)
	return refusal
}

type rpcRequest struct {
	Version string `json:"jsonrpc"`
	ID      int    `json:"id"`
	Method  string `json:"method"`
	Params  []any  `json:"params"`
}

type rpcReply[T any] struct {
	Result *T        `json:"result"`
	Error  *RPCError `json:"error"`
}

func (r *rpcReply[T]) Fault() *fleet.Fault {
	if r.Error == nil {
		return nil
	}
	return r.Error.Fault()
}

// explainRPC finds the error of nodes that send it under a 4xx status.
func explainRPC(status int, body []byte) *fleet.Fault {
	var reply rpcReply[json.RawMessage]
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusTooManyRequests:
		return nil
	}
	if status/100 != 4 || json.Unmarshal(body, &reply) != nil {
		return nil
	}
	return reply.Fault()
}

// Call makes a JSON-RPC call. A null result is a fault of class NoResults,
// never an empty value.
func Call[T any](ctx context.Context, c Client, method string, params ...any) (result T, err error) {
	body, err := json.Marshal(rpcRequest{"2.0", 1, method, append([]any{}, params...)})
	if err != nil {
		return result, fleet.Abort(err)
	}
	reply, err := Fetch[rpcReply[T]](ctx, c, fleet.Request{Body: body, Explain: explainRPC})
	if err != nil {
		return result, err
	}
	if reply.Result == nil {
		return result, fleet.Faultf(fleet.NoResults, "%s has no result for %v", method, params)
	}
	return *reply.Result, nil
}
