package anvil_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// followHead has a synced wallet be paid and then trade, long before any sweep, and reads its portfolio.
func followHead(t *testing.T, m *market, config string) {
	me := common.HexToAddress("0xf0110e0000000000000000000000000000000009")
	basalt, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	basalt.UseDatabase(db.URL)
	basalt.Configure(config)
	m.send(bank, payment(me, m.eth.units(10)))
	basalt.MustRun("wallet", "add", "-chain", "1337", "-owner", "Eve", "-since", "all", me.Hex())
	running := basalt.Start()
	running.Until("the sync", func() bool { return harness.Value[string](db, `SELECT state FROM signals.wallets`) == "synced" })

	signals := func() int { return harness.Value[int](db, `SELECT count(*) FROM signals.signals`) }
	await := func(what string, from common.Address, call message) {
		before := signals()
		m.send(from, call)
		mined := time.Now()
		running.Until(what, func() bool { return signals() > before })
		t.Logf("%s was a signal after %v", what, time.Since(mined).Round(time.Millisecond))
	}
	await("a token that only a log shows", bank, m.usd.call("transfer", me, m.usd.units(500)))
	for range 5 {
		swap := m.router.call("swapExactETHForTokens", anyRate, m.path(m.eth, m.usd), me, never)
		await("a trade", me, swap.paying(m.eth.units(1)))
	}

	var p map[string]json.RawMessage
	m.must(json.Unmarshal([]byte(basalt.MustRun("portfolio", "Eve", "-json").Stdout), &p))
	rest := new(big.Rat)
	for field, sign := range map[string]int64{"value": -1, "money_in": 1, "money_out": -1, "fees": -1, "realized": 1, "unrealized": 1} {
		usd, known := new(big.Rat).SetString(strings.Trim(string(p[field+"_usd"]), `"`))
		if !known {
			t.Fatalf("%s_usd is %s", field, p[field+"_usd"])
		}
		rest.Add(rest, usd.Mul(usd, big.NewRat(sign, 1)))
	}
	if shown := basalt.MustRun("portfolio", me.Hex(), "-daily").Stdout; rest.Sign() != 0 || !strings.Contains(shown, "UNREALISED") {
		t.Errorf("the totals miss each other by $%s:\n%s", rest.FloatString(18), shown)
	}
}
