package walletsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math/big"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// request is one call of a dialect, and its reply so far.
type request struct {
	*bytes.Buffer
	http   *http.Request
	path   []string // after the dialect's name
	body   []byte
	query  func(string) string
	status int
}

// dialects are named as Basalt's types of provider and price service are.
var dialects = map[string]func(*World, *request){
	"evm-rpc":    (*World).serveRPC,
	"solana-rpc": (*World).serveRPC,
	"uniblock":   (*World).serveUniblock,
	"etherscan":  (*World).serveEtherscan,
	"moralis":    (*World).serveMoralis,
	"helius":     (*World).serveHelius,
	"mobula":     (*World).serveMobula,
	"bitquery":   (*World).serveBitquery,
	"debank":     (*World).serveDeBank,
	"defillama":  (*World).serveDefiLlama,
	"coingecko":  (*World).serveCoinGecko,
}

// Fault makes a dialect answer wrongly.
type Fault struct {
	Dialect string
	Match   string // only requests with this in their URL or body; empty for all
	After   int    // matching requests that are served first
	Times   int    // 0 for ever

	Status int    // 200 if zero
	Body   string // sent in place of the reply
	Hang   bool   // never answer
}

// Inject adds a fault, and returns the function that removes it.
func (w *World) Inject(fault Fault) (lift func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.faults = append(w.faults, &fault)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.faults = slices.DeleteFunc(w.faults, func(f *Fault) bool { return f == &fault })
	}
}

// Requests returns how many requests a dialect has had.
func (w *World) Requests(dialect string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.requests[dialect]
}

// admit counts a request and returns the fault that strikes it, if any.
func (w *World) admit(dialect string, r *request) *Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests[dialect]++
	for i, f := range w.faults {
		if f.Dialect != dialect || !strings.Contains(r.http.URL.String()+string(r.body), f.Match) {
			continue
		}
		if f.After > 0 {
			f.After--
			continue
		}
		if f.Times--; f.Times == 0 {
			w.faults = slices.Delete(w.faults, i, i+1)
		}
		return f
	}
	return nil
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// ServeHTTP serves each dialect under its name: a provider of type "etherscan"
// has the URL of the server plus "/etherscan". The price services, "/defillama"
// and "/coingecko", know the tokens of every world.
func (w *World) ServeHTTP(out http.ResponseWriter, in *http.Request) {
	path := strings.Split(strings.Trim(in.URL.Path, "/"), "/")
	serve := dialects[path[0]]
	if serve == nil {
		http.NotFound(out, in)
		return
	}
	r := &request{Buffer: buffers.Get().(*bytes.Buffer), http: in, path: path[1:], query: in.URL.Query().Get, status: http.StatusOK}
	defer buffers.Put(r.Buffer)
	r.Reset()
	r.body, _ = io.ReadAll(io.LimitReader(in.Body, 1<<20))
	switch fault := w.admit(path[0], r); {
	case fault == nil:
		serve(w, r)
	case fault.Hang:
		<-in.Context().Done()
		return
	default:
		r.refuse(cmp.Or(fault.Status, http.StatusOK), fault.Body)
	}
	out.Header().Set("Content-Type", "application/json")
	out.Header().Set("Content-Length", strconv.Itoa(r.Len()))
	out.WriteHeader(r.status)
	_, _ = out.Write(r.Bytes()) // the client may have gone
}

func (r *request) printf(format string, args ...any) {
	for i, arg := range args {
		if n, isBig := arg.(*big.Int); isBig && n.IsInt64() { // It prints the same, and far sooner.
			args[i] = n.Int64()
		}
	}
	fmt.Fprintf(r.Buffer, format, args...)
}

func (r *request) refuse(status int, body string) {
	r.Reset()
	r.status = status
	r.WriteString(body)
}

// comma separates the items of a JSON array or object.
func (r *request) comma() {
	if last := r.Bytes()[r.Len()-1]; last != '[' && last != '{' {
		r.WriteByte(',')
	}
}

// item writes the next item of a JSON array or object.
func (r *request) item(format string, args ...any) {
	r.comma()
	r.printf(format, args...)
}

func (r *request) route() string { return "/" + strings.Join(r.path, "/") }

// number returns a query parameter in decimal or 0x hex.
func (r *request) number(name string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(r.query(name), 0, 64); err == nil {
		return n
	}
	return otherwise
}

// unlocks checks an API key, and refuses the request if it is wrong.
func (w *World) unlocks(r *request, key string) bool {
	if w.cfg.Key != "" && key != w.cfg.Key {
		r.refuse(http.StatusUnauthorized, fmt.Sprintf(`{"message":"the key %s is not valid"}`, strings.Trim(quote(key), `"`)))
	}
	return r.status == http.StatusOK
}

// walletAt finds the wallet at an address, and refuses the request if there is none.
func (w *World) walletAt(r *request, address string) (owner, bool) {
	o, _, ok := w.owner(address)
	if !ok {
		r.refuse(http.StatusBadRequest, `{"message":"invalid address"}`)
	}
	return o, ok
}

func quote(s string) string {
	text, _ := json.Marshal(s) // a string always marshals
	return string(text)
}

// window yields limit items, after skipping some.
func window[T any](all iter.Seq[T], skip, limit int64) iter.Seq[T] {
	return func(yield func(T) bool) {
		i := int64(0)
		for item := range all {
			if i++; i > skip+limit || i > skip && !yield(item) {
				return
			}
		}
	}
}

// legsOf yields the legs that keep accepts, with their transactions.
func legsOf(txs iter.Seq[*tx], keep func(leg) bool) iter.Seq[legIn] {
	return func(yield func(legIn) bool) {
		for t := range txs {
			for _, l := range t.legs {
				if keep(l) && !yield(legIn{t, l}) {
					return
				}
			}
		}
	}
}

type legIn struct {
	*tx
	leg
}

// isERC20 reports whether a leg is a Transfer event of a fungible token.
func isERC20(l leg) bool { return l.token != native && l.token != nft && l.way == direct }

// only yields the transactions that keep accepts.
func only(txs iter.Seq[*tx], keep func(*tx) bool) iter.Seq[*tx] {
	return func(yield func(*tx) bool) {
		for t := range txs {
			if keep(t) && !yield(t) {
				return
			}
		}
	}
}

// between yields the transactions made from one Unix time to another, newest first if asked.
func (w *World) between(o owner, from, to int64, newestFirst bool) iter.Seq[*tx] {
	first, end := w.firstAt(o, w.blockAt(time.Unix(from, 0))), w.firstAt(o, w.blockAt(time.Unix(to+1, 0)))
	if newestFirst {
		return w.numbered(o, end-1, first-1, -1)
	}
	return w.numbered(o, first, end, 1)
}
