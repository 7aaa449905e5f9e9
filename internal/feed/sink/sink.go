// Package sink is the seam between messages and the places that they go: signed HTTP, NATS JetStream
// and Kafka. Whoever has the messages keeps their order and does the retrying.
package sink

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/redact"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

const reasonLimit = 500

// Message is one delivery.
type Message struct {
	// ID is the same on every attempt, so that a repeat can be told.
	ID string
	// Type is "table.relay_payments" or "wallet.actions".
	Type string
	// Key names the messages that must stay in order: a table's, or a wallet's.
	Key  string
	Body []byte
}

// sender is one type of sink. It is safe for concurrent use, and connects when it first sends.
type sender interface {
	// send returns nil once the other side has taken the message. It wraps in refusal an error that
	// is about this message alone.
	send(ctx context.Context, m Message) error
	close()
}

type refusal struct{ error }

// senders has each type. A new one is a file, a line here, and its name in config.
var senders = map[string]func(config.Sink, *tls.Config) (sender, error){
	config.SinkHTTP:  newHTTP,
	config.SinkNATS:  newNATS,
	config.SinkKafka: newKafka,
}

// Error is a failed delivery. It holds no secret.
type Error struct {
	Reason string
	// Refused says that the sink is up, and will not take this message.
	Refused bool
}

func (e *Error) Error() string { return e.Reason }

// Trouble is a run of failed deliveries. It is zero after one that succeeded.
type Trouble struct {
	Failures int
	Since    time.Time
	Reason   string
}

// Sink is a configured sink. It is safe for concurrent use.
type Sink struct {
	config.Sink
	sender   sender
	redactor *redact.Redactor

	mu      sync.Mutex
	trouble Trouble
}

// Open reads the sink's certificates, and makes no connection.
func Open(cfg config.Sink) (*Sink, error) {
	secure, err := tlsConfig(cfg)
	if err != nil {
		return nil, err
	}
	sender, err := senders[cfg.Type](cfg, secure)
	if err != nil {
		return nil, err
	}
	return &Sink{Sink: cfg, sender: sender, redactor: redact.New(cfg.Secrets())}, nil
}

// Close ends its connections.
func (s *Sink) Close() { s.sender.close() }

// Send makes one attempt. It fails with an *Error, unless ctx has ended.
func (s *Sink) Send(ctx context.Context, m Message) error {
	attempt, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	err := s.sender.send(attempt, m)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.trouble = Trouble{}
		return nil
	}
	if s.trouble.Failures == 0 {
		s.trouble.Since = time.Now()
	}
	s.trouble.Failures++
	s.trouble.Reason = text.Clip(text.Clean(s.redactor.Redact(err.Error())), reasonLimit)
	return &Error{Reason: s.trouble.Reason, Refused: errors.As(err, new(refusal))}
}

// Trouble returns what this process has met since its last delivery.
func (s *Sink) Trouble() Trouble {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble
}

// tlsConfig is nil unless the sink asks for TLS.
func tlsConfig(cfg config.Sink) (*tls.Config, error) {
	if !cfg.TLS {
		return nil, nil
	}
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if cfg.CAFile != "" {
		authority, err := os.ReadFile(cfg.CAFile)
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(authority) {
			return nil, fmt.Errorf("ca_file: %s has no certificate in PEM form", cfg.CAFile)
		}
	}
	if cfg.CertFile != "" {
		own, err := tls.LoadX509KeyPair(cfg.CertFile, cfg.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cert_file and key_file: %w", err)
		}
		secure.Certificates = []tls.Certificate{own}
	}
	return secure, nil
}
