package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	// statusTimeout is short, since a status is how a viewer learns that it has gone stale.
	statusTimeout = 5 * time.Second
	callTimeout   = time.Minute
)

// Client is the monitor of another process. Each call connects anew if it must,
// and fails with ErrUnreachable while that process is away.
type Client struct {
	http  *http.Client
	base  *url.URL
	where string // for errors, without secrets
	token string
}

var _ monitor.Monitor = (*Client)(nil)

// DialURL returns a client for the web server at address, such as
// "http://indexer:8080" or "indexer:8080". Without a token it is read-only.
// It makes no request.
func DialURL(address, token string) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("%w: want the address of Basalt's web server, such as http://indexer:8080", monitor.ErrInvalid)
	}
	c := newClient(base, base.Host, &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true})
	c.token = strings.TrimSpace(token)
	return c, nil
}

func newClient(base *url.URL, where string, transport *http.Transport) *Client {
	return &Client{base: base, where: where, http: &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Trust has the client accept the certificates in a PEM file, and those that they sign, beside the
// system's. It is called before the first request.
func (c *Client) Trust(file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return err
	}
	if !roots.AppendCertsFromPEM(content) {
		return fmt.Errorf("%s holds no PEM certificate", file)
	}
	c.http.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
	return nil
}

// Where is the data folder or the host, with no secret.
func (c *Client) Where() string { return c.where }

// Close drops the connections. The process that was watched runs on.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) send(ctx context.Context, method, route string, body []byte) (status int, reply []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(Prefix, route).String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return 0, nil, errors.Unwrap(err) // the wrapper's text is the whole URL
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err = io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	return resp.StatusCode, reply, err
}

func call[Out any](ctx context.Context, c *Client, method, route string, body []byte) (out Out, err error) {
	timed, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	status, reply, err := c.send(timed, method, route, body)
	var failed failure
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return out, ctx.Err()
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return out, fmt.Errorf("%w at %s: %w; use a name that its certificate has, and trust that with -cacert FILE", ErrUnreachable, c.where, err)
	case status == http.StatusBadRequest && bytes.Contains(reply, []byte("HTTPS")):
		return out, fmt.Errorf("%w at %s: it speaks TLS, so begin its address with https://", ErrUnreachable, c.where)
	case err != nil:
		return out, fmt.Errorf("%w at %s: %w", ErrUnreachable, c.where, err)
	case status == http.StatusOK && json.Unmarshal(reply, &out) == nil:
		return out, nil
	case status != http.StatusOK && json.Unmarshal(reply, &failed) == nil && failed.Code != "":
		return out, failed
	}
	return out, fmt.Errorf("%w at %s: the reply (HTTP %d) is not a monitor's; check the address", ErrUnreachable, c.where, status)
}

func ask[Out, In any](ctx context.Context, c *Client, route string, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	return call[Out](ctx, c, http.MethodPost, route, body)
}

// Snapshot implements monitor.Monitor.
func (c *Client) Snapshot(ctx context.Context) (monitor.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	return call[monitor.Status](ctx, c, http.MethodGet, "snapshot", nil)
}

// Coverage implements monitor.Monitor.
func (c *Client) Coverage(ctx context.Context) ([]monitor.Coverage, error) {
	return call[[]monitor.Coverage](ctx, c, http.MethodGet, "coverage", nil)
}

// Benchmark implements monitor.Monitor.
func (c *Client) Benchmark(ctx context.Context) (monitor.Benchmark, error) {
	return call[monitor.Benchmark](ctx, c, http.MethodGet, "benchmark", nil)
}

// Data implements monitor.Monitor.
func (c *Client) Data(ctx context.Context) (monitor.Data, error) {
	return call[monitor.Data](ctx, c, http.MethodGet, "data", nil)
}

// Inspect implements monitor.Monitor.
func (c *Client) Inspect(ctx context.Context, q monitor.InspectQuery) (monitor.Inspection, error) {
	return ask[monitor.Inspection](ctx, c, "inspect", q)
}

// Endpoint implements monitor.Monitor.
func (c *Client) Endpoint(ctx context.Context, name string) (monitor.EndpointDetail, error) {
	return ask[monitor.EndpointDetail](ctx, c, "endpoint", endpointQuery{name})
}

// DeadLetters implements monitor.Monitor.
func (c *Client) DeadLetters(ctx context.Context, q monitor.DeadQuery) (monitor.DeadPage, error) {
	return ask[monitor.DeadPage](ctx, c, "dead-letters", q)
}

// Wallets implements monitor.Monitor.
func (c *Client) Wallets(ctx context.Context, q monitor.WalletQuery) (monitor.WalletPage, error) {
	return ask[monitor.WalletPage](ctx, c, "wallets", q)
}

// Wallet implements monitor.Monitor.
func (c *Client) Wallet(ctx context.Context, key monitor.WalletKey) (monitor.WalletDetail, error) {
	return ask[monitor.WalletDetail](ctx, c, "wallet", key)
}

// Logs implements monitor.Monitor.
func (c *Client) Logs(ctx context.Context, q monitor.LogQuery) (monitor.LogPage, error) {
	return ask[monitor.LogPage](ctx, c, "logs", q)
}

// Do implements monitor.Monitor.
func (c *Client) Do(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	if takesLetters(cmd.Op) && !cmd.Dead.Chosen() { // the route would take it for all of them
		return monitor.Result{}, monitor.ErrNoneChosen
	}
	return ask[monitor.Result](ctx, c, "do", cmd)
}
