package sink_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
)

// NATS and Kafka are tested in e2e/feed, against servers.

// The vector is the one that the Standard Webhooks libraries test against.
func TestSignatureMatchesTheStandard(t *testing.T) {
	key, err := config.Consumer{Secret: "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"}.Key()
	got := sink.Sign(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`))
	if want := "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="; got != want || err != nil {
		t.Fatalf("signature is %s, %v; want %s", got, err, want)
	}
}
