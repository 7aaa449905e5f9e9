package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor/remote"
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
			dropPass(r.Out)
			if r.In.URL.Path == "/graphiql" {
				r.Out.Header.Del("Accept-Encoding") // so that the page can be read here
			}
			if password, ok := upstream.User.Password(); ok {
				r.Out.SetBasicAuth(upstream.User.Username(), password)
			}
		},
		ModifyResponse: makeRouteRelative,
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
			remote.WriteJSON(w, http.StatusBadGateway, graphQLFailure{[]graphQLError{{reason}}})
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

// graphQLFailure is the shape in which GraphQL clients expect an error.
type graphQLFailure struct {
	Errors []graphQLError `json:"errors"`
}

type graphQLError struct {
	Message string `json:"message"`
}

// absoluteRoute is where GraphiQL's page is told to send its queries.
var absoluteRoute = regexp.MustCompile(`(?i)"graphqlUrl":"(/|\\u002f)graphql"`)

// makeRouteRelative lets GraphiQL work behind a proxy's path prefix, of which the sidecar knows nothing.
func makeRouteRelative(reply *http.Response) error {
	const maxPageBytes = 16 << 20
	if !strings.HasSuffix(reply.Request.URL.Path, "/graphiql") || reply.Request.Method != http.MethodGet || reply.StatusCode != http.StatusOK {
		return nil
	}
	page, err := io.ReadAll(io.LimitReader(reply.Body, maxPageBytes))
	_ = reply.Body.Close() // it was only read
	page = absoluteRoute.ReplaceAllLiteral(page, []byte(`"graphqlUrl":"graphql"`))
	reply.Body = io.NopCloser(bytes.NewReader(page))
	reply.Header.Set("Content-Length", strconv.Itoa(len(page)))
	return err
}

func checkPrivate(address string) error {
	target, err := netip.ParseAddrPort(address)
	if ip := target.Addr().Unmap(); err != nil || !ip.IsLoopback() && !ip.IsPrivate() {
		return errPublicUpstream
	}
	return nil
}
