package snapshot_test

import (
	"fmt"
	"testing"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denomprices"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

func TestWithoutLAVAsPriceTheDateFails(t *testing.T) {
	f := newFixture(t)
	r := f.open()
	f.quote("lava-network", 1, 401, string(samples.Read(t, "cosmos/errors/coingecko_too_old.json")))
	f.wantSlot(f.check(r)[1], monitor.SlotFailed, "LAVA price fetch failed: coingecko: this plan gives only recent prices")
	f.want(`SELECT denom_count, status FROM denom_price_snapshots`, "(0,failed)")
	f.want(`SELECT count(*), count(value_usd) AS valued FROM priced_rewards`, "(7,0)")
	if coins := f.askedCoins(); len(coins) != 1 {
		t.Errorf("a refusal that no retry mends cost the calls %v", coins)
	}

	f.quote("lava-network", 3, 429, "Throttled")
	f.retry(r, denomprices.Name)
	f.wantSlot(f.check(r)[1], monitor.SlotOK, "")
	f.want(`SELECT count(*), count(value_usd) AS valued FROM priced_rewards`, "(7,7)")
}

func TestAWrongURLIsNotTakenForAnUnknownCoin(t *testing.T) {
	f := newFixture(t)
	f.check(f.open())
	f.exec(`UPDATE denom_metadata SET coingecko_id = 'new' WHERE coingecko_id = 'cosmos'`)
	const price = `SELECT coingecko_id, trim_scale(price_usd) FROM denom_prices WHERE coingecko_id IN ('cosmos', 'new')`

	f.quote("new", 2, 404, "")
	f.quote("lava-network", 1, 404, "")
	r := f.open()
	f.wantSlot(f.check(r)[1], monitor.SlotOK, "priced: 1; last attempt: new: http 404; check that coingecko_api_url")
	f.want(price, "(cosmos,0.25)")

	f.retry(r, denomprices.Name)
	f.wantSlot(f.check(r)[1], monitor.SlotOK, "")
	f.want(price, "(new,)")
}

func TestAnUnknownPriceIsNullAndAFailedOneIsFilledIn(t *testing.T) {
	f := newFixture(t)
	r := f.open()
	f.quote("cosmos", 1, 200, `{"id":"cosmos"}`)
	f.quote("osmosis", 1, 404, `{"error":"coin not found"}`)
	f.quote("stargaze", 99, 500, "")
	f.wantSlot(f.check(r)[1], monitor.SlotOK, "denoms still to be priced: 1; last attempt: stargaze: coingecko: http 500")
	const some = `SELECT coingecko_id, trim_scale(price_usd) FROM denom_prices WHERE coingecko_id ~ 'cosmos|osmo|stargaze' ORDER BY 1`
	f.want(some, "(cosmos,) (osmosis,)")

	f.askedCoins()
	f.quote("stargaze", 0, 0, "")
	f.exec(`UPDATE denom_metadata SET coingecko_id = 'osmosis-2' WHERE coingecko_id = 'osmosis'`)
	f.retry(r, denomprices.Name)
	f.wantSlot(f.check(r)[1], monitor.SlotOK, "")
	f.want(some, "(cosmos,) (osmosis-2,0.25) (stargaze,0.25)")
	if coins := fmt.Sprint(f.askedCoins()); coins != "[osmosis-2 stargaze]" {
		t.Errorf("asked for %s", coins)
	}
}
