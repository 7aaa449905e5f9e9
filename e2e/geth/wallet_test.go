package geth_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func lower(a common.Address) string { return strings.ToLower(a.Hex()) }

// servePrices is DefiLlama for a world where ether is $2,000, BRAVO is $1, and
// ALPHA goes from $2 to $3 after a time.
func servePrices(t *testing.T, rise uint64) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		wanted := map[string][]uint64{}
		if path := strings.Split(r.URL.Path, "/"); path[1] == "prices" {
			at, _ := strconv.ParseUint(path[3], 10, 64)
			for coin := range strings.SplitSeq(path[4], ",") {
				wanted[coin] = []uint64{at}
			}
		} else if err := json.Unmarshal([]byte(r.FormValue("coins")), &wanted); err != nil {
			t.Error(err)
		}
		var coins []string
		for coin, times := range wanted {
			var points []string
			for _, at := range times {
				usd := map[string]int{"coingecko:ethereum": 2000, "ethereum:" + lower(alpha): 2, "ethereum:" + lower(bravo): 1}[coin]
				if usd == 2 && at > rise {
					usd = 3
				}
				points = append(points, fmt.Sprintf(`{"timestamp":%d,"price":%d}`, at, usd))
			}
			coins = append(coins, fmt.Sprintf(`%q:{"prices":[%s]}`, coin, strings.Join(points, ",")))
		}
		fmt.Fprintf(w, `{"coins":{%s}}`, strings.Join(coins, ","))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// gate stands before the node, and can hold back the requests that name a transaction.
type gate struct {
	url  string
	hash atomic.Pointer[common.Hash]
	held atomic.Bool
}

