package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const signingSecret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"

func TestSinksAndConsumersAreOneList(t *testing.T) {
	cfg := setup{file: `
sinks:
  - {name: bus, url: "nats://app:url-password@localhost:4222", tables: "Transfers, relay_payments", token: nats-token}
  - {name: lake, brokers: "a:9092, b:9092", user: app, password: kafka-password, sasl: SCRAM-SHA-512, ca_file: ca.pem, wallets: true, start: Now}
  - {name: hook, url: "https://example.com/hook/", secret: ` + signingSecret + `, tables: [all]}
wallets:
  consumers: [{name: old, url: "https://example.com", secret: ` + signingSecret + `}]`}.load(t)
	var got []string
	for _, s := range cfg.AllSinks() {
		got = append(got, fmt.Sprintln(s.Name, s.Type, s.Tables, s.Wallets, s.Start, s.Brokers, s.Topic, s.TLS))
	}
	same(t, "the sinks", got, []string{
		"bus nats [transfers relay_payments] false all [] basalt false\n",
		"lake kafka [] true now [a:9092 b:9092] basalt true\n",
		"hook http [] false all []  false\n",
		"old http [none] true  []  false\n",
	})
	same(t, "the wallets' sinks", len(cfg.Wallets.Sinks()), 2)
	for _, secret := range []string{"url-password", "nats-token", "kafka-password", signingSecret} {
		if !slices.Contains(cfg.Secrets(), secret) {
			t.Errorf("%s is no secret", secret)
		}
	}
}

func TestAWrongSinkNamesItsKeyAndNoSecret(t *testing.T) {
	for entry, want := range map[string]string{
		`url: "nats://a:hunter2@x,nats://y"`:                    "further servers go in brokers",
		`url: "kafka://a:hunter2@x:9092"`:                       "brokers: is missing",
		`brokers: ["a:hunter2@x:9092"]`:                         "want a list of host:port",
		`brokers: [x:9092], user: a, password: hunter2`:         "want plain, scram-sha-256 or scram-sha-512",
		`brokers: [x:9092], password: hunter2`:                  "go together",
		`brokers: [x:9092], cert_file: a.pem`:                   "go together",
		`url: "nats://x", topic: "a.>"`:                         ".topic: got",
		`url: "nats://x", secret: hunter2`:                      ".secret: is not for a sink of type nats",
		`url: "nats://x", tables: none`:                         "would get nothing",
		`url: "nats://x", tables: []`:                           "write all or none",
		`url: "nats://x", start: 5`:                             "want all or now",
		`url: "https://x"`:                                      ".secret: want whsec_",
		`type: amqp`:                                            "want http, nats or kafka",
		`url: "nats://x"}, {name: one, url: "nats://hunter2@y"`: "is taken",
	} {
		_, _, err := setup{file: "sinks: [{name: one, " + entry + "}]"}.try(t)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %q", entry, err, want)
		}
	}
}
