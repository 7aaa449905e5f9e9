package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func TestThePageInChromium(t *testing.T) {
	t.Parallel()
	page := newBrowser(t)

	// Half a year of chain, with a dead height among 100,000, and an endpoint that answers with markup.
	chain := sim.NewChain(sim.ChainOptions{Tip: 100_000, BlockTime: 150 * time.Second, TipTime: time.Now()})
	archive := simtest.Node(t, chain, sim.NodeOptions{Earliest: 20_000, Slots: 2, CallCost: 5 * time.Millisecond})
	bad := int64(20_001)
	for chain.TxCount(bad) == 0 {
		bad++
	}
	archive.Inject(sim.Rule{Fault: sim.NullResults, From: bad, To: bad, Method: "block_results"})
	const markup = `down <img src=x onerror=alert(1)>`
	rude := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, markup, http.StatusBadGateway) }))
	t.Cleanup(rude.Close)
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	withSnapshots(t, b)
	b.Configure(fmt.Sprintf("network: {endpoints: [{name: archive, url: %q}, {name: gateway, kind: rest, url: %q}]}", archive.URL(), rude.URL),
		"indexer: {fetch_workers: 2, fetch_batch_size: 20, failure_max_retries: 1, stall_timeout: 1h}",
		fmt.Sprintf("snapshotters: {supply: {rest_url: %q}, provider_rewards: {rest_url: %[1]q, snapshot_anchor: %q}}",
			archive.URL(), chain.TimeOf(1).Format(time.RFC3339)))
	s := open(t, b.Start())

	page.visit(s.url)
	page.await(`$("header .pill")?.textContent == "backfilling" && $(".timeline .cell[data-tone=bad]")`)
	page.want(`$$(".timeline .cell").length == 200 && $$(".cell[data-tone=bad]").length == 1 && $(".cell[data-tone=bad]").title.includes("1 dead")`)
	page.want(`$(".legend").textContent.includes("19,999 on no node") && $("#cards [data-key=Tip] .value").textContent == "100,000"`)
	page.await(`$$("#cards .label").slice(0, 2).map(label => label.textContent).join() == "Indexed,Time left" && /\d/.test($("#cards [data-key='Time left'] .value").textContent)`)
	page.want(`!$("#cards [data-key=Lag]") && /backfilling [\d.]+ %/.test(document.title)`)

	// In place: the same elements take the new figures.
	page.want(`window.kept = {tip: $("#cards [data-key=Tip] .value"), cell: $(".cell"), row: $("#fleet tr")}`)
	chain.Advance(3)
	page.await(`kept.tip.textContent == "100,003" && $("#cards [data-key='Blocks/s'] polyline").points.length > 1`)
	page.want(`Object.values(kept).every(node => node.isConnected)`)

	page.await(`$$("#snapshots [data-key=supply] .slot").map(dot => dot.dataset.tone).join() == "bad,good,good,good,good"`)
	page.want(`$("#snapshots [data-key=supply] .slot").title.includes("archive node")`)
	page.picture("overview")

	page.holds(`$("nav a[href='#endpoints']").click()`)
	page.await(`$("#tab-overview").hidden && $(".endpoint[data-key=gateway] .why").innerText.includes("` + markup + `")`)
	page.want(`!$("main img") && $$(".endpoint[data-key=archive] polyline").filter(line => line.points.length > 1).length == 4`)
	page.picture("endpoints")

	page.holds(`$("nav a[href='#data']").click()`)
	page.await(`$("#days .cell") && $("#providers .usage") && $("#tables [data-key='app.relay_payments']")`)
	page.picture("data")

	page.holds(`location.hash = "graphql"`)
	page.await(`$("#tab-graphql").innerText.includes("make graphql") && $("#tab-graphql").innerText.includes("enabled: true")`)

	page.resize(390, 900)
	for _, tab := range []string{"graphql", "dead", "data", "endpoints", "overview"} {
		page.holds(`location.hash = "` + tab + `"`)
		page.await(`!$("#tab-` + tab + `").hidden`)
		page.want(`document.documentElement.scrollWidth <= innerWidth && $("nav").clientHeight < 50`)
		page.want(`$$(".usage .mono").every(address => address.scrollWidth <= address.clientWidth)`)
		page.wantContrast()
		page.picture("phone-" + tab)
	}
	page.want(`performance.getEntriesByType("resource").every(entry => entry.name.startsWith(location.origin))`)
	if len(page.complaints) > 0 {
		t.Errorf("the browser complained: %v", page.complaints)
	}

	s.Stop()
	page.await(`$("#stale").innerText.includes("does not answer") && kept.tip.textContent == "100,003"`)
	page.want(`document.title.includes("no answer") && !document.title.includes("backfilling") && $("#alerts").innerText == ""`)
}

