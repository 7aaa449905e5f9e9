package registry_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

func TestBlocksBelowTheScanAreMarkedTokensOnly(t *testing.T) {
	r := prunedRig(t)
	spec := r.spec("evm-rpc")
	spec.ScanBlocks = 40
	pages := r.pages(r.openSpecs(provider.Options{}, spec), r.query(0))
	r.check(pages)
	if len(pages) != 2 || pages[0].Quality != wallet.TokensOnly || pages[1].Quality != wallet.NoInternal || pages[1].Covered.Len() != 40 {
		t.Errorf("%d pages, the last of blocks %s", len(pages), pages[len(pages)-1].Covered)
	}
}

func TestAllWalletsAndNodesShareOneScan(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "evm:1", TxPerWallet: 12, Span: 100, Wallets: 6, StateBlocks: 1})
	// The second node has no whole blocks to give, nor the first beyond one scan.
	r.Inject(walletsim.Fault{Dialect: "evm-rpc", Match: ",true]", After: 100, Status: http.StatusInternalServerError})
	r.Inject(walletsim.Fault{Dialect: "uniblock", Match: ",true]", Status: http.StatusInternalServerError})
	router := r.open("evm-rpc", "uniblock")
	r.check(r.pages(router, r.query(0)))
	var wg sync.WaitGroup
	for i := range 6 {
		wg.Go(func() {
			other := *r
			other.wallet = r.Address(i)
			other.check(other.pages(router, other.query(0)))
		})
	}
	wg.Wait()
	if stats := router.Fleet().Endpoints()[1].Stats(); stats.Errors > 0 || r.Requests("uniblock") == 0 {
		t.Errorf("the second node: %+v", stats)
	}
}

func TestLogRangesAreNarrowedUntilAccepted(t *testing.T) {
	for name, fault := range map[string]walletsim.Fault{
		"an unknown error": {Body: `{"error":{"code":-32005,"message":"that is a lot"}}`},
		"a bare string":    {Body: `{"error":"Block range limit exceeded"}`},
		"under HTTP 400":   {Status: 400, Body: `{"error":{"code":-32600,"message":"this block range should work: [0x0, 0x3e7]"}}`},
		"under HTTP 413":   {Status: 413, Body: `<html>Request Entity Too Large</html>`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, walletsim.Config{Chain: "evm:1", Span: 50_000, LogRange: 3000})
			fault.Dialect, fault.Match, fault.Times = "evm-rpc", "eth_getLogs", 3
			r.Inject(fault)
			q := r.query(0)
			q.Range.To -= 3000
			r.check(r.pages(r.open("evm-rpc"), q))
		})
	}
}

func TestATokenThatWillNotDescribeItselfDoesNotHoldUpAWallet(t *testing.T) {
	r := smallRig(t)
	r.Inject(walletsim.Fault{Dialect: "evm-rpc", Match: r.SpamToken(), Body: `{"error":{"code":-32000,"message":"invalid jump destination"}}`})
	actions := r.pages(r.open("evm-rpc"), r.query(0))[0].Actions
	if i := slices.IndexFunc(actions, func(a wallet.Action) bool { return a.Token == r.SpamToken() }); i < 0 || actions[i].Decimals != 0 {
		t.Errorf("the token's first action is number %d", i)
	}
	// A node's own failure is not remembered as "no decimals".
	r.Inject(walletsim.Fault{Dialect: "uniblock", Match: "eth_call", Body: `{"error":{"code":-32603,"message":"internal error"}}`})
	if page, _ := r.open("uniblock").History(t.Context(), r.query(0)); len(r.differences([]provider.Page{page})) > 0 || page.Covered.To == r.Head() {
		t.Errorf("blocks %s were covered", page.Covered)
	}
}

func TestALongFetchSitsOutAShortRateLimit(t *testing.T) {
	r := smallRig(t)
	r.Inject(walletsim.Fault{Dialect: "evm-rpc", After: 30, Times: 1, Status: http.StatusTooManyRequests})
	if pages := r.pages(r.open("evm-rpc"), r.query(0)); len(pages) != 1 || len(r.differences(pages)) > 0 {
		t.Errorf("%d pages", len(pages))
	}
}

func TestEtherscanPagesThroughOneCrowdedBlock(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "evm:1", TxPerWallet: 5000, Span: 2})
	r.check(r.pages(r.open("etherscan"), r.query(0)))
}

func TestEtherscanSplitsARangeThatTimesOut(t *testing.T) {
	r := smallRig(t)
	r.Inject(walletsim.Fault{Dialect: "etherscan", Match: "tokentx", Times: 3, Body: `{"status":"0","message":"Query Timeout occured. Please select a smaller result dataset","result":null}`})
	r.check(r.pages(r.open("etherscan"), r.query(0)))
}

func TestEtherscanSplitsARangeThatItIsSilentAbout(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "evm:1"})
	r.Inject(walletsim.Fault{Dialect: "etherscan", Match: fmt.Sprintf("tokentx&address=%s&apikey=%s&chainid=1&endblock=%d&module=account&offset=1000&page=1&sort=asc&startblock=%d",
		r.wallet, key, r.Head(), r.FirstBlock()), Hang: true})
	router := r.openSpecs(provider.Options{Timeout: 2 * time.Second}, r.spec("etherscan"))
	began := time.Now()
	if r.check(r.pages(router, r.query(0))); time.Since(began) < 2*time.Second {
		t.Error("no request timed out")
	}
}

