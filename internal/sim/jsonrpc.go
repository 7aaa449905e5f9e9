package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const maxBodyBytes = 1_000_000

// rpcCall is one JSON-RPC request. Its heights are 0 where they were left out, which means the tip.
type rpcCall struct {
	Call
	id      json.RawMessage
	invalid *rpcError
	page    int    // of validators
	path    string // of abci_query
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    string `json:"data,omitempty"`
}

func internalError(data string) *rpcError { return &rpcError{-32603, "Internal error", data} }

func (n *Node) planPost(w http.ResponseWriter, r *http.Request) plan {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		return refuse(http.StatusBadRequest, &rpcError{-32600, "Invalid Request", "error reading request body: " + err.Error()})
	}
	calls, err := parseCalls(body)
	if err != nil {
		return refuse(http.StatusInternalServerError, &rpcError{-32700, "Parse error. Invalid JSON", "error unmarshaling request: " + err.Error()})
	}
	if limit := n.opts.BatchCap; limit > 0 && len(calls) > limit {
		return refuse(http.StatusOK, &rpcError{-32600, "Invalid Request", fmt.Sprintf("batch request exceeds maximum (%d) allowed number of requests", limit)})
	}
	if n.opts.Reorder {
		slices.Reverse(calls)
	}

	var p plan
	for _, c := range calls {
		p.Calls = append(p.Calls, c.Call)
	}
	p.answer = func(v view) answer {
		return answer{status: http.StatusOK, body: func(w wire) {
			if len(calls) > 1 { // a batch of one is answered with a bare object
				w.text("[")
				defer w.text("]")
			}
			for i, c := range calls {
				result, failure := v.call(c)
				writeResponse(w.comma(i), c.id, result, failure)
			}
		}}
	}
	return p
}

func planGet(r *http.Request) plan {
	c := rpcCall{Call: Call{Method: strings.TrimPrefix(r.URL.Path, "/")}, id: json.RawMessage("-1")}
	query := r.URL.Query()
	c.setHeights(func(name string) json.RawMessage {
		if !query.Has(name) {
			return nil
		}
		return json.RawMessage(strconv.Quote(strings.Trim(query.Get(name), `"`)))
	})
	return plan{Request{[]Call{c.Call}}, func(v view) answer {
		result, failure := v.call(c)
		a := answer{status: http.StatusOK, body: func(w wire) { writeResponse(w, c.id, result, failure) }}
		if failure == errNoMethod {
			a.status = http.StatusNotFound
		} else if failure != nil {
			a.status = http.StatusInternalServerError
		}
		return a
	}}
}

// refuse answers a request as a whole, without an id.
func refuse(status int, failure *rpcError) plan {
	return plan{Request{[]Call{{Method: "refused"}}}, func(view) answer {
		return answer{status: status, body: func(w wire) { writeResponse(w, nil, nil, failure) }}
	}}
}

func writeResponse(w wire, id json.RawMessage, result func(wire), failure *rpcError) {
	w.text(`{"jsonrpc":"2.0",`)
	if id != nil {
		w.text(`"id":`).raw(id).text(",")
	}
	if failure != nil {
		encoded, _ := json.Marshal(failure)
		w.text(`"error":`).raw(encoded)
	} else {
		result(w.text(`"result":`))
	}
	w.text("}")
}

// parseCalls reads one request or a batch. Calls without an id are notifications, and get no reply.
func parseCalls(body []byte) ([]rpcCall, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		body = slices.Concat([]byte("["), body, []byte("]"))
	}
	var requests []struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
	}
	if err := json.Unmarshal(body, &requests); err != nil {
		return nil, err
	}
	var calls []rpcCall
	for _, r := range requests {
		if r.ID == nil {
			continue
		}
		var named map[string]json.RawMessage
		var listed []json.RawMessage
		if json.Unmarshal(r.Params, &named) != nil {
			_ = json.Unmarshal(r.Params, &listed) // neither form: no parameters
		}
		c := rpcCall{Call: Call{Method: r.Method}, id: r.ID}
		c.setHeights(func(name string) (value json.RawMessage) {
			if len(listed) == 0 {
				return named[name]
			}
			value, listed = listed[0], listed[1:]
			return value
		})
		calls = append(calls, c)
	}
	return calls, nil
}

// setHeights reads the method's parameters, in order.
func (c *rpcCall) setHeights(param func(name string) json.RawMessage) {
	var errFrom, errTo error
	switch c.Method {
	case "blockchain":
		c.From, errFrom = parseHeight(param("minHeight"))
		c.To, errTo = parseHeight(param("maxHeight"))
	case "abci_query":
		c.path = strings.Trim(string(param("path")), `"`)
	case "validators":
		c.From, errFrom = parseHeight(param("height"))
		c.To = c.From
		c.page = int(wholeNumber(strings.Trim(string(param("page")), `"`)))
	case "block", "block_results", "header":
		given := param("height")
		c.From, errFrom = parseHeight(given)
		c.To = c.From
		if string(given) == `"0"` {
			c.invalid = internalError(view{}.refusal(0))
		}
	}
	if err := errors.Join(errFrom, errTo); err != nil {
		c.invalid = &rpcError{-32602, "Invalid params", "error converting json params to arguments: " + err.Error()}
	}
}

func parseHeight(value json.RawMessage) (int64, error) {
	if value == nil || string(value) == "null" {
		return 0, nil
	}
	if value[0] != '"' {
		return 0, fmt.Errorf("invalid 64-bit integer encoding %q, expected string", string(value))
	}
	return strconv.ParseInt(strings.Trim(string(value), `"`), 10, 64)
}
