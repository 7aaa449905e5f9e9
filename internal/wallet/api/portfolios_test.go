package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

var (
	savings, rival = wallettest.Wallet(2), wallettest.Wallet(3)
	dollar         = wallet.Ethereum.Network().Stablecoins[0]
)

// newMarket has Ann, with two wallets, and a rival without an owner. GOLD and the coin cost their block's number, and JUNK has no price.
func newMarket(t *testing.T) server {
	s := newServer(t)
	s.Chain.Price = func(token string, block int64) int64 {
		return map[string]int64{dollar: 1, "GOLD": block, wallet.Native: block}[token]
	}
	move := wallettest.Move
	fee := move(alice, 996, "win", wallet.Native, -1)
	fee.Kind, fee.ID = wallet.Fee, "fee"
	s.Chain.Append(
		move(alice, 950, "pay", dollar, 20_000), move(alice, 950, "gas", wallet.Native, 2),
		move(alice, 960, "buy", dollar, -9600), move(alice, 960, "buy", "GOLD", 10),
		move(alice, 980, "loss", "GOLD", -1), move(alice, 980, "loss", dollar, 900),
		move(alice, 990, "keep", "GOLD", -4), move(savings, 990, "keep", "GOLD", 4),
		move(alice, 996, "win", "GOLD", -2), move(alice, 996, "win", dollar, 2000), fee,
		move(alice, 998, "junk", dollar, -300), move(alice, 998, "junk", "JUNK", 7),
		move(rival, 951, "gift", "GOLD", 3), move(rival, 999, "sale", "GOLD", -3), move(rival, 999, "sale", dollar, 3000),
	)
	_, err := s.Add(t.Context(), []store.Addition{{Key: alice, Owner: "Ann B/C", Label: "hot"}, {Key: savings, Owner: "Ann B/C"}, {Key: rival}})
	s.Must(err)
	stop := s.Run()
	s.Settle()
	stop()
	s.update(s.Chain)
	return s
}

// update does a round of totals and prices.
func (s server) update(source price.Source) {
	s.t.Helper()
	_, err := s.Store.UpdateTotals(s.t.Context())
	s.Must(err)
	s.Must(price.NewCache(s.Store, price.CacheOptions{Source: source, Refresh: time.Hour, Retry: time.Hour, Log: slog.New(slog.DiscardHandler)}).Refresh(s.t.Context()))
}

func (s server) get(path string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	s.mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/api"+strings.ReplaceAll(path, "~", "/wallets/1/"+alice.Wallet), nil))
	return reply
}

type item map[string]json.RawMessage

func (i item) pick(fields string) string {
	var values []string
	for field := range strings.FieldsSeq(fields) {
		values = append(values, strings.Trim(string(i[field]), `"`))
	}
	return strings.Join(values, " ")
}

// items reads a list two at a time, or one object.
func (s server) items(path string) (all []item) {
	s.t.Helper()
	if !strings.Contains(path, "?") {
		path += "?"
	}
	for cursor, more := "", true; more; {
		reply := s.get(path + "&limit=2&cursor=" + cursor)
		var one item
		if err := json.Unmarshal(reply.Body.Bytes(), &one); err != nil || reply.Code != 200 {
			s.t.Fatalf("%s: %d %s", path, reply.Code, reply.Body)
		}
		if one["items"] == nil {
			return []item{one}
		}
		var page []item
		s.Must(json.Unmarshal(one["items"], &page))
		all = append(all, page...)
		cursor = one.pick("next")
		more = cursor != ""
	}
	return all
}

func (s server) expect(path, fields, want string) {
	s.t.Helper()
	var got []string
	for _, i := range s.items(path) {
		got = append(got, i.pick(fields))
	}
	if strings.Join(got, ", ") != want {
		s.t.Errorf("%s: %s\n got %s\nwant %s", path, fields, strings.Join(got, ", "), want)
	}
}

func day(block int64) string { return wallettest.TimeOf(block).Format(time.DateOnly) }

const ann = "/owners/Ann%20B%2FC"

