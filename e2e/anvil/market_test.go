package anvil_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common"
)

var (
	never   = big.NewInt(math.MaxInt64) // as a deadline
	anyRate = new(big.Int)              // as the least that a trade must yield
	plenty  = units(1, 40)
)

// asset is a token, or the coin if it has no contract.
type asset struct {
	contract
	symbol   string
	decimals int64
	prices   [2]int64 // in dollars, before and after the rise; zero if it is unlisted
}

func (a *asset) isCoin() bool { return a.address == common.Address{} }

// token is how Basalt names the asset.
func (a *asset) token() string {
	if a.isCoin() {
		return "native"
	}
	return lower(a.address)
}

func (a *asset) units(whole int64) *big.Int { return units(whole, a.decimals) }

func (a *asset) balanceOf(owner common.Address) *big.Int {
	if !a.isCoin() {
		return new(big.Int).SetBytes(a.view("balanceOf", owner))
	}
	balance, err := a.client.BalanceAt(a.t.Context(), owner, nil)
	a.must(err)
	return balance
}

func lower(a common.Address) string { return strings.ToLower(a.Hex()) }

// market is Uniswap V2 with a pool of ether for each token, and a price service.
type market struct {
	*chain
	router, weth                            contract
	eth, usd, alpha, taxed, dark, liquidity *asset // liquidity is the share in ALPHA's pool
	contractWallet                          contract
	riseAfter                               atomic.Uint64 // a Unix time
}

func openMarket(c *chain) *market {
	ours := c.compile()
	factory := c.deploy(c.published("v2-core", "UniswapV2Factory"), bank)
	m := &market{chain: c, weth: c.deploy(c.published("v2-periphery", "WETH9"))}
	m.riseAfter.Store(math.MaxUint64)
	m.router = c.deploy(c.published("v2-periphery", "UniswapV2Router02"), factory.address, m.weth.address)
	list := func(symbol string, decimals, taxPercent, perEther int64, prices [2]int64) *asset {
		a := &asset{c.deploy(ours["Token"], symbol, uint8(decimals), big.NewInt(taxPercent)), symbol, decimals, prices}
		c.send(bank, a.call("approve", m.router.address, plenty))
		c.send(bank, m.router.call("addLiquidityETH", a.address, a.units(200*perEther), anyRate, anyRate, bank, never).paying(units(200, 18)))
		return a
	}
	m.eth = &asset{contract{chain: c}, "ETH", 18, [2]int64{2000, 2500}}
	m.usd = list("USD", 6, 0, 2000, [2]int64{1, 1})
	m.alpha = list("ALPHA", 18, 0, 1000, [2]int64{2, 3})
	m.taxed = list("TAXED", 9, 5, 400, [2]int64{5, 5})
	m.dark = list("DARK", 18, 0, 50_000, [2]int64{})
	pair := common.BytesToAddress(factory.view("getPair", m.alpha.address, m.weth.address))
	m.liquidity = &asset{contract{c, pair, ours["Token"].ABI}, "UNI-V2", 18, [2]int64{}}
	m.contractWallet = c.deploy(ours["Wallet"])
	m.contractWallet.abi = ours["WalletCode"].ABI
	return m
}

func (m *market) assets() []*asset {
	return []*asset{m.eth, m.usd, m.alpha, m.taxed, m.dark, m.liquidity}
}

// path leads through the assets' pools.
func (m *market) path(assets ...*asset) (path []common.Address) {
	for _, a := range assets {
		if a.isCoin() {
			path = append(path, m.weth.address)
		} else {
			path = append(path, a.address)
		}
	}
	return path
}

func (m *market) price(a *asset, at uint64) int64 {
	if at > m.riseAfter.Load() {
		return a.prices[1]
	}
	return a.prices[0]
}

// servePrices speaks as DefiLlama, and returns its URL.
func (m *market) servePrices() string {
	listed := map[string]*asset{"coingecko:ethereum": m.eth}
	for _, a := range []*asset{m.usd, m.alpha, m.taxed} {
		listed["ethereum:"+a.token()] = a
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		wanted := map[string][]uint64{}
		if path := strings.Split(r.URL.Path, "/"); path[1] == "prices" {
			at, _ := strconv.ParseUint(path[3], 10, 64)
			for coin := range strings.SplitSeq(path[4], ",") {
				wanted[coin] = []uint64{at}
			}
		} else if err := json.Unmarshal([]byte(r.FormValue("coins")), &wanted); err != nil {
			m.t.Error(err)
		}
		var coins []string
		for coin, times := range wanted {
			if listed[coin] == nil {
				continue
			}
			var points []string
			for _, at := range times {
				points = append(points, fmt.Sprintf(`{"timestamp":%d,"price":%d}`, at, m.price(listed[coin], at)))
			}
			coins = append(coins, fmt.Sprintf(`%q:{"prices":[%s]}`, coin, strings.Join(points, ",")))
		}
		fmt.Fprintf(w, `{"coins":{%s}}`, strings.Join(coins, ","))
	}))
	m.t.Cleanup(server.Close)
	return server.URL
}
