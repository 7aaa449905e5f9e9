package sink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/basalt-indexer/basalt/internal/config"
)

// natsSender publishes to JetStream, on the subject <topic>.<type>.
type natsSender struct {
	servers, topic string
	options        []nats.Option

	mu      sync.Mutex
	streams jetstream.JetStream // nil before the first connection
	closed  bool
}

func newNATS(cfg config.Sink, secure *tls.Config) (sender, error) {
	n := &natsSender{topic: cfg.Topic, servers: strings.Join(append([]string{cfg.URL}, cfg.Brokers...), ",")}
	n.options = []nats.Option{
		nats.Name("basalt"),
		// The client would buffer a message while it reconnects, and send it when another host has gone further.
		nats.NoReconnect(),
		// The default writes to stderr, over the console. send reads the last error instead.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
		nats.FlusherTimeout(cfg.Timeout),
		nats.UserInfo(cfg.User, cfg.Password),
		nats.Token(cfg.Token),
	}
	if secure != nil {
		n.options = append(n.options, nats.Secure(secure))
	}
	if cfg.CredentialsFile != "" {
		if _, err := os.Stat(cfg.CredentialsFile); err != nil {
			return nil, fmt.Errorf("credentials_file: %w", err)
		}
		n.options = append(n.options, nats.UserCredentials(cfg.CredentialsFile))
	}
	return n, nil
}

func (n *natsSender) connect() (jetstream.JetStream, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, nats.ErrConnectionClosed
	}
	if n.streams != nil && !n.streams.Conn().IsClosed() {
		return n.streams, nil
	}
	conn, err := nats.Connect(n.servers, n.options...)
	if err != nil {
		return nil, err
	}
	n.streams, err = jetstream.New(conn)
	return n.streams, err
}

func (n *natsSender) send(ctx context.Context, m Message) error {
	streams, err := n.connect()
	if err != nil {
		return fmt.Errorf("cannot connect to NATS: %w", err)
	}
	subject := n.topic + "." + m.Type
	_, err = streams.Publish(ctx, subject, m.Body, jetstream.WithMsgID(m.ID))
	if errors.Is(err, jetstream.ErrNoStreamResponse) {
		if err := n.createStream(ctx, streams); err != nil {
			return fmt.Errorf("no stream takes %s, and none can be made; check that JetStream is on, or make one: %w", subject, err)
		}
		_, err = streams.Publish(ctx, subject, m.Body, jetstream.WithMsgID(m.ID))
	}
	answer, answered := errors.AsType[*jetstream.APIError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrMaxPayload), answered && answer.ErrorCode == jetstream.JSErrCodeStreamMessageExceedsMaximum:
		return refusal{fmt.Errorf("NATS refuses a message of %d bytes; raise max_payload or the stream's max_msg_size: %w", len(m.Body), err)}
	case answered:
		return fmt.Errorf("NATS did not store the message: %w", err)
	}
	if cause := streams.Conn().LastError(); cause != nil {
		err = cause
	}
	streams.Conn().Close() // it may be dead without a sign
	return fmt.Errorf("NATS did not confirm the message: %w", err)
}

func (n *natsSender) createStream(ctx context.Context, streams jetstream.JetStream) error {
	name := strings.ToUpper(strings.ReplaceAll(n.topic, ".", "_"))
	_, err := streams.CreateStream(ctx, jetstream.StreamConfig{Name: name, Subjects: []string{n.topic + ".>"}})
	return err
}

func (n *natsSender) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	if n.streams != nil {
		n.streams.Conn().Close()
	}
}
