package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/lcdtest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

// TestChainTablesOnARealNode needs BASALT_TEST_NODE="RPC LCD GRPC HEIGHT [STORE]": three URLs of one
// node that has every block, the last height to compare, and a copy of its home, made while it was stopped.
func TestChainTablesOnARealNode(t *testing.T) {
	given := strings.Fields(os.Getenv("BASALT_TEST_NODE"))
	if len(given) != 4 && len(given) != 5 {
		t.Skip(`set BASALT_TEST_NODE="RPC LCD GRPC HEIGHT [STORE]" to compare with a real node`)
	}
	rpc, rest, grpc := endpoint("rpc", given[0]), endpoint("rest", given[1]), endpoint("grpc", given[2])
	to, err := strconv.ParseInt(given[3], 10, 64)
	eventstest.Must(t, err)
	want := lcdtest.Want{From: 1, To: to, Bodies: true, Responses: lcdtest.Search(t, given[1], 1, to)}
	t.Logf("%d transactions", len(want.Responses))

	ways := map[string]string{"grpc": grpc, "rest": rest, "rpc": rpc}
	if len(given) == 5 {
		ways["store"] = fmt.Sprintf("{kind: store, path: %q}", given[4])
	}
	digests := map[string]bool{}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			s := newTableSite(t)
			cfg := s.config(way, 1, to, "")
			s.index(cfg)
			var waiting int
			eventstest.Must(t, s.db.Pool.QueryRow(t.Context(), "SELECT count(undecoded) FROM chain_messages").Scan(&waiting))
			if waiting > 0 {
				s.expect("SELECT count(*) FROM chain_types", "0")
				t.Logf("it gives no types, so %d messages wait for those of gRPC", waiting)
				s.index(s.config(grpc, 1, to, ""))
			}
			lcdtest.Expect(t, s.db, want)
			s.expect("SELECT DISTINCT undecoded FROM chain_messages WHERE undecoded IS NOT NULL")
			s.expect("SELECT count(*) FROM indexer_anomalies WHERE handler = 'chain_blocks'", "0")
			s.expect("SELECT bool_and(moniker IS NOT NULL), sum(missed) = (SELECT sum(absent) FROM chain_blocks) FROM chain_validator_days", "t,t")
			if found := s.verify(cfg, false); len(found) > 0 {
				t.Errorf("verify disagrees on %v", found)
			}
			digests[s.digest()] = true
		})
	}
	if len(digests) > 1 {
		t.Errorf("the kinds of source gave different rows: %v", digests)
	}
}

// TestChainTablesFromTheSampleStore compares the bodies too if BASALT_TEST_LAVA_DESCRIPTORS names
// descriptor sets of Lava's, with commas between them.
func TestChainTablesFromTheSampleStore(t *testing.T) {
	home := t.TempDir()
	if output, err := exec.Command("tar", "-xJf", samples.Path(t, "lava-store/node-home.tar.xz"), "-C", home).CombinedOutput(); err != nil {
		t.Skipf("tar cannot unpack the sample store: %v, %s", err, output)
	}
	set := os.Getenv("BASALT_TEST_LAVA_DESCRIPTORS")
	s := newTableSite(t)
	s.index(s.config(fmt.Sprintf("{kind: store, path: %q}", home), 100, 116, "chain_messages: {descriptor_sets: ["+set+"]}"))
	lcdtest.Expect(t, s.db, lcdtest.Want{
		From: 100, To: 116, Bodies: set != "", Responses: lcdtest.Responses(t, samples.Lines(t, "lava-store/lcd_tx_search_100-116.jsonl.gz")...),
	})
	s.expect("SELECT signed, missed FROM chain_validator_days", "17,0")
}