func newGate(c *chain) *gate {
	g := &gate{}
	target, err := url.Parse(c.url)
	c.must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if hash := g.hash.Load(); hash != nil && bytes.Contains(body, []byte(hash.Hex())) {
			g.held.Store(true)
			<-r.Context().Done()
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	c.t.Cleanup(server.Close)
	g.url = server.URL
	return g
}

// story is what the wallet's tables should hold, a line for each row.
type story struct{ actions, signals, gains []string }

func (s story) move(r *types.Receipt, token string, amount *big.Int, usd int) story {
	s.actions = append(slices.Clone(s.actions), fmt.Sprintf("%d %s move %s %d $%d", r.BlockNumber, r.TxHash.Hex(), token, amount, usd))
	return s
}

func (s story) fee(r *types.Receipt) story {
	fee := new(big.Int).Mul(r.EffectiveGasPrice, new(big.Int).SetUint64(r.GasUsed))
	s.actions = append(slices.Clone(s.actions), fmt.Sprintf("%d %s fee native -%d", r.BlockNumber, r.TxHash.Hex(), fee))
	return s
}

func (s story) signal(r *types.Receipt, kind string, legs int) story {
	s.signals = append(slices.Clone(s.signals), fmt.Sprintf("%d %s of %d", r.BlockNumber, kind, legs))
	return s
}

// swapped adds a sale of ALPHA at $3, which was bought at $2.
func (s story) swapped(r *types.Receipt, sold int) story {
	s.gains = append(slices.Clone(s.gains), fmt.Sprintf("%d average $%d 50%% fifo $%d", r.BlockNumber, sold, sold))
	return s.move(r, lower(alpha), units(int64(-sold), 18), 3*sold).move(r, lower(bravo), units(int64(3*sold), 6), 3*sold).fee(r).signal(r, "SWAP", 2)
}

func (s story) check(t *testing.T, db *harness.DB) {
	t.Helper()
	for query, want := range map[string][]string{
		`SELECT concat_ws(' ', block, tx_hash, kind, token, amount, CASE kind WHEN 'move' THEN '$' || trim_scale(usd_value) END)
			FROM signals.actions`: s.actions,
		`SELECT concat_ws(' ', block, type, 'of', (SELECT count(*) FROM signals.signal_actions WHERE signal_id = id))
			FROM signals.signals`: s.signals,
		`SELECT format('%s average $%s %s%% fifo $%s', p.block, trim_scale(p.realized_usd), trim_scale(realized_pct), trim_scale(l.realized_usd))
			FROM signals.performance p JOIN signals.actions a USING (token, block) JOIN signals.token_lots l ON l.action_id = a.id
			WHERE p.token <> 'native'`: s.gains,
	} {
		got, want := slices.Sorted(slices.Values(harness.Column[string](db, query))), slices.Sorted(slices.Values(want))
		if !slices.Equal(got, want) {
			t.Fatalf("the rows are\n%s\nand should be\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

// settings take the URLs of the node and of the prices.
const settings = `wallets:
  providers: [{type: evm-rpc, url: %q, chains: [1337]}]
  prices: [{type: defillama, url: %q}]
  chains: {1337: {prices_as: ethereum}}
  price_resolution: 1s
  takeover_after: 3s
  timeout: 1m`

func TestAWalletOnARealNode(t *testing.T) {
	c, alice, bob := startChain(t), newAccount("alice"), newAccount("bob")
	swap := func(sold int64) *types.Receipt { return c.swap(alice, alpha, units(sold, 18), bravo, units(3*sold, 6)) }

	funded := c.send(c.bank, alice.address, units(10, 18), nil)
	bought := c.transfer(c.bank, alpha, alice.address, units(100, 18))
	prices := servePrices(t, c.head().Time)
	c.transfer(c.bank, alpha, bob.address, units(5, 18)) // none of hers
	paid := c.send(alice, bob.address, units(1, 18), nil)
	failed := c.transfer(alice, alpha, bob.address, units(101, 18))
	if failed.Status != types.ReceiptStatusFailed {
		t.Fatal("a transfer of more than the balance succeeded")
	}
	want := story{}.move(funded, "native", units(10, 18), 20_000).signal(funded, "BUY", 1).
		move(bought, lower(alpha), units(100, 18), 200).signal(bought, "BUY", 1).
		move(paid, "native", units(-1, 18), 2000).fee(paid).signal(paid, "SELL", 1).
		fee(failed).swapped(swap(40), 40)

	b, gate, db := harness.New(t), newGate(c), harness.Connect(t, pgtest.URL(t))
	b.UseDatabase(db.URL)
	b.Configure(fmt.Sprintf(settings, gate.url, prices))
	address := alice.address.Hex()
	b.MustRun("wallet", "add", "-chain", "1337", address)
	process := b.Start()
	caughtUp := func() {
		t.Helper()
		head := c.head().Number.Int64()
		process.Until("the wallet to reach the head", func() bool {
			return harness.Value[int64](db, `SELECT last_block FROM signals.checkpoints`) == head
		})
		want.check(t, db)
	}
	caughtUp()

	t.Log("killed in the middle of a fetch")
	second := swap(20)
	gate.hash.Store(&second.TxHash)
	b.MustRun("wallet", "resync", address)
	process.Until("the fetch to be under way", gate.held.Load)
	process.Kill()
	want.check(t, db)
	gate.hash.Store(nil)
	process, want = b.Start(), want.swapped(second, 20)
	caughtUp()

	t.Log("a reorg inside the buffer")
	fork, beforeFork := c.head(), want
	want = want.swapped(swap(30), 30)
	tip := c.send(c.bank, alice.address, units(2, 18), nil)
	want = want.move(tip, "native", units(2, 18), 4000).signal(tip, "BUY", 1)
	b.MustRun("wallet", "resync", address)
	caughtUp()

	c.rewind(fork)
	other := c.send(c.bank, alice.address, units(3, 18), nil)
	want = beforeFork.move(other, "native", units(3, 18), 6000).signal(other, "BUY", 1).swapped(swap(10), 10)
	c.mine(2)
	b.MustRun("wallet", "resync", address)
	caughtUp()

	// The node's own balances agree with the ledger to the last wei.
	shown := b.MustRun("wallet", "show", "-json", address).Stdout
	if compact := strings.Join(strings.Fields(shown), ""); !strings.Contains(compact, `"differences":[]`) || !strings.Contains(compact, `"symbol":"BRAVO"`) {
		t.Errorf("wallet show printed:\n%s", shown)
	}
	process.Stop()
	b.MustRun("wallet", "rebuild")
	want.check(t, db)
}

func TestARefundIsNettedByItsTrace(t *testing.T) { checkRefund(t, startChain(t), 0) }

func TestCoinTransfersThatTheChainLogsCountOnce(t *testing.T) {
	checkRefund(t, startChain(t, func(config *params.ChainConfig) { config.AmsterdamTime = new(uint64) }), 1)
}

func checkRefund(t *testing.T, c *chain, logsPerTransfer int) {
	alice := newAccount("alice")
	funded := c.send(c.bank, alice.address, units(10, 18), nil)
	refunded := c.send(alice, pool, units(3, 18), calldata("refund(uint256)", units(1, 18)))
	if len(funded.Logs) != logsPerTransfer || len(refunded.Logs) != 2*logsPerTransfer {
		t.Fatalf("the node logged %d and %d transfers", len(funded.Logs), len(refunded.Logs))
	}
	b, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	b.UseDatabase(db.URL)
	b.Configure(fmt.Sprintf(settings, c.url, servePrices(t, 0)))
	b.MustRun("wallet", "add", "-chain", "1337", alice.address.Hex())
	b.Start().Until("the sync", func() bool { return harness.Value[string](db, `SELECT state FROM signals.wallets`) == "synced" })
	story{}.move(funded, "native", units(10, 18), 20_000).signal(funded, "BUY", 1).
		move(refunded, "native", units(-2, 18), 4000).fee(refunded).signal(refunded, "SELL", 1).check(t, db)
	if listed := b.MustRun("wallet", "list", "-json").Stdout; !strings.Contains(listed, `"exact"`) {
		t.Errorf("wallet list printed:\n%s", listed)
	}
}
