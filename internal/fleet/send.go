package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

// Request is one HTTP request, relative to an endpoint's URL.
type Request struct {
	Method string // POST if there is a Body, else GET, unless set
	Path   string // appended to the endpoint's path, unescaped
	Query  url.Values
	Header http.Header // wins over the endpoint's own headers
	Body   []byte      // JSON, unless Header says otherwise
	// MinTimeout is for a request that its service says may be slow. It overrules a shorter timeout.
	MinTimeout time.Duration
	// Explain reads the body of a reply whose status is not 2xx. If it returns nil,
	// or is nil, the status alone gives the class.
	Explain func(status int, body []byte) *Fault
}

// Reply is a 2xx reply whose body has not been read.
type Reply struct {
	Status int
	Header http.Header
	Body   io.Reader
	// Trailer returns the headers that follow the body, once that has been read to its end.
	Trailer func() http.Header
}

// JSON returns a reader for Send that decodes the reply into target.
func JSON[T any](target *T) func(*Reply) error {
	return func(r *Reply) error { return json.NewDecoder(r.Body).Decode(target) }
}

func newClient(onlyHTTP2 bool) *http.Client {
	var protocols http.Protocols
	protocols.SetHTTP1(!onlyHTTP2)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(onlyHTTP2)
	return &http.Client{
		Transport: &http.Transport{
			Proxy:       http.ProxyFromEnvironment,
			DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			Protocols:   &protocols,
			// All requests share one HTTP/2 connection, so one that has gone silent must be noticed.
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			TLSHandshakeTimeout:    10 * time.Second,
			MaxIdleConnsPerHost:    1024,
			IdleConnTimeout:        90 * time.Second,
			MaxResponseHeaderBytes: 1 << 20,
		},
		// A redirect would carry the endpoint's keys to a host that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Send makes one request, within the endpoint's limits, and hands a 2xx reply to read.
// A network error before any reply is retried once in place.
//
// The error is ctx's, one that read wrapped in Abort, or a *Fault. An error from read that
// is no *Fault counts as a bad reply. Send keeps statistics; only Do changes health.
func (e *Endpoint) Send(ctx context.Context, req Request, read func(*Reply) error) error {
	if req.MinTimeout > 0 {
		c := callOf(ctx)
		c.minTimeout = req.MinTimeout
		ctx = context.WithValue(ctx, callKey{}, c)
	}
	return e.Call(ctx, func(ctx context.Context) (int64, error) { return e.exchange(ctx, req, read) })
}

// Call is Send for work that is no HTTP request. work returns how many bytes it has read.
func (e *Endpoint) Call(ctx context.Context, work func(context.Context) (int64, error)) error {
	release, err := e.admit(ctx)
	if err != nil {
		return err
	}
	defer release()

	limit := max(e.fleet.opts.Timeout, callOf(ctx).minTimeout)
	watched, stopWatching := e.watch(ctx)
	defer stopWatching()
	timed, cancel := context.WithTimeout(watched, limit)
	defer cancel()

	done := e.trackRequest(callOf(ctx).quiet)
	size, err := work(timed)
	done(size, err == nil)
	switch {
	case err == nil || isAbort(err):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case watched.Err() != nil:
		err = context.Cause(watched)
	case timed.Err() != nil:
		err = Faultf(Timeout, "no whole reply within %s", limit.Round(time.Millisecond))
	}
	return e.fault(err)
}

// admit waits until the endpoint's rate limit and max_in_flight allow a request.
func (e *Endpoint) admit(ctx context.Context) (release func(), err error) {
	if e.limiter != nil {
		if !callOf(ctx).urgent {
			if err := enter(ctx, e.queue); err != nil {
				return nil, err
			}
			defer func() { <-e.queue }()
		}
		// Not limiter.Wait, which fails early when ctx has a deadline.
		if err := sleep.For(ctx, e.limiter.Reserve().Delay()); err != nil {
			return nil, err
		}
	}
	if e.slots == nil {
		return func() {}, nil
	}
	return func() { <-e.slots }, enter(ctx, e.slots)
}

func enter(ctx context.Context, gate chan<- struct{}) error {
	select {
	case gate <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *Endpoint) exchange(ctx context.Context, req Request, read func(*Reply) error) (size int64, err error) {
	resp, err := e.roundTrip(ctx, req)
	if err != nil && ctx.Err() == nil {
		resp, err = e.roundTrip(ctx, req)
	}
	if err != nil {
		return 0, transportFault(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode/100 != 2 {
		return 0, statusFault(resp, req.Explain)
	}
	body := &cappedBody{source: resp.Body, limit: e.fleet.opts.MaxReply}
	if resp.ContentLength > body.limit {
		return 0, body.tooLarge()
	}
	err = read(&Reply{Status: resp.StatusCode, Header: resp.Header, Body: body, Trailer: func() http.Header { return resp.Trailer }})
	if err == nil {
		// Reaching the end lets the connection be used again.
		_, _ = io.CopyN(io.Discard, body, 4<<10)
	} else if body.failure != nil {
		err = body.failure
	}
	return body.size, err
}

func (e *Endpoint) roundTrip(ctx context.Context, req Request) (*http.Response, error) {
	method := http.MethodGet
	if req.Body != nil {
		method = http.MethodPost
	}
	target, header := e.Address(req.Path, req.Query)
	out, err := http.NewRequestWithContext(ctx, cmp.Or(req.Method, method), target, bytes.NewReader(req.Body))
	if err != nil {
		return nil, err
	}
	header.Set("Accept", "application/json")
	if req.Body != nil {
		header.Set("Content-Type", "application/json")
	}
	for key, values := range req.Header {
		header[http.CanonicalHeaderKey(key)] = values
	}
	out.Header = header
	out.Host = cmp.Or(header.Get("Host"), out.Host)
	if e.spec.HTTP2 {
		return e.fleet.http2Client.Do(out)
	}
	return e.fleet.client.Do(out)
}

// Address returns the URL and the headers for a path, for connections that Send cannot make,
// such as a websocket. Both hold secrets: pass any resulting error through Redact.
func (e *Endpoint) Address(path string, query url.Values) (string, http.Header) {
	target := *e.base
	if path != "" {
		target.Path = strings.TrimRight(target.Path, "/") + path
		target.RawPath = ""
	}
	if len(query) > 0 {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+query.Encode(), "&")
	}
	header := http.Header{"User-Agent": {"basalt"}}
	for key, value := range e.spec.Headers {
		header.Set(key, value)
	}
	return target.String(), header
}

// fault returns err as a fault of this endpoint that is safe to show.
func (e *Endpoint) fault(err error) *Fault {
	var found *Fault
	if !errors.As(err, &found) {
		found = &Fault{Class: BadReply, Detail: "unreadable reply: " + err.Error(), Cause: err}
	}
	fault := *found
	fault.Endpoint = e
	fault.Detail = e.Redact(fault.Detail)
	return &fault
}
