package price_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	_ "github.com/basalt-indexer/basalt/internal/testkit/loopback" // no test reaches another host
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
)

func open(t testing.TB, handler http.Handler, opts price.Options, types ...string) *price.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	var specs []price.Spec
	for _, kind := range types {
		specs = append(specs, price.Spec{Type: kind, URL: server.URL + "/" + kind, APIKey: "a-secret-key"})
	}
	opts.Timeout = time.Minute
	client, err := price.New(specs, opts)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// history returns a key for each action of a wallet that is 200 days old.
func history(chain wallet.Chain) (*walletsim.World, []price.Key) {
	world := walletsim.New(walletsim.Config{Chain: string(chain), TxPerWallet: 600, Span: 200 * 7200})
	var keys []price.Key
	for _, a := range world.Truth(world.Address(0)) {
		keys = append(keys, price.Key{Chain: chain, Token: a.Token, Time: a.Time.Truncate(time.Hour)})
	}
	return world, keys
}

func check(t *testing.T, world *walletsim.World, client *price.Client, keys []price.Key) {
	t.Helper()
	prices, _ := client.Prices(t.Context(), keys)
	for _, key := range keys {
		got := ""
		if prices[key] != nil {
			got = prices[key].Text('f')
		}
		if want := world.Price(key.Token, key.Time); got != want {
			t.Fatalf("%+v costs %q, want %q", key, got, want)
		}
	}
}

func TestBothServicesPriceAHistoryInFewRequests(t *testing.T) {
	for _, chain := range []wallet.Chain{wallet.Ethereum, wallet.Solana} {
		for _, kind := range []string{price.DefiLlama, price.CoinGecko} {
			world, keys := history(chain)
			check(t, world, open(t, world, price.Options{}, kind), keys)
			if n := world.Requests(kind); n > 25 {
				t.Errorf("%s on %s took %d requests for %d keys", kind, chain, n, len(keys))
			}
		}
	}
}

func TestTheSecondServiceAnswersOnlyWhatTheFirstDidNot(t *testing.T) {
	world, keys := history(wallet.Ethereum)
	client := open(t, world, price.Options{}, price.DefiLlama, price.CoinGecko)
	if _, err := client.Prices(t.Context(), keys[:3]); err != nil || world.Requests(price.CoinGecko) > 0 {
		t.Fatalf("the second service was asked: %v", err)
	}
	world.Inject(walletsim.Fault{Dialect: price.DefiLlama, After: 1, Status: http.StatusBadGateway, Body: "a-secret-key"})
	check(t, world, client, keys)

	world.Inject(walletsim.Fault{Dialect: price.CoinGecko, After: 1, Status: http.StatusBadGateway, Body: "a-secret-key"})
	prices, err := client.Prices(t.Context(), keys)
	if err == nil || len(prices) == 0 || strings.Contains(err.Error(), "a-secret-key") {
		t.Errorf("%d prices: %v", len(prices), err)
	}
}

func TestAnUnknownChainIsUnpricedUnlessItBorrowsPrices(t *testing.T) {
	world, keys := history("evm:1337")
	if prices, err := open(t, world, price.Options{}, price.DefiLlama).Prices(t.Context(), keys); len(prices) > 0 || err != nil {
		t.Errorf("%d prices: %v", len(prices), err)
	}
	check(t, world, open(t, world, price.Options{Networks: wallet.Networks{"evm:1337": wallet.Ethereum.Network()}}, price.DefiLlama), keys)
}

func TestReplies(t *testing.T) {
	// The capture is of the coin that Polygon had then.
	matic := strings.Replace(string(samples.Read(t, "wallet/defillama/historical_2.json")), "matic-network", "binancecoin", 1)
	llama := func(point string) string { return `{"coins":{"coingecko:binancecoin":` + point + `}}` }
	for _, c := range []struct {
		name, kind string
		status     int
		reply      string
		at         int64
		want       string
	}{
		{"a capture", price.DefiLlama, 200, string(samples.Read(t, "wallet/defillama/historical_1.json")), 1604437979, "26.765469766407215"},
		{"another", price.DefiLlama, 200, matic, 1724451200, "0.540342"},
		{"a distant sample", price.DefiLlama, 200, matic, 1724451200 + 7*3600, ""},
		{"a tiny price", price.DefiLlama, 200, llama(`{"price":1.25e-9,"timestamp":5}`), 5, "0.00000000125"},
		{"zero", price.DefiLlama, 200, llama(`{"price":0,"timestamp":5}`), 5, ""},
		{"a negative price", price.DefiLlama, 200, llama(`{"price":-3,"timestamp":5}`), 5, ""},
		{"an absurd price", price.DefiLlama, 200, llama(`{"price":1e300,"timestamp":5}`), 5, ""},
		{"null", price.DefiLlama, 200, llama(`{"price":null,"timestamp":5}`), 5, ""},
		{"a captured day", price.CoinGecko, 200, string(samples.Read(t, "wallet/coingecko/history.json")), 1604437979, "1103.595300080196"},
		{"a day before the listing", price.CoinGecko, 200, `{"id":"binancecoin"}`, 1604437979, ""},
		{"beyond the plan", price.CoinGecko, 401, string(samples.Read(t, "cosmos/errors/coingecko_too_old.json")), 1604437979, ""},
	} {
		client := open(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(c.status)
			if c.status == http.StatusOK && strings.HasSuffix(r.URL.Path, "/range") {
				_, _ = io.WriteString(w, `{"prices":[]}`)
			} else {
				_, _ = io.WriteString(w, c.reply)
			}
		}), price.Options{}, c.kind)
		key := price.Key{Chain: "evm:56", Token: wallet.Native, Time: time.Unix(c.at, 0)}
		prices, err := client.Prices(t.Context(), []price.Key{key})
		got := ""
		if prices[key] != nil {
			got = prices[key].Text('f')
		}
		if got != c.want || err != nil {
			t.Errorf("%s: %q, want %q: %v", c.name, got, c.want, err)
		}
	}
}

// Whatever a service sends, a price is absent or a positive number of sane size.
func FuzzReplies(f *testing.F) {
	f.Add(`{"coins":{"coingecko:ethereum":{"price":1.5,"timestamp":5,"prices":[{"price":"2e-9","timestamp":7.0}]}}}`)
	f.Add(`{"prices":[[5000,1.5],[6000,null]],"market_data":{"current_price":{"usd":-0}}}`)
	f.Fuzz(func(t *testing.T, reply string) {
		client := open(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }),
			price.Options{}, price.DefiLlama, price.CoinGecko)
		prices, _ := client.Prices(t.Context(), []price.Key{{Chain: wallet.Ethereum, Token: wallet.Native, Time: time.Unix(5, 0)}})
		for _, usd := range prices {
			if usd.Sign() <= 0 || len(usd.Text('f')) > 500 {
				t.Errorf("the price is %s", usd)
			}
		}
	})
}