func TestValue(t *testing.T) {
	t.Parallel()
	s := newMarket(t)
	// Ann holds 13,000 dollars, 7 GOLD that cost 960, a coin that cost 950, and JUNK that cost 300.
	const totals = "value_usd cost_usd unrealized_usd realized_usd fees_usd money_in_usd money_out_usd unpriced_holdings unpriced_cost_usd uncosted_holdings"
	const want = "21000 20970 330 66 996 21900 0 1 300 0"
	s.expect(ann, totals, want)
	s.Expect(`SELECT `+strings.ReplaceAll(totals, " ", ", ")+` FROM signals.owner_values`, "("+strings.ReplaceAll(want, " ", ",")+")")
	s.expect("/owners", "owner wallets value_usd unrealized_usd realized_usd unpriced_holdings", "Ann B/C 2 21000 330 66 1")
	s.expect("~/portfolio", "owner value_usd", "Ann B/C 17000")
	s.expect("~/positions?sort=-value", "value_usd unrealized_usd price_usd", "13000 0 1, 3000 120 1000, 1000 50 1000, null null null")
	if age := s.items("~/positions?token=gold")[0].pick("price_age_sec"); len(age) < 2 || age == "null" {
		t.Errorf("a price from a minute before is %s s old", age)
	}

	// A day ends at the next one's price. The move between Ann's wallets changes nothing.
	s.expect(ann+"/daily?from="+day(989)+"&to="+day(990), "day value_usd", day(989)+" 22190, "+day(990)+" 22201")
	s.expect(ann+"/daily?since="+day(999), "value_usd unpriced_holdings", "21000 1, 21000 1")
	s.Expect(`SELECT count(*), min(day) FROM signals.owner_daily_values`, "(51,"+day(950)+")")
	s.Expect(`SELECT count(*), max(day) FROM signals.daily_prices WHERE token = 'GOLD'`, "(49,"+day(999)+")")

	// Prices are asked for only when they are due, and an outage leaves them standing.
	gold := func(usd int64, fault error) {
		s.Chain.Price = func(token string, _ int64) int64 { return map[string]int64{"GOLD": usd}[token] }
		s.Chain.PriceFault = fault
	}
	gold(2000, nil)
	s.update(s.Chain)
	s.expect(ann, "value_usd", "21000")
	s.Exec(`UPDATE signals.current_prices SET due_at = now(), priced_at = priced_at - interval '2 days'`)
	gold(2000, errors.New("the second service is down"))
	s.update(s.Chain)
	s.expect("/owners", "value_usd", "28000")

	// A command may be given newer prices, which it does not store.
	gold(3000, nil)
	p, err := s.Store.Portfolio(t.Context(), []store.Key{alice, savings})
	s.Must(err)
	s.Must(overview.Requote(t.Context(), s.Chain, &p, 0))
	if p.Value.String() != "35000" || p.Unrealized.String() != "14330" {
		t.Errorf("requoted: %+v", p.Valuation)
	}

	// A price that the services no longer give is dropped once it is a day old, and one that nobody holds is not asked for.
	s.Must(s.Remove(t.Context(), savings))
	s.Must(s.Remove(t.Context(), alice))
	s.Exec(`UPDATE signals.current_prices SET due_at = now()`)
	s.update(s.Chain)
	s.Expect(`SELECT usd, misses FROM signals.current_prices WHERE held`, "(,1)")
	s.Expect(`SELECT usd FROM signals.current_prices WHERE token = 'GOLD'`, "(2000)")
	s.Expect(`SELECT value_usd, unpriced_holdings FROM signals.wallet_totals`, "(,1)")
	s.expect("/rankings/owners?period=all", "owner", "")
}

func TestListsOfTotalsSayWhoseHistoryIsPartial(t *testing.T) {
	t.Parallel()
	s := newMarket(t)
	expect := func(wallets, owners, count string) {
		t.Helper()
		s.expect("/rankings/wallets?period=7d", "partial", wallets)
		s.expect("/rankings/owners", "partial", owners)
		s.expect("/owners", "partial_wallets", count)
	}
	expect("false, false", "false", "0")
	s.Exec(`UPDATE signals.wallet_ranges SET quality = CASE wallet WHEN $1 THEN 20 ELSE 30 END`, savings.Wallet)
	expect("false, false", "true", "1")
	s.Exec(`UPDATE signals.wallet_balances SET chain_amount = ledger_amount + 1 WHERE wallet = $1 AND token = 'GOLD'`, alice.Wallet)
	expect("false, true", "true", "2")
}

func TestRankings(t *testing.T) {
	t.Parallel()
	s := newMarket(t)
	// Neither the fee's gain, the own transfer nor spending dollars is a win.
	const figures = "gain_usd volume_usd trades wins losses win_rate"
	s.expect("/rankings/owners?period=all", figures, "20 12800 4 1 1 0.5")
	s.expect("/rankings/owners", figures, "20 3200 3 1 1 0.5")
	s.expect("/rankings/wallets?period=7d", "rank "+figures, "1 147 3000 1 1 0 1, 2 80 2300 2 1 0 1")
	s.expect("/rankings/wallets?by=volume", "label volume_usd", "hot 3200,  3000")
	s.expect("/rankings/wallets?by=-win_rate", "win_rate", "0.5, 1")
	s.expect("/rankings/wallets?min_trades=2&chain=eth", "wallet", alice.Wallet)
	s.expect("/rankings/wallets?chain=base", "wallet", "")

	s.Must(s.SetOwner(t.Context(), alice, "Bea"))
	s.update(s.Chain)
	s.expect("/rankings/owners", "owner trades", "Bea 3")

	// Time passes without a commit.
	s.Exec(`UPDATE signals.token_lots SET block_time = block_time - interval '4 days'; UPDATE signals.wallet_rankings SET expires_at = expires_at - interval '4 days'`)
	s.update(s.Chain)
	s.expect("/rankings/owners?period=7d", "trades wins", "1 0")
}

