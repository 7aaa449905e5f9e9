package anvil_test

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

var (
	hotAddress  = common.HexToAddress("0x4070000000000000000000000000000000000003")
	coldAddress = common.HexToAddress("0xc01d000000000000000000000000000000000004")
)

// household is one owner's two wallets. The hot one is paid before prices rise, and the cold one sells after.
type household struct {
	*market
	wage   *types.Receipt
	paidAt time.Time
	// gain is worked out from the node's receipts and balances.
	gain *big.Rat
}

func fundHousehold(m *market) *household {
	m.send(bank, payment(hotAddress, m.eth.units(30)))
	m.send(bank, m.taxed.call("transfer", hotAddress, m.taxed.units(1000)))
	wage := m.send(bank, m.alpha.call("transfer", hotAddress, m.alpha.units(1000)))
	return &household{market: m, wage: wage, paidAt: time.Unix(int64(m.head().Time), 0).UTC()}
}

// moveAndSell sends everything to the cold wallet and some back, and sells 600 ALPHA and 10 ether there.
func (h *household) moveAndSell() {
	gas := int64(0)
	do := func(from common.Address, m message) { gas += int64(h.send(from, m).GasUsed) }
	do(hotAddress, payment(coldAddress, h.eth.units(20)))
	do(hotAddress, h.alpha.call("transfer", coldAddress, h.alpha.units(1000)))
	do(hotAddress, h.taxed.call("transfer", coldAddress, h.taxed.balanceOf(hotAddress)))
	do(coldAddress, h.alpha.call("transfer", hotAddress, h.alpha.units(400)))
	do(coldAddress, h.alpha.call("approve", h.router.address, plenty))
	do(coldAddress, h.router.call("swapExactTokensForTokens", h.alpha.units(600), anyRate, h.path(h.alpha, h.eth, h.usd), coldAddress, never))
	do(coldAddress, h.router.call("swapExactETHForTokens", anyRate, h.path(h.eth, h.usd), coldAddress, never).paying(h.eth.units(10)))

	h.gain = new(big.Rat).SetFrac(h.usd.balanceOf(coldAddress), h.usd.units(1))
	h.gain.Sub(h.gain, big.NewRat(600*h.alpha.prices[0]+10*h.eth.prices[0], 1))
	h.gain.Add(h.gain, big.NewRat(gas*gasPrice*(h.eth.prices[1]-h.eth.prices[0]), 1e18))
}

func (h *household) check(t *testing.T, config string) {
	basalt, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	basalt.UseDatabase(db.URL)
	basalt.Configure(config)
	running := basalt.Start()
	running.WaitLog("syncing wallets")
	for i, address := range []common.Address{coldAddress, hotAddress} { // The receiver is synced before its sender is known.
		basalt.MustRun("wallet", "add", "-chain", "all", "-owner", "Ada", "-since", "all", address.Hex())
		running.Until("the sync", func() bool {
			return harness.Value[int](db, `SELECT count(*) FROM signals.wallets WHERE state = 'synced' AND NOT rederiving`) == i+1
		})
	}
	natures := harness.Column[string](db, `SELECT nature || ' ' || count(*) FROM signals.signals GROUP BY nature`)
	same(t, "natures", natures, []string{"own_transfer 8", "trade 2", "transfer 3"})

	expectGain := func(when string, more int64) []map[string]string {
		t.Helper()
		rows, sum := report(t, basalt, "disposals", "gain_usd")
		want := new(big.Rat).Add(h.gain, big.NewRat(more, 1)).FloatString(6)
		ledger := harness.Value[string](db, `SELECT round(sum(realized_usd), 6)::text FROM signals.token_lots`)
		average := harness.Value[string](db, `SELECT round(sum(realized_usd), 6)::text FROM signals.performance`)
		if sum != want || ledger != want || average != want {
			t.Errorf("%s, the gain is %s in the report, %s by FIFO and %s by average cost, want %s", when, sum, ledger, average, want)
		}
		return rows
	}
	expectGain("as fetched", 0)

	basalt.MustRun("wallet", "correct", hotAddress.Hex(), "-action", h.wage.TxHash.Hex(), "-nature", "income", "-price", "1.50", "-note", "wage")
	basalt.MustRun("wallet", "reindex")
	basalt.MustRun("wallet", "rebuild")
	rows := expectGain("with the correction", 300)
	sale := rows[slices.IndexFunc(rows, func(row map[string]string) bool { return row["symbol"] == "ALPHA" })]
	got := fmt.Sprintln(sale["wallet"], sale["quantity"], sale["acquired_at"], sale["cost_usd"], sale["term"], sale["flags"])
	if want := fmt.Sprintln(lower(coldAddress), 600, h.paidAt.Format(time.RFC3339), 900, "short", "carried corrected"); got != want {
		t.Errorf("the sale of ALPHA is %s, want %s", got, want)
	}
	if income, sum := report(t, basalt, "income", "value_usd"); sum != "1500.000000" || income[0]["counterparty"] != lower(bank) {
		t.Errorf("the income is %v", income)
	}

	basalt.MustRun("wallet", "undo", "1")
	expectGain("with the price undone", 0)
	if listed := basalt.MustRun("wallet", "corrections", "Ada").Stdout; !strings.Contains(listed, "undone") || !strings.Contains(listed, "counts as income") {
		t.Errorf("the corrections are\n%s", listed)
	}
}

// report exports a table of the household's, and adds up one of its columns.
func report(t *testing.T, basalt *harness.Basalt, table, column string) (rows []map[string]string, sum string) {
	t.Helper()
	since := time.Now().AddDate(0, 0, -2).Format(time.DateOnly)
	lines, err := csv.NewReader(strings.NewReader(basalt.MustRun("wallet", "export", table, "-owner", "Ada", "-from", since).Stdout)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	total := new(big.Rat)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		dollars, ok := new(big.Rat).SetString(row[column])
		if !ok {
			t.Fatalf("%s has the row %v", table, row)
		}
		total.Add(total, dollars)
		rows = append(rows, row)
	}
	return rows, total.FloatString(6)
}
