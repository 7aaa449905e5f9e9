// Package feed_test follows rows out of the built binary: through basalt feed, a real NATS server,
// and franz-go's fake Kafka cluster.
package feed_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // these tests mostly wait; the command line still wins
	m.Run()
}

const (
	payments  = "lava_relay_payment"
	transfers = `events:
  - name: transfers
    type: transfer
    columns: [{name: recipient, type: dictionary}, {name: sender}, {name: amount, type: coins}]`
)

var tables = []string{"relay_payments", "transfers"}

// site is a host that indexes payments and transfers.
type site struct {
	*harness.Basalt
	t     testing.TB
	chain *sim.Chain
	node  *sim.Node
	db    *harness.DB
}

func newSite(t *testing.T, tip int64) *site {
	t.Parallel()
	return openSite(t, sim.NewChain(sim.ChainOptions{Seed: 7, Tip: tip}), pgtest.URL(t))
}

func openSite(t testing.TB, chain *sim.Chain, database string) *site {
	s := &site{Basalt: harness.New(t), t: t, chain: chain, node: simtest.Node(t, chain, sim.NodeOptions{}), db: harness.Connect(t, database)}
	s.UseDatabase(database)
	s.use()
	return s
}

// use configures sinks, each by the keys of its entry.
func (s *site) use(sinks ...string) {
	var entries []string
	for _, keys := range sinks {
		entries = append(entries, "{retry_delay: 20ms, "+keys+"}")
	}
	s.Configure(harness.Network(harness.RPC(s.node.URL())), transfers, "sinks: ["+strings.Join(entries, ", ")+"]",
		"indexer: {tip_poll_interval: 100ms, fetch_batch_size: 10, write_batch_rows: 200}")
}

func (s *site) indexToTip() harness.Result {
	s.t.Helper()
	return s.MustRun("-from", "1", "-to", fmt.Sprint(s.chain.Tip()))
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func wantText(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%.3000s", want, got)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
