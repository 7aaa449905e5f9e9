package feed_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

// broker is a nats-server process with JetStream.
type broker struct {
	t       testing.TB
	host    *harness.Basalt
	process *harness.Process
	port    string
	login   []nats.Option
}

// startBroker takes lines of the server's config, and what a client then needs.
func startBroker(t testing.TB, settings string, login ...nats.Option) *broker {
	b := &broker{t: t, host: harness.New(t), port: "-1", login: login}
	b.host.WriteFile("nats.conf", settings)
	b.start()
	return b
}

// start keeps the port and the streams of an earlier start.
func (b *broker) start() {
	path, err := exec.LookPath("nats-server")
	if err != nil {
		b.t.Skip("nats-server is not on PATH")
	}
	b.process = b.host.StartProgram(path, "-c", "nats.conf", "-a", "127.0.0.1", "-p", b.port, "-js", "-sd", "store")
	b.port = b.process.WaitLog(`(?s)client connections on 127\.0\.0\.1:(\d+).*Server is ready`)[1]
}

func (b *broker) url() string { return "nats://127.0.0.1:" + b.port }

func (b *broker) with(use func(jetstream.JetStream)) {
	conn, err := nats.Connect(b.url(), b.login...)
	must(b.t, err)
	defer conn.Close()
	streams, err := jetstream.New(conn)
	must(b.t, err)
	use(streams)
}

// read returns a stream's messages, but for the first few.
func (b *broker) read(name string, skip int) (messages []*jetstream.RawStreamMsg) {
	b.with(func(streams jetstream.JetStream) {
		stream, err := streams.Stream(b.t.Context(), name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return
		}
		must(b.t, err)
		for seq := uint64(skip) + 1; seq <= stream.CachedInfo().State.LastSeq; seq++ {
			m, err := stream.GetMsg(b.t.Context(), seq)
			must(b.t, err)
			messages = append(messages, m)
		}
	})
	return messages
}

// certificate writes the certificate that Go's test servers have for 127.0.0.1, as cert.pem and key.pem.
func certificate(t testing.TB, host *harness.Basalt) tls.Certificate {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	own := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	must(t, err)
	host.WriteFile("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]})))
	host.WriteFile("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return own
}
