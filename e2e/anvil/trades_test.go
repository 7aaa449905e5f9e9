package anvil_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

var (
	traderAddress = common.HexToAddress("0xa11ce00000000000000000000000000000000001")
	payeeAddress  = common.HexToAddress("0xb0b0000000000000000000000000000000000002")
)

// trade has a wallet make every kind of trade, and end with nothing but dollars.
func trade(m *market) *book {
	b, me := m.follow(traderAddress), traderAddress
	eth, usd, alpha, taxed, dark := m.eth, m.usd, m.alpha, m.taxed, m.dark
	b.note(m.send(bank, payment(me, eth.units(100))), bank)
	b.note(m.send(bank, usd.call("transfer", me, usd.units(50_000))), bank)
	for _, token := range m.assets()[1:] {
		b.do(token.call("approve", m.router.address, plenty))
	}

	// Ether to a token with a refund, a taxed token, and an unlisted one over two pools.
	b.do(m.router.call("swapETHForExactTokens", alpha.units(20_000), m.path(eth, alpha), me, never).paying(eth.units(40)), eth)
	b.do(m.router.call("swapExactETHForTokensSupportingFeeOnTransferTokens", anyRate, m.path(eth, taxed), me, never).paying(eth.units(10)), eth)
	b.do(m.router.call("swapExactTokensForTokens", usd.units(10_000), anyRate, m.path(usd, eth, dark), me, never), usd)
	b.do(m.router.call("addLiquidityETH", alpha.address, alpha.units(5000), anyRate, anyRate, me, never).paying(eth.units(9)), alpha, eth)
	b.note(m.try(me, m.router.call("swapExactETHForTokens", plenty, m.path(eth, alpha), me, never).paying(eth.units(1))), me) // it fails

	m.riseAfter.Store(m.head().Time)
	m.send(bank, m.router.call("swapExactETHForTokens", anyRate, m.path(eth, dark), bank, never).paying(eth.units(100)))
	m.send(bank, m.router.call("swapExactETHForTokens", anyRate, m.path(eth, alpha), bank, never).paying(eth.units(20)))

	// And all the way back.
	b.do(m.router.call("removeLiquidityETH", alpha.address, b.held[m.liquidity], anyRate, anyRate, me, never), alpha, eth)
	b.do(m.router.call("swapExactTokensForETH", alpha.units(8000), anyRate, m.path(alpha, eth), me, never), eth)
	b.do(m.router.call("swapExactTokensForTokens", b.held[alpha], anyRate, m.path(alpha, eth, usd), me, never), usd)
	b.do(m.router.call("swapExactTokensForETHSupportingFeeOnTransferTokens", b.held[taxed], anyRate, m.path(taxed, eth), me, never), eth)
	b.do(m.router.call("swapExactTokensForETH", b.held[dark], anyRate, m.path(dark, eth), me, never), eth)
	b.do(m.router.call("swapExactETHForTokens", anyRate, m.path(eth, usd), me, never).paying(eth.units(30)), usd)
	b.do(payment(bank, new(big.Int).Sub(b.held[eth], big.NewInt(21_000*gasPrice))))
	return b
}

// tradeByContract has the contract wallet buy and sell, and pay all its ether to a wallet that passes it on.
func tradeByContract(m *market) (wallet, payee *book) {
	me := m.contractWallet.address
	wallet, payee = m.follow(me), m.follow(payeeAddress)
	execute := func(inner message, valuedBy ...*asset) {
		receipt := m.send(bank, m.contractWallet.call("execute", *inner.to, cmp.Or(inner.value, new(big.Int)), inner.data))
		wallet.note(receipt, bank, valuedBy...)
		payee.note(receipt, bank)
	}
	wallet.note(m.send(bank, payment(me, m.eth.units(10))), bank)
	execute(m.alpha.call("approve", m.router.address, plenty))
	execute(m.router.call("swapETHForExactTokens", m.alpha.units(3000), m.path(m.eth, m.alpha), me, never).paying(m.eth.units(8)), m.eth)
	m.send(bank, m.contractWallet.call("attempt", payeeAddress))
	execute(m.router.call("swapExactTokensForETH", wallet.held[m.alpha], anyRate, m.path(m.alpha, m.eth), me, never), m.eth)
	execute(payment(payeeAddress, wallet.held[m.eth]))
	payee.do(payment(bank, new(big.Int).Sub(payee.held[m.eth], big.NewInt(21_000*gasPrice))))
	return wallet, payee
}