func TestEtherscanRowsThatAreNotWhatTheySeem(t *testing.T) {
	hash := "0x" + strings.Repeat("ab", 32)
	for _, c := range []struct{ name, hash, from, gasPrice, receipt, want string }{
		{"a genesis allocation", "GENESIS_" + me[2:], "GENESIS", "0", "", ""},
		{"a deposit from L1", hash, me, "0", `"effectiveGasPrice":"0x0"`, "native +7"},
		{"a receipt without a gas price", hash, me, "3", `"l1Fee":"0x1"`, "fee -7"},
	} {
		page, err := canned{
			"eth_blockNumber": result(`"0x10"`), "module=account": `{"status":"1","result":[]}`,
			"action=txlist&address=": fmt.Sprintf(`{"status":"1","result":[{"hash":%q,"blockNumber":"0","timeStamp":"1438269973",`+
				`"from":%q,"to":%q,"value":"7","gasUsed":"2","gasPrice":%q}]}`, c.hash, c.from, me, c.gasPrice),
			"eth_getTransactionReceipt": result(`{"gasUsed":"0x2",` + c.receipt + `}`), "eth_getTransactionByHash": result(`{"mint":"0x7"}`),
		}.history(t, "etherscan", "evm:10", me, span.Range{To: 16})
		if got := describe(page.Actions); err != nil || got != c.want {
			t.Errorf("%s gives %q, want %q: %v", c.name, got, c.want, err)
		}
	}
}

func TestABalanceCostsEtherscanOneRequest(t *testing.T) {
	r := smallRig(t)
	explorer := r.open("etherscan")
	// The coin, its wrapped form and a token, which is described only the first time.
	for _, want := range []int{5, 8} {
		if _, err := explorer.Balances(t.Context(), r.chain, r.wallet, []string{r.SpamToken()}); err != nil || r.Requests("etherscan") != want {
			t.Errorf("%d requests, want %d: %v", r.Requests("etherscan"), want, err)
		}
	}
}

func TestListsThatMisbehaveAreFaults(t *testing.T) {
	tx := func(block, id int) string {
		return fmt.Sprintf(`{"hash":"0x%064x","block_number":"%d","block_timestamp":"2024-01-01T00:00:00Z","from_address":%q,"value":"1"}`, id, block, wallet.ZeroAddress)
	}
	for want, reply := range map[string]string{
		"listed after":     `{"result":[` + tx(9, 1) + "," + tx(8, 2) + `]}`,
		"did not get past": `{"cursor":"again","result":[` + tx(5, 1) + `]}`,
	} {
		_, err := canned{"dateToBlock": `{"block":100,"timestamp":1}`, "history": reply}.history(t, "moralis", wallet.Ethereum,
			"0x1111111111111111111111111111111111111111", span.Range{From: 5, To: 10})
		if fleet.ClassOf(err) != fleet.BadReply || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}

func TestAFinderIsExactWithAnExactReader(t *testing.T) {
	r := smallRig(t)
	// Etherscan lists nothing, but still reads single transactions.
	r.Inject(walletsim.Fault{Dialect: "etherscan", Match: "startblock", Body: `{"status":"0","message":"Query Timeout","result":null}`})
	pages := r.pages(r.openSpecs(provider.Options{}, r.spec("debank"), r.spec("etherscan")), r.query(0))
	if pages[0].Source != "debank" {
		t.Fatalf("the pages are from %v", sources(pages))
	}
	pages[0].Quality = wallet.Exact
	r.check(pages)
}

func TestFindersDoNotGuess(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "evm:1", TxPerWallet: 60, Span: 2})
	r.Inject(walletsim.Fault{Dialect: "mobula", Body: `{"data":[],"backfillStatus":"processing"}`})
	q := r.query(0)
	// The node that reads for it would give a poorer history at once.
	if _, err := r.open("mobula").History(t.Context(), q); !errors.Is(err, provider.ErrUnavailable) || !strings.Contains(err.Error(), "still gathering") {
		t.Errorf("mobula: %v", err)
	}
	q.MinQuality = wallet.Approximate
	if _, err := r.open("debank").History(t.Context(), q); err == nil || !strings.Contains(err.Error(), "in one second") {
		t.Errorf("debank: %v", err)
	}
}

func TestSolanaClosedTokenAccounts(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: walletsim.Solana, TxPerWallet: 48, Span: 500, ClosedAccount: true})
	router := r.open("solana-rpc")
	// A later swap reveals the account that an earlier deposit went to.
	pages := r.pages(router, r.query(0))
	r.check(pages)

	// Alone, such a deposit is found only if the account is remembered.
	deposit := r.Truth(r.wallet)[4]
	q := r.query(0)
	q.Range = span.At(deposit.Block)
	if len(r.differences(r.pages(router, q))) != 1 {
		t.Fatalf("%+v is not a hidden deposit", deposit)
	}
	q.Accounts = pages[0].Accounts
	r.check(r.pages(router, q))
}

func TestSolanaNodesThatLackHistorySaySo(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: walletsim.Solana, Span: 500, FirstSlot: 300_000_000 - 100})
	router := r.open("solana-rpc")
	_, historyErr := router.History(t.Context(), r.query(0))
	_, blockErr := router.BlockAt(t.Context(), r.chain, r.Time(r.FirstBlock()))
	for _, err := range []error{historyErr, blockErr} {
		if !errors.Is(err, provider.ErrInvalid) || !strings.Contains(err.Error(), "archive") {
			t.Errorf("the error is: %v", err)
		}
	}
	archive := newRig(t, walletsim.Config{Chain: walletsim.Solana, Span: 500})
	pages := r.pages(r.openSpecs(provider.Options{}, r.spec("solana-rpc"), archive.spec("helius")), r.query(0))
	archive.check(pages)
	if pages[0].Source != "helius" {
		t.Errorf("the pages are from %v", sources(pages))
	}
}
