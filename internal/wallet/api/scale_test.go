package api_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestRankingsAtScale reports how long the top 100 of 100,000 wallets take, and asserts no time.
func TestRankingsAtScale(t *testing.T) {
	if os.Getenv("BASALT_SCALE") == "" {
		t.Skip("set BASALT_SCALE=1")
	}
	s := newServer(t)
	s.Exec(`
		INSERT INTO signals.wallets (wallet, chain, label) SELECT '0x' || md5(n::text) || '00000000', 'evm:1', n FROM generate_series(1, 100000) n;
		INSERT INTO signals.wallet_rankings (wallet, chain, period, owner, gain_usd, volume_usd, trades, wins, losses, unpriced_trades)
		SELECT wallet, chain, period, label::int / 2, (random() - 0.5) * 1e5, random() * 1e7, trades, wins, trades - wins, 0
		FROM (SELECT *, (trades * random())::int AS wins FROM (
			SELECT *, 1 + (200 * random() ^ 4)::int AS trades FROM signals.wallets, unnest('{7d,30d,all}'::text[]) period OFFSET 0) t OFFSET 0) r;
		INSERT INTO signals.owner_rankings SELECT owner, period, sum(gain_usd), sum(volume_usd), sum(trades), sum(wins), sum(losses), 0
		FROM signals.wallet_rankings GROUP BY 1, 2;
		UPDATE signals.wallets SET owner = label::int / 2, booked_owner = label::int / 2;
		INSERT INTO signals.wallet_ranges SELECT wallet, chain, 0, 1000, 40 FROM signals.wallets;
		ANALYZE signals.wallets, signals.wallet_ranges, signals.wallet_rankings, signals.owner_rankings`)
	for _, query := range []string{
		"wallets?by=gain", "wallets?by=-gain&period=7d", "wallets?by=volume&period=all", "wallets?by=trades", "wallets?by=win_rate",
		"wallets?by=win_rate&min_trades=50", "owners?by=gain", "owners?by=win_rate",
	} {
		var took []time.Duration
		for range 11 {
			began := time.Now()
			reply := s.get("/rankings/" + query)
			took = append(took, time.Since(began))
			if n := strings.Count(reply.Body.String(), `"rank"`); n != 100 {
				t.Fatalf("%s has %d rows: %.200s", query, n, reply.Body)
			}
		}
		slices.Sort(took)
		t.Logf("%-36s median %v, slowest %v", query, took[5], took[10])
	}
}
