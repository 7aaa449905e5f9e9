package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/simtest"
	"github.com/basalt-indexer/basalt/internal/store/pgtest"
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
	page.want(`$("nav a[href='#graphql']").hidden`)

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

	page.resize(390, 900)
	for _, tab := range []string{"data", "endpoints", "overview"} {
		page.holds(`location.hash = "` + tab + `"`)
		page.await(`!$("#tab-` + tab + `").hidden`)
		page.want(`document.documentElement.scrollWidth <= innerWidth`)
	}
	page.picture("phone")
	page.want(`performance.getEntriesByType("resource").every(entry => entry.name.startsWith(location.origin))`)
	if len(page.complaints) > 0 {
		t.Errorf("the browser complained: %v", page.complaints)
	}

	s.Stop()
	page.await(`$("#stale").innerText.includes("does not answer") && kept.tip.textContent == "100,003"`)
}