// restrict returns the URL of the node without the tracing methods that do not match, and perhaps without past state.
func (c *chain) restrict(t *testing.T, traces string, pastState bool) string {
	target, err := url.Parse(c.url)
	c.must(err)
	proxy, offered := httputil.NewSingleHostReverseProxy(target), regexp.MustCompile("^(eth_.*|"+traces+")$")
	readsState := regexp.MustCompile("^eth_(getBalance|getTransactionCount|call)$")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var call struct{ Method string }
		_ = json.Unmarshal(body, &call)
		switch {
		case !offered.MatchString(call.Method):
			fmt.Fprint(w, `{"error":{"code":-32601,"message":"Method not found"}}`)
		case !pastState && readsState.MatchString(call.Method) && !bytes.Contains(body, []byte("latest")):
			fmt.Fprint(w, `{"error":{"code":-32000,"message":"missing trie node"}}`)
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

const settings = `wallets:
  providers: [{type: evm-rpc, url: %q, chains: [1337], scan_blocks: %d}]
  prices: [{type: defillama, url: %q}]
  chains: {1337: {prices_as: ethereum, wrapped_native: %q, stablecoins: [%q]}}
  price_resolution: 1s
  timeout: 1m`

func TestTradesOnUniswapThroughAPlainNode(t *testing.T) {
	m := openMarket(startChain(t))
	owner := fundHousehold(m)
	trader := trade(m)
	contractWallet, payee := tradeByContract(m)
	owner.moveAndSell()
	prices := m.servePrices()
	for _, a := range m.assets() {
		t.Logf("the trader's %s brought $%s", a.symbol, trader.gain(a).FloatString(2))
	}

	t.Run("an owner's two wallets, a correction and a report", func(t *testing.T) {
		owner.check(t, fmt.Sprintf(settings, m.url, 1, prices, m.weth.address, m.usd.address))
	})

	everyone := []*book{trader, contractWallet, payee}
	for _, node := range []struct {
		name       string
		traces     string
		pastState  bool
		scanBlocks int
		books      []*book
		qualities  string
	}{
		{"as it is", ".*", true, 1, everyone, "exact exact exact"},
		{"with trace_filter alone", "trace_filter", false, 1, everyone, "exact exact exact"},
		{"with trace_block alone", "trace_block", false, 1000, everyone, "exact exact exact"},
		{"with debug traces alone", "debug_trace.*", false, 1000, everyone, "exact exact exact"},
		{"with past balances alone", "", true, 1, everyone, "exact approximate approximate"},
		{"with events alone", "", false, 1000, []*book{trader}, "no-internal"},
	} {
		t.Run(node.name, func(t *testing.T) {
			basalt, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
			basalt.UseDatabase(db.URL)
			basalt.Configure(fmt.Sprintf(settings, m.restrict(t, node.traces, node.pastState), node.scanBlocks, prices, m.weth.address, m.usd.address))
			for _, b := range node.books {
				basalt.MustRun("wallet", "add", "-chain", "1337", "-since", "all", b.address.Hex())
			}
			basalt.Start().Until("the sync", func() bool {
				return harness.Value[int](db, `SELECT count(*) FROM signals.wallets WHERE state IN ('synced', 'failed')`) == len(node.books)
			})
			var listed []struct {
				Wallet, State, Quality, Reason string
				Check                          struct{ Verdict string } `json:"balance_check"`
			}
			if err := json.Unmarshal([]byte(basalt.MustRun("wallet", "list", "-json").Stdout), &listed); err != nil {
				t.Fatal(err)
			}
			var qualities []string
			for _, b := range node.books {
				b.check(t, db)
				for _, w := range listed {
					if w.Wallet != lower(b.address) {
						continue
					}
					qualities = append(qualities, w.Quality)
					if w.State != "synced" || w.Check.Verdict != "agrees" {
						t.Errorf("the wallet is listed as %+v", w)
					}
				}
			}
			if got := strings.Join(qualities, " "); got != node.qualities {
				t.Errorf("the qualities are %s, want %s", got, node.qualities)
			}
		})
	}

	t.Run("following the head", func(t *testing.T) {
		followHead(t, m, fmt.Sprintf(settings, m.url, 1, prices, m.weth.address, m.usd.address))
	})
}
