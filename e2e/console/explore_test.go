package console

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// explored is a headless Basalt that has caught up with a short chain, and a terminal attached to it.
func explored(t *testing.T, columns, rows int, settings string) (*site, *sim.Chain, *terminal) {
	s := &site{Basalt: newHost(t), t: t}
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 300, TipTime: time.Now(), Shape: sim.Shape{Payments: 4, Signatures: 4, Providers: 4, Bodies: 50, Decodable: true}})
	url := pgtest.URL(t)
	s.UseDatabase(url)
	s.db = harness.Connect(t, url)
	s.Configure(harness.Network(harness.RPC(simtest.Node(t, chain, sim.NodeOptions{}).URL())), "indexer: {start_height: 101, tip_poll_interval: 200ms}", settings)
	s.Start().WebURL()
	harness.Eventually(t, "the socket", func() bool { return s.Run("status").Code == 0 })
	return s, chain, openTerminal(t, s.Basalt, columns, rows).run("basalt attach").sees("● following")
}

// aPayment gives the newest one.
func (s *site) aPayment() (height, hash, provider string) {
	fields := strings.Fields(harness.Value[string](s.db,
		"SELECT concat_ws(' ', block_height, tx_hash, provider) FROM app.relay_payments_readable ORDER BY block_height DESC, event_idx DESC LIMIT 1"))
	return fields[0], fields[1], fields[2]
}

func TestExploreWithTheChainTables(t *testing.T) {
	t.Parallel()
	s, chain, term := explored(t, 80, 24, "chain_tables: [blocks, transactions]")
	height, hash, provider := s.aPayment()
	term.press("8").sees(`1 Coverage.*8 Explore`, `▸ +300 `, "● live", "✓ Msg")
	chain.Advance(1)
	term.sees(`▸ +301 `).press("Enter").sees("Block 301", `hash +[0-9A-F]{64}`, "proposer +[A-Z][a-z]+")

	term.types("/"+strings.ToLower(hash)+"\r").sees(hash, "✓ succeeded", "MsgRelayPayment", "creator +"+provider)
	term.press("-").sees("› Messages", "› relay_payments").press("g Enter").sees("╭ "+provider, "1 of")
	term.press("Escape").sees("╭ Transaction").press("b").sees("Block " + height)
	term.press("q").sees("╭ Transaction").press("q").sees("Block 301").press("q").sees("▸ Blocks")
	term.press("N").sees("▸ Validators", "▇▇▇").press("Enter").sees("valoper", `\d+ signed`)
	term.resize(160, 48).press("Escape").sees("Transactions in each block", "chain_messages", "▇▇▇").press("q").sees("exit 0")

	var tx monitor.Tx
	if err := json.Unmarshal([]byte(s.MustRun("tx", hash, "-json").Stdout), &tx); err != nil || len(tx.Messages) == 0 || !strings.Contains(string(tx.Messages[0].Body), provider) {
		t.Errorf("got %+v, %v", tx, err)
	}
	s.checkHistory(provider, "SELECT upper(encode(tx_hash, 'hex')) FROM app.chain_addresses WHERE address = $1 ORDER BY block_height DESC, tx_index DESC")
}

// checkHistory pages the address command to its end, and compares the hashes with a query's.
func (s *site) checkHistory(address, query string) {
	s.t.Helper()
	var got []string
	for after := ""; got == nil || after != ""; {
		var page struct {
			Transactions []monitor.TxSummary
			Next         string
		}
		if err := json.Unmarshal([]byte(s.MustRun("address", "-json", "-limit", "20", "-after", after, address).Stdout), &page); err != nil || len(page.Transactions) == 0 {
			s.t.Fatalf("no transactions after %q: %v", after, err)
		}
		for _, tx := range page.Transactions {
			got = append(got, tx.Hash)
		}
		after = page.Next
	}
	if want := harness.Column[string](s.db, query, address); fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestExploreWithPaymentsAlone(t *testing.T) {
	t.Parallel()
	s, _, term := explored(t, 160, 48, `events: [{name: details, type: lava_relay_payment, suffixed: true, tx_only: true, start_height: 51,
  where: {reliabilityPay: false}, columns: [{name: client, index: true}]}, {name: late, type: lava_relay_payment, start_height: 291}]`)
	_, hash, provider := s.aPayment()
	ranges := harness.Column[string](s.db, "SELECT concat_ws(' ', handler, from_height, to_height) FROM app.indexer_ranges ORDER BY 1")
	if got := strings.Join(ranges, ", "); got != "details 51 300, late 291 300, lava_relay_payment 101 300" {
		t.Errorf("the coverage is %s", got)
	}
	harness.Eventually(t, "the index", func() bool {
		return harness.Value[bool](s.db, "SELECT count(*) = 2 FROM pg_index WHERE indrelid = 'app.details'::regclass AND indisvalid")
	})

	term.types("jj/120-130\ro").sees("Explore › relay_payments", "/120-130", `▸ +1[23]\d `).press("Escape").sees("╭ Heights")
	term.press("8").sees(`\d+ relay_payments`, "No signatures are stored").press("n Enter").sees(hash, "relay_payments", "details")
	term.types("/"+provider+"\r").sees("╭ "+provider, hash).press("o").sees("/" + provider[:20])
	term.press("/ C-u").types("cu>lots\r").sees(`invalid input.*"lots"`)
	term.press("5 n Enter").sees("Its chains", `\d+ days?`).press("t t").sees(`\d+ months?`).press("o").sees("/provider=lava@", "This row")

	if out := s.MustRun("tx", "0x"+hash).Stdout; !regexp.MustCompile(`(?s)Hash +` + hash + `.*provider  ` + provider).MatchString(out) {
		t.Errorf("basalt tx prints:\n%s", out)
	}
	s.checkHistory(provider, "SELECT tx_hash FROM app.relay_payments_readable WHERE provider = $1 GROUP BY block_height, tx_hash ORDER BY block_height DESC, min(event_idx) DESC")
	if r := s.Expect(1, "tx", strings.Repeat("0", 64)); !strings.Contains(r.Stderr, "no stored transaction") {
		t.Errorf("an unknown hash gives %q", r.Stderr)
	}
	s.Expect(2, "tx", hash[1:])
	s.Expect(2, "address", hash)
}
