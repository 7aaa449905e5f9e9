package indexing_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
)

const declarations = `events:
  - name: delegations
    type: lava_delegate_to_provider
    tx_only: true
    columns: [{name: delegator}, {name: provider}]
  - name: transfers
    type: transfer
    columns: [{name: recipient}, {name: sender}]`

func TestDeclaredEventsAreBackfilledBesideIndexedPayments(t *testing.T) {
	s := newSite(t, 400)
	node := s.node(sim.NodeOptions{Dialect: sim.Comet38})
	s.use("", node)
	s.MustRun(s.toTip()...)
	const versions = `SELECT string_agg(DISTINCT xmin::text, ' ') FROM app.relay_payments WHERE block_height <= 400`
	written := harness.Value[string](s.db, versions)
	wantText(t, s.MustRun("events", "-from", "1", "-to", "400").Stdout, "lava_delegate_to_provider", "lava_provider_jailed", "transfer")

	// The LCD shows no block events, so it must be kept from the transfers.
	s.chain.Advance(100)
	asked := node.Stats().Calls["block_results"]
	s.Configure(harness.Network(harness.REST(s.node(sim.NodeOptions{}).URL()), harness.RPC(node.URL())), declarations)
	s.MustRun(s.toTip()...)
	s.checkComplete()
	if harness.Value[string](s.db, versions) != written {
		t.Error("the payments were written again")
	}
	if calls := node.Stats().Calls["block_results"] - asked; calls > 500+5 {
		t.Errorf("%d results were fetched for 500 blocks and three handlers", calls)
	}

	for table, declared := range map[string][3]string{
		"delegations": {"lava_delegate_to_provider", "delegator", "provider"},
		"transfers":   {"transfer", "recipient", "sender"},
	} {
		want := eventLines(s.chain, declared[0], declared[1:])
		got := harness.Column[string](s.db, fmt.Sprintf(`
			SELECT concat_ws(' ', block_height, event_idx, CASE WHEN tx_hash < '\xffffffffffffffff' THEN encode(tx_hash, 'hex') ELSE '' END, %s, %s)
			FROM app.%s ORDER BY block_height, event_idx`, declared[1], declared[2], table))
		if len(want) == 0 || !slices.Equal(got, want) || s.db.Covered(table) != 500 {
			t.Errorf("%s: %d rows over %d heights, want %d over 500; the first are %q and %q",
				table, len(got), s.db.Covered(table), len(want), got[:min(1, len(got))], want[:1])
		}
	}
}

func eventLines(chain *sim.Chain, eventType string, keys []string) (lines []string) {
	for height := int64(1); height <= chain.Tip(); height++ {
		for _, e := range chain.Events(height) {
			if e.Type != eventType {
				continue
			}
			line := fmt.Sprintf("%d %d %x", height, e.Index, e.TxHash)
			for _, a := range e.Attributes {
				if slices.Contains(keys, a.Key) {
					line += " " + a.Value
				}
			}
			lines = append(lines, line)
		}
	}
	return lines
}
