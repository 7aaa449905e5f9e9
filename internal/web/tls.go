package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// rereadEvery is how soon a renewed certificate is served.
const rereadEvery = 5 * time.Second

// Certificate is a pair of PEM files, which may be renewed while Basalt runs.
type Certificate struct {
	certFile, keyFile string

	mu     sync.Mutex
	pair   *tls.Certificate
	readAt time.Time
}

// LoadCertificate reads the files, and fails unless they are a certificate and its key.
func LoadCertificate(certFile, keyFile string) (*Certificate, error) {
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("web.tls: %w; want a PEM certificate in cert, and its unencrypted key in key", err)
	}
	return &Certificate{certFile: certFile, keyFile: keyFile, pair: &pair, readAt: time.Now()}, nil
}

// current keeps the last good pair while the files do not match, as in the middle of a renewal.
func (c *Certificate) current(log *slog.Logger) *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) < rereadEvery {
		return c.pair
	}
	c.readAt = time.Now()
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		log.Warn("web.tls cannot be read again, so the old certificate stays in use", "error", err)
		return c.pair
	}
	c.pair = &pair
	return c.pair
}

// serverLog takes what http.Server logs. A failed handshake is the caller's affair, and common.
type serverLog struct{ log *slog.Logger }

func (l serverLog) Write(line []byte) (int, error) {
	level := slog.LevelWarn
	if bytes.Contains(line, []byte("TLS handshake error")) {
		level = slog.LevelDebug
	}
	l.log.Log(context.Background(), level, string(bytes.TrimSpace(line)))
	return len(line), nil
}
