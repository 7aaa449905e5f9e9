package app_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/lcdtest"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// tableSite is a database that the chain tables are indexed into.
type tableSite struct {
	*testing.T
	url string
	db  *pg.DB
}

func newTableSite(t *testing.T) tableSite {
	url := pgtest.URL(t)
	db, err := pg.Open(t.Context(), pg.Options{URL: url})
	eventstest.Must(t, err)
	t.Cleanup(db.Close)
	return tableSite{t, url, db}
}

func endpoint(kind, url string) string { return fmt.Sprintf("{kind: %s, url: %q}", kind, url) }

func (s tableSite) config(endpoints string, from, to int64, more string) *config.Config {
	return load(s.T, s.url, fmt.Sprintf("chain_tables: [blocks, transactions]\nnetwork: {endpoints: [%s]}\nindexer: {start_height: %d, end_height: %d}\n%s",
		endpoints, from, to, more))
}

// index runs to the end of a bounded window.
func (s tableSite) index(cfg *config.Config) {
	s.Helper()
	eventstest.Must(s.T, <-start(s.T, cfg).ended)
}

func (s tableSite) expect(query string, want ...string) {
	s.Helper()
	eventstest.Expect(s.T, s.db, query, want...)
}

// verify returns the handlers whose rows are not the chain's, and repairs them if told to.
func (s tableSite) verify(cfg *config.Config, mend bool) (mismatched []string) {
	s.Helper()
	log := slog.New(slog.DiscardHandler)
	eventstest.Must(s.T, app.WithChain(s.Context(), cfg, log, func(chain source.Source) error {
		runner, err := app.PrepareRepair(s.Context(), cfg, pipeline.Index{DB: s.db, Source: chain, Log: log}, mend, func(string) {})
		if err != nil {
			return err
		}
		runner.Progress = func(int64, int64) {}
		report, err := runner.Verify(s.Context(), repair.Check{Within: span.Range{From: 1, To: span.MaxHeight}, Repair: mend})
		for _, found := range report.Handlers {
			if len(found.Mismatched) > 0 || found.Checked == 0 {
				mismatched = append(mismatched, found.Handler)
			}
		}
		return err
	}))
	return mismatched
}

func decodableChain(tip int64, validators int) *sim.Chain {
	shape := sim.Light
	shape.Decodable, shape.Signatures = true, validators
	return sim.NewChain(sim.ChainOptions{Seed: 5, Tip: tip, Shape: shape})
}

func TestChainTablesHoldWhatTheNodeSaysFromRPCAndREST(t *testing.T) {
	const tip = 110
	chain := decodableChain(tip, 130) // two pages of validators
	var signatures, missed []string
	for height := int64(1); height <= tip; height++ {
		for _, signature := range chain.Signatures(height) {
			signatures = append(signatures, signature.Address)
			if !signature.Signed {
				missed = append(missed, fmt.Sprintf("%03d %s", height, signature.Moniker))
			}
		}
	}
	slices.Sort(missed)
	for _, way := range []struct {
		kind    string
		dialect sim.Dialect
	}{{"rpc", sim.Comet34}, {"rest", sim.Comet38}} {
		t.Run(way.kind, func(t *testing.T) {
			s := newTableSite(t)
			node := simtest.Node(t, chain, sim.NodeOptions{Dialect: way.dialect})
			cfg := s.config(endpoint(way.kind, node.URL()), 1, tip, "")
			s.index(cfg)
			lcdtest.Expect(t, s.db, lcdtest.Want{From: 1, To: tip, Bodies: true, Responses: lcdtest.Search(t, node.URL(), 1, tip)})
			s.expect(`SELECT string_agg(line, '/' ORDER BY line COLLATE "C") = '`+strings.Join(missed, "/")+`' FROM (
				SELECT to_char(block_height, 'FM000 ') || moniker AS line FROM chain_signatures
				JOIN chain_validators ON address = decode(validator, 'hex') WHERE NOT signed) missed`, "t")
			s.expect("SELECT sum(signed + missed), sum(missed), count(moniker) FROM chain_validator_days WHERE day = '2024-01-17'",
				fmt.Sprintf("%d,%d,130", len(signatures), len(missed)))
			s.expect("SELECT count(*), sum(absent), sum(tx_count) = (SELECT count(*) FROM chain_transactions), max(pg_column_size(signed)), count(DISTINCT proposer) FROM chain_blocks",
				fmt.Sprintf("%d,%d,t,22,%[1]d", tip, len(missed)))
			s.expect("SELECT count(*) FROM chain_validator_sets", "1")
			s.expect("SELECT count(*) FROM indexer_anomalies", "0")
			s.expect(`SELECT count(*) FROM (SELECT block_height, tx_index, a #>> '{}' FROM chain_messages,
					jsonb_path_query(body, 'strict $.** ? (@.type() == "string" && @ starts with "lava@")') a
				EXCEPT SELECT block_height, tx_index, address FROM chain_addresses) lacking`, "0")
			s.expect("SELECT count(*) FROM chain_blocks_readable WHERE length(hash) = 64", fmt.Sprint(tip))
		})
	}
}

