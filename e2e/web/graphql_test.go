package web

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func (s site) query(text string) string {
	s.t.Helper()
	body, _ := json.Marshal(struct {
		Query string `json:"query"`
	}{text})
	_, answer := s.send(http.MethodPost, "/graphql", string(body), nil)
	return answer
}

// The sidecar starts as `make graphql` starts it, on the private server, and before any table exists.
func TestPostGraphileBehindTheProxy(t *testing.T) {
	t.Parallel()
	sidecar := filepath.Join(harness.Root(t), "deploy", "graphql")
	if _, err := os.Stat(filepath.Join(sidecar, "node_modules")); err != nil {
		t.Skip("needs `make graphql-install`")
	}
	recording := simtest.Recording(t)
	b := harness.New(t)
	b.Setenv("GRAPHQL_PORT", "0")
	postgraphile := b.Start("sql", "-run", "node", filepath.Join(sidecar, "server.js"))
	t.Cleanup(func() {
		postgraphile.Signal(syscall.SIGTERM)
		postgraphile.Wait()
	})
	b.Setenv("GRAPHQL_UPSTREAM", postgraphile.WaitLog(`listening on (\S+);`)[1])
	b.Setenv("GRAPHQL_ENABLED", "true")
	withSnapshots(t, b)
	b.WriteFile("aggregates/001_mine.sql", `
		CREATE OR REPLACE FUNCTION wipe() RETURNS int LANGUAGE sql VOLATILE SECURITY DEFINER AS 'DELETE FROM app.relay_payments; SELECT 1';
		CREATE OR REPLACE VIEW provider AS SELECT 7 AS node_id;
		CREATE OR REPLACE VIEW who AS SELECT current_user::text AS role, current_setting('transaction_read_only') AS read_only`)
	b.Configure("events: [{name: things, type: transfer, columns: [{name: node_id, key: sender}]}]")
	const wallet = "0x00000000000000000000000000000000000000aa"
	b.MustRun("wallet", "add", "-chain", "evm:1", wallet)
	s := open(t, b.Start("-rpc", simtest.Node(t, recording, sim.NodeOptions{}).URL()))

	s.await("/api/status", 200, `"app.relay_payments":727`, `"state":"following"`)
	s.Until("the sidecar to serve the new tables", func() bool {
		return strings.Contains(s.query(`{allWhos{totalCount} allPricedRewards{totalCount} allSupplySnapshots{totalCount}}`), `"allWhos":{"totalCount":1}`)
	})

	type sums struct{ CU, Relays json.Number }
	type answer struct {
		Data map[string]struct {
			Nodes []struct {
				Date, ChainID, Provider string
				sums
			}
			GroupedAggregates []struct {
				Keys []string
				Sum  sums
			}
		}
	}
	wantTotals := func(what string, all []sums) {
		var cu, relays int64
		for _, one := range all {
			c, _ := one.CU.Int64()
			r, _ := one.Relays.Int64()
			cu, relays = cu+c, relays+r
		}
		if cu != 2174770 || relays != 177473 {
			t.Errorf("%s add up to %d CU and %d relays", what, cu, relays)
		}
	}
	for _, root := range []string{"mvRelayDailies", "allMvRelayDailies"} {
		var days, groups []sums
		for _, node := range decode[answer](t, s.query(`query {
			`+root+`(filter: { date: { greaterThanOrEqualTo: "2026-01-01" } } orderBy: DATE_ASC) { nodes { date chainId provider cu relays } }
		}`)).Data[root].Nodes {
			days = append(days, node.sums)
			if node.Date != recording.TimeOf(100).Format("2006-01-02") || !strings.HasPrefix(node.Provider, "lava@") {
				t.Errorf("%s: %+v", root, node)
			}
		}
		wantTotals(root+"' days", days)
		for _, group := range decode[answer](t, s.query(`query {
			`+root+` { groupedAggregates(groupBy: CHAIN_ID) { keys sum { cu relays } } }
		}`)).Data[root].GroupedAggregates {
			groups = append(groups, group.Sum)
		}
		if wantTotals(root+"' groups", groups); len(groups) != 3 {
			t.Errorf("%s has %d groups, want one for each of the three chains", root, len(groups))
		}
	}

	everyRoot := "{"
	for root := range strings.FieldsSeq(`Chains DenomMetadata DenomPriceSnapshots DenomPrices Denoms IndexerFailures IndexerRanges IndexerRuns
		MvRelayDailies PricedRewards ProviderRewards ProviderRewardsSnapshots Providers RelayPayments SupplySnapshots`) {
		everyRoot += " all" + root + " { totalCount }"
	}
	for query, want := range map[string]string{
		everyRoot + "}": `"allRelayPayments":{"totalCount":727}`,
		`{allRelayPayments(first: 1) {nodes {blockHeight providerByProviderId {addr} chainByChainId {name}}}}`: `"blockHeight":"58","providerByProviderId":{"addr":"lava@1`,
		`{allChains(first: 1) {nodes {relayPaymentsByChainId(first: 1) {nodes {nodeId}}}}}`:                    `"nodeId":"`,
		`{mvRelayDailies(filter: {date: {lessThan: "2026-01-01"}}) {totalCount}}`:                              `"totalCount":0`,
		`{allWalletValues {nodes {wallet valueUsd unrealizedUsd}} ownerValueByOwner(owner: "x") {valueUsd} allOwnerDailyValues {totalCount}
			walletValueByWalletAndChain(wallet: "x", chain: "y") {feesUsd} allWalletRankings(orderBy: GAIN_USD_DESC) {nodes {winRate}}
			allPositions {nodes {valueUsd pricedAt}} allCurrentPrices {totalCount} allDailyPrices {totalCount} allWalletDailyValues {totalCount}}`: wallet,
		`{allWallets {nodes {wallet}} allActions {totalCount} allSignals {totalCount} allTokenLots {totalCount}}`: wallet,
		`{allWhos {nodes {role readOnly}}}`:            `{"role":"basalt_reader","readOnly":"on"}`,
		`{allAppProviders {nodes {nodeId}}}`:           `"nodeId":7`,
		`{allThings(first: 1) {nodes {nodeIdColumn}}}`: `"nodeIdColumn":"lava@`,
		`{__schema {mutationType {name}}}`:             `"mutationType":null`,
		`{allRiverJobs {totalCount}}`:                  `Cannot query field`,
		`{allBasaltIndexerVersions {totalCount}}`:      `Cannot query field`,
		"{" + strings.Repeat(" ", 200_000) + "}":       `over the limit of 100 KiB`,
	} {
		if got := s.query(query); !strings.Contains(got, want) {
			t.Errorf("%.200s\n got %s\nwant %s", query, got, want)
		}
	}

	t.Run("the page's tab", func(t *testing.T) {
		page := newBrowser(t)
		var away atomic.Bool
		away.Store(true)
		page.visit(behindAPrefix(t, s.url, func(r *http.Request) bool { return away.Load() && strings.HasPrefix(r.URL.Path, "/graph") }) + "#graphql")
		page.await(`$("#tab-graphql")?.innerText.includes("does not answer")`)
		page.wantContrast()
		page.picture("graphql-away")
		away.Store(false)
		page.await(`$("iframe")?.contentDocument?.body?.innerText.includes("allRelayPayments")`)
		page.want(`$("iframe").contentWindow.performance.getEntriesByType("resource").every(entry => entry.name.startsWith(location.origin))`)
		page.picture("graphql")

		const editor = `$("iframe").contentDocument.querySelector(".query-editor textarea")`
		focusEditor := func() {
			page.await(`(` + editor + `.focus(), $("iframe").contentDocument.activeElement == ` + editor + `)`)
		}
		focusEditor()
		page.press("Tab", 9)
		page.want(`$("iframe").contentDocument.activeElement != ` + editor)
		focusEditor()
		page.press("Escape", 27)
		page.await(`document.activeElement == $("nav a[href='#graphql']")`)
	})

	postgraphile.Signal(syscall.SIGTERM)
	postgraphile.Wait()
	s.await("/graphiql", http.StatusBadGateway, "make graphql")
	if answer := s.query("{__typename}"); !json.Valid([]byte(answer)) || !strings.HasPrefix(answer, `{"errors":[{"message":"PostGraphile does not answer`) {
		t.Errorf("without the sidecar: %s", answer)
	}
	s.Stop()
}