func TestDeadLettersOnAPhone(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Tip: 4000, BlockTime: 2 * time.Hour, TipTime: time.Now(), Shape: sim.Shape{Payments: 1, Signatures: 1, Providers: 3, Bodies: 4}})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	for i := range int64(130) {
		fault := sim.MissingResults
		if i%13 == 0 {
			fault = sim.NullResults
		}
		node.Inject(sim.Rule{Fault: fault, From: 1000 + 15*i, To: 1000 + 15*i, Method: "block_results"})
	}
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Configure(fmt.Sprintf("network: {endpoints: [{name: archive, url: %q}]}", node.URL()), "indexer: {start_height: 1000, failure_max_retries: 1}")
	s := open(t, b.Start())
	s.await("/api/status", 200, `"state":"following"`, `"permanent_count":130`)

	page := newBrowser(t)
	page.resize(390, 844)
	page.visit(s.url)
	page.await(`$("header .pill")?.textContent == "following" && $(".badge").textContent == "130"`)
	page.want(`$("#fleet [data-f=health]").textContent == "healthy"`)
	page.await(fmt.Sprintf(`$(".handler .aside").textContent == "%s to %s"`, chain.TimeOf(1000).UTC().Format(time.DateOnly), chain.TimeOf(4000).UTC().Format(time.DateOnly)))
	page.want(`$$(".cell[data-tone=bad]").length == 130 && $$(".cell[data-tone=bad]").every(cell =>
		parseFloat(getComputedStyle(cell, "::before").height) < cell.clientHeight / 4 && cell.firstChild.clientHeight == cell.clientHeight)`)
	page.holds(`$(".timeline").focus()`)
	page.press("Home", 36)
	page.want(`$(".handler [data-f=picked]").textContent == "1,000 – 1,014: 1 dead, 14 indexed"`)
	page.picture("phone-scattered")

	page.tap(`#cards [data-key="Dead letters"]`)
	page.await(`$$(".letter").length == 50 && $("#tab-dead").innerText.includes("130 dead letters") && $(".advice [data-f=advice]").innerText.length > 20`)
	page.tap(".letter summary")
	page.await(`$(".letter").innerText.includes("1,015") && $(".letter").innerText.includes("archive: ")`)
	page.want(`document.documentElement.scrollWidth <= innerWidth`)
	page.wantContrast()
	page.picture("phone-letters")

	page.tap("#later")
	page.await(`$("#pages").innerText.includes("51 – 100 of 130")`)
	page.holds(`$("#causes [data-key=bad_reply]").focus()`)
	page.press("Enter", 13)
	page.await(`$$(".letter").length == 10 && $("#pages").hidden`)
	page.press("Tab", 9)
	page.press("Enter", 13)
	page.await(`$(".letter details").open && $(".letter").innerText.includes("1,000")`)
	page.resize(1280, 900)
	page.picture("letters")
	if len(page.complaints) > 0 {
		t.Errorf("the browser complained: %v", page.complaints)
	}
	s.Stop()
}

func TestThePageOfSeveralHandlersUnderRetention(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Tip: 1000, BlockTime: time.Hour, TipTime: time.Now()})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	bad := int64(950)
	for chain.TxCount(bad) == 0 {
		bad++
	}
	node.Inject(sim.Rule{Fault: sim.MissingResults, From: bad, To: bad, Method: "block_results"})
	gone := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(gone.Close)
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Configure(harness.Network(harness.RPC(node.URL())), "indexer: {keep: 10d, failure_max_retries: 1}", "chain_tables: [blocks]",
		fmt.Sprintf("alerts: {after: 0, webhooks: [%q]}", gone.URL))
	s := open(t, b.Start())
	s.await("/api/status", 200, `"state":"following"`, `"expired_ranges"`)

	page := newBrowser(t)
	page.resize(390, 844)
	var away atomic.Bool
	page.visit(behindAPrefix(t, s.url, func(r *http.Request) bool { return away.Load() && r.URL.Path == "/api/monitor/data" }))
	page.await(`$("#alerts")?.innerText.includes("2 dead letters") && $("#warnings").innerText.includes("alert webhook")`)
	page.await(`$("#cards [data-key=Lag]") && !$("#cards [data-key=Indexed]")`) // expired heights are not still to go
	page.want(`$("#alerts").children.length == 1 && $("#cards").offsetTop < $("#warnings").offsetTop`)
	page.picture("several-overview")

	page.holds(`location.hash = "dead"`)
	page.await(`$$(".letter summary").length == 2 && new Set($$(".letter summary").map(row => row.innerText)).size == 2`)
	page.picture("several-dead")

	page.holds(`location.hash = "endpoints"`)
	page.await(`!$("#tab-endpoints").hidden && new Set($$(".endpoint .card").map(card => card.offsetTop)).size == 2`)
	page.picture("several-endpoints")

	away.Store(true)
	page.holds(`location.hash = "data"`)
	page.await(`$("#tab-data").innerText.includes("Cannot read the figures")`)
	away.Store(false)
	page.await(`$("#data-failure").hidden && $$("#chains .mono").some(name => name.textContent.length > 5)`)
	page.want(`$$("#chains .mono").every(name => name.clientHeight < 25) && document.documentElement.scrollWidth <= innerWidth`)
	page.picture("several-data")

	// A backfill beside wallets has eight cards, which make two full rows.
	page.resize(1280, 900)
	page.holds(`location.hash = "overview"`)
	page.await(`!$("#tab-overview").hidden && ($("#cards").append(...$$("#cards .card").slice(0, 8 - $("#cards").children.length).map(card => card.cloneNode(true))),
		$$("#cards .card").filter(card => card.offsetTop == $("#cards .card").offsetTop).length == 4)`)

	s.Stop()
	page.await(`!$("#stale").hidden && !$(".alert:not(#stale, #data-failure)") && $(".badge").textContent == ""`)
}
