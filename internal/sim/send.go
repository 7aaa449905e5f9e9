package sim

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// send writes an answer, or what a fault makes of it. Like a real node it
// states no length, so all but the smallest replies are chunked.
func (n *Node) send(w http.ResponseWriter, r *http.Request, v view, a answer) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), a.header)
	for _, hit := range v.hits {
		if spoil, ok := spoilers[hit.Fault]; ok {
			spoil(exchange{w, r, hit.Rule, a})
			return
		}
	}

	var out io.Writer = metered{w, &n.meter.bytes}
	if n.opts.Gzip && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed)
		defer func() { _ = zipped.Close() }()
		out = zipped
	}
	w.WriteHeader(a.status)
	if n.opts.Rewrite != nil {
		_, _ = out.Write(n.opts.Rewrite(a.bytes()))
		return
	}
	if n.opts.Indent {
		var indented bytes.Buffer
		_ = json.Indent(&indented, a.bytes(), "", "  ") // only an empty body is not JSON
		_, _ = indented.WriteTo(out)
		return
	}
	render(out, a.body)
}

func (a answer) bytes() []byte {
	var whole bytes.Buffer
	render(&whole, a.body)
	return whole.Bytes()
}

// exchange is a request that a rule has hit, and the answer it would have had.
type exchange struct {
	w    http.ResponseWriter
	r    *http.Request
	rule Rule
	due  answer
}

var spoilers = map[Fault]func(exchange){
	Down: func(exchange) { panic(http.ErrAbortHandler) },
	RateLimited: func(e exchange) {
		if e.rule.RetryAfter > 0 {
			e.w.Header().Set("Retry-After", strconv.Itoa(int(e.rule.RetryAfter.Seconds())))
		}
		http.Error(e.w, "rate limit exceeded", http.StatusTooManyRequests)
	},
	ServerError: func(e exchange) { e.page(http.StatusBadGateway, "502 Bad Gateway") },
	HTMLPage:    func(e exchange) { e.page(http.StatusOK, "Checking your browser") },
	Reflect: func(e exchange) {
		user, password, _ := e.r.BasicAuth()
		http.Error(e.w, fmt.Sprintf("\x1b[2Jno route for %s as %s:%s with %v", e.r.RequestURI, user, password, e.r.Header), http.StatusInternalServerError)
	},
	CutOff: func(e exchange) {
		e.half()
		panic(http.ErrAbortHandler)
	},
	Truncated: exchange.half,
	Silent:    func(e exchange) { <-e.r.Context().Done() },
	Endless: func(e exchange) {
		e.half()
		for pause(e.r.Context(), 50*time.Millisecond) {
			e.flush([]byte(" "))
		}
	},
	Flood: func(e exchange) {
		e.flush([]byte(`{"jsonrpc":"2.0","result":{"log":"`))
		filler := bytes.Repeat([]byte("A"), 256<<10)
		for e.r.Context().Err() == nil {
			e.flush(filler)
		}
	},
	Nested: func(e exchange) {
		const depth = 1 << 20
		e.flush([]byte(`{"jsonrpc":"2.0","result":{"extra":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}}"))
	},
}

func (e exchange) page(status int, title string) {
	e.w.Header().Set("Content-Type", "text/html")
	e.w.WriteHeader(status)
	e.flush([]byte("<html>\r\n<head><title>" + title + "</title></head>\r\n<body><h1>" + title + "</h1></body>\r\n</html>\r\n"))
}

func (e exchange) half() {
	whole := e.due.bytes()
	e.flush(whole[:len(whole)/2])
}

func (e exchange) flush(b []byte) {
	_, _ = e.w.Write(b)
	_ = http.NewResponseController(e.w).Flush()
}