func TestRankingsCountEachTransactionOfABlockOnce(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.Chain.Price = func(string, int64) int64 { return 1 }
	move := wallettest.Move
	s.Chain.Append(
		move(alice, 950, "gift", "GOLD", 10), move(alice, 950, "gift", "IRON", 10),
		move(alice, 960, "both", "GOLD", -1), move(alice, 960, "both", "IRON", -1), move(alice, 960, "both", dollar, 5),
		move(alice, 970, "win", "GOLD", -1), move(alice, 970, "win", dollar, 3),
		move(alice, 970, "loss", "IRON", -2), move(alice, 970, "loss", dollar, 1),
	)
	_, err := s.Add(t.Context(), []store.Addition{{Key: alice}})
	s.Must(err)
	stop := s.Run()
	s.Settle()
	stop()
	s.update(s.Chain)
	s.expect("/rankings/wallets?period=all", "gain_usd volume_usd trades wins losses", "4 9 3 2 1")
}

func TestFiltersAndOrders(t *testing.T) {
	t.Parallel()
	s := newMarket(t)
	for path, want := range map[string]string{
		"/signals":                         "999, 998, 996, 990, 990, 980, 960, 951, 950, 950",
		"/signals?sort=time&type=buy,sell": "950, 950, 951, 990, 990",
		"/signals?nature=trade&token=gold&owner=Ann+B/C":        "996, 980, 960",
		"/signals?min_usd=3000&max_usd=9600&sort=-value":        "960, 990, 990, 999",
		"/signals?since=3d&chain=ethereum":                      "999, 998",
		"/signals?nature=own-transfer&wallet=" + savings.Wallet: "990",
		"~/signals?type=SWAP&sort=desc":                         "998, 996, 980, 960",
		"~/signals?token=JUNK":                                  "998",
		"~/signals?sort=value&min_usd=1&since=" + day(980):      "998, 980, 996, 990",
		"~/actions?token=native&sort=-time":                     "996, 950",
		"~/lots?token=GOLD&since=" + day(990):                   "990, 996",
		"~/open-lots?token=gold":                                "960",
		"~/performance?token=gold&sort=-realized":               "996, 980",
		"~/disposals?token=gold&sort=-time":                     "996, 980",
	} {
		s.expect(path, "block", want)
	}
	s.expect("/wallets?sort=-value", "wallet", strings.Join([]string{alice.Wallet, savings.Wallet, rival.Wallet}, ", "))
	s.expect("/wallets?sort=realized", "realized_usd", "0, 66, 147")
	for _, by := range strings.Fields("wallet chain label owner state last_block synced_at actions transactions unrealized") {
		s.items("/wallets?sort=" + by)
	}
	for _, by := range strings.Fields("owner wallets state actions value unrealized realized") {
		s.expect("/owners?q=hot&sort=-"+by, "wallets", "2")
	}

	for path, want := range map[string]string{
		"/signals?type=hold": "want BUY", "/signals?min_usd=1e3": "plain digits", "/signals?min_usd=2&max_usd=1": "above",
		"~/signals?since=soon": "or a time ago", "~/signals?since=7d&year=2025": "only one", "~/actions?sort=colour": "want one of block, time, value",
		"/rankings/wallets?period=1y": "want 7d", "/rankings/owners?by=luck": "win_rate", "/owners?cursor=x": "not a cursor", "/owners/Bob": "no wallet has",
	} {
		if reply := s.get(path); reply.Code/100 != 4 || !strings.Contains(reply.Body.String(), want) {
			t.Errorf("%s: %d %s", path, reply.Code, reply.Body)
		}
	}
	reply := s.get("~/actions?type=junk&a%22%0Ab=1&token=gold")
	if got := fmt.Sprint(reply.Header()["Warning"]); reply.Code != 200 || strings.Count(got, "299 basalt") != 2 ||
		!strings.Contains(got, "parameter type was ignored") || !strings.Contains(got, "a%22%0Ab") {
		t.Errorf("%d, with the warnings %s", reply.Code, got)
	}

	var doc document
	s.Must(yaml.Unmarshal(s.call("GET /openapi.yaml", 200), &doc))
	for path, schema := range map[string]string{
		ann: "Portfolio", ann + "/daily": "DailyValue", "/owners": "Owner", "/signals": "ListedSignal",
		"/rankings/owners": "RankedOwner", "/rankings/wallets?by=volume": "RankedWallet",
	} {
		if got := slices.Sorted(maps.Keys(s.items(path)[0])); !slices.Equal(got, doc.fields(schema)) {
			t.Errorf("%s has the fields %s, and the file %s", path, got, doc.fields(schema))
		}
	}
}
