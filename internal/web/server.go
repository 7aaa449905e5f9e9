// Package web is Basalt's HTTP server: health, status, metrics, the status page
// and the GraphQL proxy, all drawn from the monitor. Features mount further routes on it.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
)

// Limits on every request. A route may set a lower one on its body.
const (
	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second
	writeTimeout   = 90 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	maxBodyBytes   = 32 << 20

	shutdownGrace = 3 * time.Second
)

// Options configure a Server.
type Options struct {
	Monitor monitor.Monitor
	// Snapshotters reports the snapshots alone, which is cheaper than all of Monitor.Data.
	Snapshotters func(context.Context, *monitor.Data) error
	// BlockTime, if set, asks a node when a block was made. It returns zero if none can tell.
	BlockTime func(ctx context.Context, height int64) time.Time
	// Token allows changes. Without one there are none.
	Token string
	// ProtectReads asks for the token on all but the health routes and signed webhooks.
	ProtectReads bool
	Certificate  *Certificate // nil for plain HTTP
	GraphQL      GraphQL
	Log          *slog.Logger
	// AsReader, if set, marks the context of each request that only reads.
	AsReader func(context.Context) context.Context
}

// Server is the routes, and the listener that serves them.
type Server struct {
	opts     Options
	mux      *http.ServeMux
	mounted  sync.Map // of Handle: pattern to http.Handler
	starting atomic.Bool
	dates    blockDates
}

// New returns a server with the built-in routes.
func New(opts Options) *Server {
	s := &Server{opts: opts, mux: http.NewServeMux()}
	// These routes take any method, as they always have.
	s.mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { writeText(w, "ok") })
	s.mux.HandleFunc("/readyz", s.serveReady)
	s.mux.HandleFunc("/api/status", s.serveStatus)
	s.mux.HandleFunc("/api/history", s.serveHistory)
	s.mux.HandleFunc("/api/snapshotters", s.serveSnapshotters)
	s.mux.HandleFunc("/api/ui-config", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, uiConfig{GraphQLEnabled: opts.GraphQL.Enabled})
	})
	s.mux.Handle("GET /metrics", s.metrics())
	s.mux.Handle(remote.Prefix, remote.Handler(opts.Monitor, remote.Token(opts.Token).Check))
	s.mountPage()
	s.mountGraphQL()
	return s
}

type uiConfig struct {
	GraphQLEnabled bool `json:"graphql_enabled"`
}

// Handle mounts a route or replaces its handler, at any time. The pattern is http.ServeMux's.
func (s *Server) Handle(pattern string, handler http.Handler) {
	_, replaced := s.mounted.Swap(pattern, handler)
	if replaced {
		return
	}
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		current, _ := s.mounted.Load(pattern)
		current.(http.Handler).ServeHTTP(w, r)
	})
}

// Unmount has a route that Handle mounted answer 404.
func (s *Server) Unmount(pattern string) {
	if _, mounted := s.mounted.Load(pattern); mounted {
		s.mounted.Store(pattern, http.NotFoundHandler())
	}
}

// ExpectRoutes has unknown routes answered with 503 until mounted is called. A caller takes a 404
// for final, and a webhook's sender would not come back.
func (s *Server) ExpectRoutes() (mounted func()) {
	s.starting.Store(true)
	return func() { s.starting.Store(false) }
}

// isAwaited reports whether a request may be for a route that is not mounted yet.
func (s *Server) isAwaited(r *http.Request) bool {
	if !s.starting.Load() {
		return false
	}
	_, pattern := s.mux.Handler(r)
	return pattern == ""
}

// RequireToken admits only requests that carry the token as "Authorization: Bearer".
// Others get 401 or, if no token is configured, 403, with the body {"error": reason}.
func (s *Server) RequireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if remote.Token(s.opts.Token).Check(r) == nil {
			next.ServeHTTP(w, r)
			return
		}
		status, reason := http.StatusUnauthorized, "send the token in web.token as Authorization: Bearer"
		if s.opts.Token == "" {
			status, reason = http.StatusForbidden, "changes over HTTP are off until web.token is set"
		} else {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		remote.WriteJSON(w, status, struct {
			Error string `json:"error"`
		}{reason})
	})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	admitted := s.admit(w, r)
	if !admitted {
		return
	}
	if s.isAwaited(r) {
		remote.Fail(w, monitor.ErrStarting)
		return
	}
	if s.opts.AsReader != nil && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		r = r.WithContext(s.opts.AsReader(r.Context()))
	}
	if limitBody(w, r, maxBodyBytes) {
		s.mux.ServeHTTP(w, r)
	}
}

// limitBody caps the request's body, and refuses at once one that says that it is longer.
func limitBody(w http.ResponseWriter, r *http.Request, limit int64) (ok bool) {
	if r.ContentLength > limit {
		refuseBody(w, limit)
		return false
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	return true
}

func refuseBody(w http.ResponseWriter, limit int64) {
	http.Error(w, fmt.Sprintf("the body is over the limit of %d KiB", limit>>10), http.StatusRequestEntityTooLarge)
}

// Listen opens the address in web.addr.
func Listen(ctx context.Context, addr string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("the web address %s is in use, perhaps by another Basalt: "+
			"give this one its own web.addr (WEB_ADDR=:8081), or turn the server off (WEB_ENABLED=false)", addr)
	case err != nil:
		return nil, fmt.Errorf("cannot listen on web.addr; choose another, or set WEB_ENABLED=false: %w", err)
	}
	return listener, nil
}

// Serve answers on listener until ctx ends, and then gives open requests a few seconds.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, ErrorLog: log.New(serverLog{s.opts.Log}, "", 0), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	if certificate := s.opts.Certificate; certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate.current(s.opts.Log), nil },
		})
	}
	s.opts.Log.Info("web server listening", "addr", listener.Addr().String(), "tls", s.opts.Certificate != nil)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("the web server failed: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace) // Close cuts off whatever outlasts it
	_ = server.Close()
	<-failed
	return nil
}

func writeText(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte(body))
}

func writeJSON[Body any](w http.ResponseWriter, body Body) { remote.WriteJSON(w, http.StatusOK, body) }

// failed answers 500 if err is set. The monitor's errors hold no secret.
func failed(w http.ResponseWriter, err error) bool {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
	return err != nil
}
