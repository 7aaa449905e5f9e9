package feed_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

func startKafka(t testing.TB, options ...kfake.Opt) *kfake.Cluster {
	cluster, err := kfake.NewCluster(options...)
	must(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

func consume(t testing.TB, count int, options ...kgo.Opt) (records []*kgo.Record) {
	client, err := kgo.NewClient(options...)
	must(t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	for len(records) < count {
		fetches := client.PollFetches(ctx)
		must(t, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}

func TestKafkaKeepsEachTablesOrderOverTLSAndSASL(t *testing.T) {
	s := newSite(t, 100)
	own := certificate(t, s.Basalt)
	mechanisms := []string{"plain", "scram-sha-256", "scram-sha-512"}
	options := []kfake.Opt{kfake.TLS(&tls.Config{Certificates: []tls.Certificate{own}}), kfake.EnableSASL(), kfake.AllowAutoTopicCreation()}
	for _, mechanism := range mechanisms {
		options = append(options, kfake.Superuser(strings.ToUpper(mechanism), "app", "right-password"))
	}
	cluster := startKafka(t, options...)
	var produced atomic.Int64
	cluster.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		var batch kmsg.RecordBatch
		produce := request.(*kmsg.ProduceRequest)
		if err := batch.ReadFrom(produce.Topics[0].Partitions[0].Records); err != nil || batch.ProducerID < 0 || produce.Acks != -1 {
			t.Errorf("a batch is not idempotent: producer %d, acks %d, %v", batch.ProducerID, produce.Acks, err)
		}
		if produced.Add(1) == 3 {
			return nil, errors.New("the connection is cut"), true
		}
		return nil, nil, false
	})
	sink := func(name, mechanism, password string) string {
		return fmt.Sprintf("name: %s, topic: %[1]s, brokers: [%q], ca_file: cert.pem, sasl: %s, user: app, password: %s",
			name, cluster.ListenAddrs()[0], mechanism, password)
	}
	sinks := []string{sink("locked", "scram-sha-256", "wrong-password")}
	for _, mechanism := range mechanisms {
		sinks = append(sinks, sink(mechanism, mechanism, "right-password"))
	}
	s.use(sinks...)
	output := s.indexToTip().Output()
	wantText(t, output, `a sink is left behind`, "cannot connect to Kafka")
	if strings.Contains(output, "-password") {
		t.Error("a password is shown")
	}

	trusted := x509.NewCertPool()
	trusted.AddCert(own.Leaf)
	count := strings.Count(s.MustRun("feed").Stdout, "\n")
	for _, topic := range mechanisms {
		m := newMirror(t)
		last := map[string]int64{}
		for _, record := range consume(t, count, kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics(topic),
			kgo.DialTLSConfig(&tls.Config{RootCAs: trusted}), kgo.SASL(plain.Auth{User: "app", Pass: "right-password"}.AsMechanism())) {
			head := decode[message](t, string(record.Value))
			if string(record.Key) != head.Table || head.Seq <= last[head.Table] {
				t.Errorf("message %d of %s has the key %s, and follows %d", head.Seq, head.Table, record.Key, last[head.Table])
			}
			last[head.Table] = head.Seq
			m.apply(string(record.Value))
		}
		m.wantEqual(s.db)
	}
}

func TestWhatKafkaRefusesIsADeadLetterButAnOutageIsNot(t *testing.T) {
	s := newSite(t, 30)
	cluster := startKafka(t, kfake.SeedTopics(1, "basalt"), kfake.BrokerConfigs(map[string]string{"message.max.bytes": "500"}))
	gone := startKafka(t)
	address := gone.ListenAddrs()[0]
	silent := startKafka(t, kfake.SeedTopics(1, "basalt"))
	silent.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		silent.KeepControl()
		return nil, nil, true
	})
	gone.Close()
	s.use(fmt.Sprintf("name: small, brokers: [%q]", cluster.ListenAddrs()[0]), fmt.Sprintf("name: gone, brokers: [%q]", address),
		fmt.Sprintf("name: topicless, topic: other, timeout: 2s, brokers: [%q]", cluster.ListenAddrs()[0]),
		fmt.Sprintf("name: silent, timeout: 1s, brokers: [%q]", silent.ListenAddrs()[0]))
	s.indexToTip()
	wantText(t, s.MustRun("sink", "list").Stdout, "connection refused", "on topic other", "on topic basalt")
	letters := decode[[]struct{ Subject, Reason string }](t, s.MustRun("dead", "list", "-json").Stdout)
	if len(letters) == 0 {
		t.Error("there is no dead letter")
	}
	for _, letter := range letters {
		wantText(t, letter.Subject+letter.Reason, "to small", "MESSAGE_TOO_LARGE")
	}
}
