package sink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/basalt-indexer/basalt/internal/config"
)

// maxKafkaBatch is far above a broker's default, so that the broker's own limit decides.
const maxKafkaBatch = 64 << 20

// kafkaSender produces to one topic. The client is idempotent and waits for all replicas by default.
type kafkaSender struct {
	client *kgo.Client
	topic  string
	// proven is set while deliveries succeed.
	proven atomic.Bool
}

func newKafka(cfg config.Sink, secure *tls.Config) (sender, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(cfg.Brokers...), kgo.ClientID("basalt"), kgo.DialTLSConfig(secure), kgo.DisableClientMetrics(),
		kgo.DefaultProduceTopic(cfg.Topic), kgo.AllowAutoTopicCreation(),
		kgo.ProducerLinger(0), kgo.ProducerBatchMaxBytes(maxKafkaBatch),
		// Without it an attempt outlasts its timeout, and so this host's turn, for as long as the broker is away.
		kgo.AllowIdempotentProduceCancellation(),
	}
	switch cfg.SASL {
	case config.SASLPlain:
		options = append(options, kgo.SASL(plain.Auth{User: cfg.User, Pass: cfg.Password}.AsMechanism()))
	case config.SASLScram256:
		options = append(options, kgo.SASL(scram.Auth{User: cfg.User, Pass: cfg.Password}.AsSha256Mechanism()))
	case config.SASLScram512:
		options = append(options, kgo.SASL(scram.Auth{User: cfg.User, Pass: cfg.Password}.AsSha512Mechanism()))
	}
	client, err := kgo.NewClient(options...)
	return &kafkaSender{client: client, topic: cfg.Topic}, err
}

func (k *kafkaSender) send(ctx context.Context, m Message) error {
	// Producing retries until the time is up, and then does not tell a wrong password from an outage.
	if !k.proven.Load() {
		if err := k.client.Ping(ctx); err != nil {
			return fmt.Errorf("cannot connect to Kafka: %w", err)
		}
	}
	err := k.client.ProduceSync(ctx, &kgo.Record{
		Key: []byte(m.Key), Value: m.Body,
		Headers: []kgo.RecordHeader{{Key: "id", Value: []byte(m.ID)}, {Key: "type", Value: []byte(m.Type)}},
	}).FirstErr()
	k.proven.Store(err == nil)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.MessageTooLarge), errors.Is(err, kerr.RecordListTooLarge), errors.Is(err, kerr.InvalidRecord):
		return refusal{fmt.Errorf("Kafka refuses a message of %d bytes: %w", len(m.Body), err)}
	}
	return fmt.Errorf("Kafka did not confirm the message on topic %s: %w", k.topic, err)
}

func (k *kafkaSender) close() { k.client.Close() }