func TestVerifyFindsAndRepairsEachChainTable(t *testing.T) {
	s := newTableSite(t)
	node := simtest.Node(t, decodableChain(40, 4), sim.NodeOptions{})
	cfg := s.config(endpoint("rpc", node.URL()), 1, 40, "")
	want := lcdtest.Want{From: 1, To: 40, Bodies: true, Responses: lcdtest.Search(t, node.URL(), 1, 40)}
	s.index(cfg)
	if found := s.verify(s.config(endpoint("rest", node.URL()), 1, 40, ""), false); len(found) > 0 {
		t.Fatalf("REST disagrees with RPC on %v", found)
	}
	eventstest.Exec(t, s.db, `UPDATE chain_blocks SET signed = ~signed WHERE block_height = 7;
		UPDATE chain_transactions SET gas_used = 1 WHERE block_height = (SELECT max(block_height) FROM chain_transactions);
		UPDATE chain_messages SET body = body - '@type' WHERE block_height = (SELECT min(block_height) FROM chain_messages);
		DELETE FROM chain_addresses WHERE address = (SELECT min(address) FROM chain_addresses)`)
	if found := lcdtest.Differences(t, s.db, want); len(found) < 2 {
		t.Errorf("the comparison with the LCD found only %q", found)
	}
	if found := s.verify(cfg, true); len(found) != 4 {
		t.Errorf("verify found only %v", found)
	}
	if found := s.verify(cfg, false); len(found) > 0 {
		t.Errorf("%v are not repaired", found)
	}
	lcdtest.Expect(t, s.db, want)
}

func TestUnknownMessagesAreCountedAndDecodedLaterWithoutAFetch(t *testing.T) {
	s := newTableSite(t)
	node := simtest.Node(t, decodableChain(60, 4), sim.NodeOptions{NoDescriptors: true})
	want := lcdtest.Want{From: 1, To: 60, Responses: lcdtest.Search(t, node.URL(), 1, 60)}
	s.index(s.config(endpoint("rpc", node.URL()), 1, 60, ""))
	lcdtest.Expect(t, s.db, want)
	s.expect("SELECT bool_and(body IS NULL AND length(raw) > 40 AND undecoded = 'unknown type ' || substr(type, 2)) FROM chain_messages", "t")

	following := start(t, s.config(endpoint("rpc", node.URL()), 1, 0, ""))
	following.until("the count", func(status monitor.Status) bool {
		return strings.Contains(fmt.Sprint(status), fmt.Sprint(len(want.Responses), " messages are not decoded"))
	})
	following.stop()

	set := filepath.Join(t.TempDir(), "lava.binpb")
	eventstest.Must(t, os.WriteFile(set, sim.DescriptorSet(), 0o600))
	node.Inject(sim.Rule{Fault: sim.ServerError, Method: "block_results"})
	s.index(s.config(endpoint("rpc", node.URL()), 1, 60, fmt.Sprintf("chain_messages: {descriptor_sets: [%q]}", set)))
	want.Bodies = true
	lcdtest.Expect(t, s.db, want)
	s.expect("SELECT count(raw), count(undecoded) FROM chain_messages", "0,0")
}

func TestARunEndsWithOneCountOfWhatIsNotDecoded(t *testing.T) {
	s := newTableSite(t)
	node := simtest.Node(t, decodableChain(20, 4), sim.NodeOptions{NoDescriptors: true})
	cfg := s.config(endpoint("rpc", node.URL()), 1, 20, "")
	var output strings.Builder
	log := logs.New(logs.Options{Output: &output})
	err := app.New(app.Options{Config: cfg, Source: config.Options{Path: cfg.File, DataDir: cfg.DataDir}, Log: log}).Run(t.Context(), nil)
	log.Close()
	eventstest.Must(t, err)
	_, last, _ := strings.Cut(output.String(), "indexing stopped")
	if want := fmt.Sprint(len(lcdtest.Search(t, node.URL(), 1, 20)), " messages are not decoded"); strings.Count(last, want) != 1 {
		t.Errorf("want %q once in:\n%s", want, last)
	}
}

