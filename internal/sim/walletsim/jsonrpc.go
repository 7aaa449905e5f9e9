package walletsim

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

// call is a JSON-RPC call. A method writes its result to the request.
type call struct {
	*request
	ID     json.RawMessage   `json:"id"`
	Method string            `json:"method"`
	Params []json.RawMessage `json:"params"`
	failed bool
}

// param returns a parameter, or its zero value if it is missing or of another type.
func param[T any](c *call, i int) (value T) {
	if i < len(c.Params) {
		_ = json.Unmarshal(c.Params[i], &value)
	}
	return value
}

func (c *call) fail(code int, message string) {
	c.Reset()
	c.printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, c.ID, code, message)
	c.failed = true
}

func (c *call) lacksMethod() {
	c.fail(-32601, "the method "+c.Method+" does not exist/is not available")
}

func (w *World) serveRPC(r *request) {
	c := &call{request: r, ID: json.RawMessage("null")}
	if json.Unmarshal(r.body, c) != nil {
		c.fail(-32700, "parse error")
		return
	}
	w.answer(c)
}

func (w *World) answer(c *call) {
	methods := evmMethods
	if w.solana {
		methods = solanaMethods
	}
	method := methods[c.Method]
	if method == nil {
		c.lacksMethod()
		return
	}
	c.printf(`{"jsonrpc":"2.0","id":%s,"result":`, c.ID)
	if method(w, c); !c.failed {
		c.WriteByte('}')
	}
}

func (w *World) serveUniblock(r *request) {
	if r.query("chainId") != strings.TrimPrefix(w.cfg.Chain, "evm:") {
		r.refuse(http.StatusBadRequest, `{"message":"chainId is not supported"}`)
	} else if w.unlocks(r, r.http.Header.Get("X-Api-Key")) {
		w.serveRPC(r)
	}
}

func parseHex(s string) int64 {
	n, _ := strconv.ParseInt(s, 0, 64)
	return n
}
