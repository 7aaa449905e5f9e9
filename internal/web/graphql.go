package web

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

// maxQueryBytes is PostGraphile's own limit.
const maxQueryBytes = 100 << 10

// GraphQL says where PostGraphile is.
type GraphQL struct {
	Enabled  bool
	Upstream string
}

var errPublicUpstream = errors.New("graphql.upstream must be a loopback or private address")

func (s *Server) mountGraphQL() {
	upstream, err := url.Parse(s.opts.GraphQL.Upstream)
	if !s.opts.GraphQL.Enabled || err != nil || upstream.Host == "" {
		return
	}
	// The address is checked on each connection, not at start: the sidecar may
	// come up later, and a name may come to mean another host.
	dialer := &net.Dialer{Timeout: 5 * time.Second, Control: func(_, address string, _ syscall.RawConn) error { return checkPrivate(address) }}
	proxy := &httputil.ReverseProxy{
		Transport: &http.Transport{DialContext: dialer.DialContext, ResponseHeaderTimeout: time.Minute, IdleConnTimeout: 4 * time.Second},
		ErrorLog:  slog.NewLogLogger(s.opts.Log.Handler(), slog.LevelDebug),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(upstream)
			r.SetXForwarded()
			r.Out.Header.Del("Authorization") // Basalt's token is not the sidecar's business
			if password, ok := upstream.User.Password(); ok {
				r.Out.SetBasicAuth(upstream.User.Username(), password)
			}
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				refuseBody(w, maxQueryBytes)
				return
			}
			reason := fmt.Sprintf("PostGraphile does not answer at %s: start it with `make graphql`, or correct graphql.upstream", upstream.Host)
			if errors.Is(err, errPublicUpstream) {
				reason = errPublicUpstream.Error()
			}
			s.opts.Log.Debug("GraphQL request failed", "error", err)
			http.Error(w, reason, http.StatusBadGateway)
		},
	}
	for _, pattern := range []string{"/graphql", "/graphql/", "/graphiql", "/graphiql/"} {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if limitBody(w, r, maxQueryBytes) {
				proxy.ServeHTTP(w, r)
			}
		})
	}
}

func checkPrivate(address string) error {
	target, err := netip.ParseAddrPort(address)
	if ip := target.Addr().Unmap(); err != nil || !ip.IsLoopback() && !ip.IsPrivate() {
		return errPublicUpstream
	}
	return nil
}