func TestMessageTypesCanBeLeftOutOrKeptWithoutABody(t *testing.T) {
	s := newTableSite(t)
	node := simtest.Node(t, decodableChain(60, 4), sim.NodeOptions{})
	s.index(s.config(endpoint("rpc", node.URL()), 1, 60, `chain_messages: {leave_out: ["*.MsgDelegate"], without_body: [/lavanet.lava.pairing.MsgRelayPayment]}`))
	s.expect("SELECT type, bool_or(body IS NOT NULL), count(raw) + count(undecoded) FROM chain_messages GROUP BY 1 ORDER BY 1",
		"/cosmos.bank.v1beta1.MsgSend,t,0", "/lavanet.lava.pairing.MsgRelayPayment,f,0")
	s.expect("SELECT sum(message_count) > (SELECT count(*) FROM chain_messages) FROM chain_transactions", "t")
}

func TestTheRecordedLavaNodeIsStoredAsItsLCDHasIt(t *testing.T) {
	node := simtest.Node(t, simtest.Recording(t), sim.NodeOptions{})
	want := lcdtest.Want{From: 55, To: 154, Responses: lcdtest.Responses(t, samples.Lines(t, "lava/run/lcd_tx_search.jsonl.gz")...)}
	var stored []string
	for _, kind := range []string{"rpc", "rest"} {
		s := newTableSite(t)
		s.index(s.config(endpoint(kind, node.URL()), 55, 154, ""))
		want.Bodies = kind == "rest" // with no descriptors, only the LCD can decode them
		lcdtest.Expect(t, s.db, want)
		stored = append(stored, s.digest())
	}
	if stored[0] != stored[1] {
		t.Errorf("RPC and REST gave different rows: %q", stored)
	}
}

// digest stands for the rows of all the chain tables but the messages.
func (s tableSite) digest() (digest string) {
	eventstest.Must(s.T, s.db.Pool.QueryRow(s.Context(), `SELECT concat_ws(' ',
		(SELECT md5(string_agg(b::text, '' ORDER BY block_height)) FROM chain_blocks_readable b),
		(SELECT md5(string_agg(t::text, '' ORDER BY block_height, tx_index)) FROM chain_transactions t),
		(SELECT md5(string_agg(a::text, '' ORDER BY block_height, tx_index, address)) FROM chain_addresses a))`).Scan(&digest))
	return digest
}

func TestANodeThatWillNotNameTheAbsentLeavesAnAnomalyAndOneThatFailsIsAskedAgain(t *testing.T) {
	s := newTableSite(t)
	node := simtest.Node(t, decodableChain(90, 4), sim.NodeOptions{Earliest: 80}) // the last validator is away from 75 to 99
	node.Inject(sim.Rule{Fault: sim.ServerError, Method: "validators", Times: 1})
	s.index(s.config(endpoint("rpc", node.URL()), 80, 90, ""))
	s.expect("SELECT block_height, field FROM indexer_anomalies", "80,signed")
	s.expect("SELECT count(*) FROM chain_blocks WHERE length(signed) = 4 AND absent > 0", "10")
}

func TestChainTablesLeaveOtherPeoplesTablesAlone(t *testing.T) {
	s := newTableSite(t)
	node := simtest.Node(t, decodableChain(5, 4), sim.NodeOptions{})
	s.index(load(t, s.url, fmt.Sprintf("network: {endpoints: [%s]}\nindexer: {end_height: 5}\nevents: [{name: chain_blocks, type: transfer}]", endpoint("rpc", node.URL()))))
	err := <-start(t, s.config(endpoint("rpc", node.URL()), 1, 5, "")).ended
	if err == nil || !strings.Contains(err.Error(), `"chain_blocks" already exists, and chain_tables needs that name`) {
		t.Errorf("got %v", err)
	}
	s.expect("SELECT count(*) > 0 FROM chain_blocks WHERE event_type = 'transfer'", "t")
}

func TestChainTablesFollowAFork(t *testing.T) {
	s := newTableSite(t)
	chain := decodableChain(40, 4)
	node := simtest.Node(t, chain, sim.NodeOptions{})
	s.index(s.config(endpoint("rpc", node.URL()), 1, 40, ""))
	node.Switch(chain.Fork(20, 50))
	cfg := s.config(endpoint("rpc", node.URL()), 1, 50, "")
	s.index(cfg)
	lcdtest.Expect(t, s.db, lcdtest.Want{From: 1, To: 50, Bodies: true, Responses: lcdtest.Search(t, node.URL(), 1, 50)})
	if found := s.verify(cfg, false); len(found) > 0 {
		t.Errorf("%v keep rows of the old chain", found)
	}
}
