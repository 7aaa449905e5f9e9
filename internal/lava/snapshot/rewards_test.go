package snapshot_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot/rewards"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/supply"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	. "github.com/basalt-indexer/basalt/internal/testkit/snapshottest"
)

const (
	ownRewards = RewardsPath + Provider + "/"
	another    = RewardsPath + "lava@1e4p2dmeq48mkm902jgrpss04v6ys4z9603zvlf/"
)

func TestTheRecordedRepliesAreStoredExactlyAndOnceAcrossHosts(t *testing.T) {
	f := newFixture(t)
	var hosts sync.WaitGroup
	for range 3 {
		r := f.openAnother()
		hosts.Go(func() { f.must(r.CheckAll(t.Context(), true)) })
	}
	hosts.Wait()
	for _, slot := range f.check(f.openAnother()) {
		f.wantSlot(slot, monitor.SlotOK, "")
	}
	if coins := f.askedCoins(); f.node.Asked(ownRewards) != 1 || f.node.Asked(SupplyPath) != 1 || len(coins) != 23 || coins[0] != "lava-network" {
		t.Errorf("asked %d times for rewards, and for %v", f.node.Asked(ownRewards), coins)
	}
	f.want(`SELECT block_height, provider_count, status, error FROM provider_rewards_snapshots`, "(154,1,ok,)")
	f.want(`SELECT source_kind, spec, raw_amount FROM priced_rewards ORDER BY 1, 2`,
		"(0,ETH1,8203400) (0,NEAR,8475236) (0,SOLANA,7091600) (1,ETH1,271862513) (2,ETH1,7629164) (2,NEAR,7881973) (2,SOLANA,6595190)")
	f.want(`SELECT provider, display_denom, trim_scale(sum(display_amount)), trim_scale(sum(value_usd)) AS usd FROM priced_rewards GROUP BY 1, 2`,
		"("+Provider+",lava,317.739076,79.434769)")
	f.want(`SELECT block_height, total_supply, status FROM supply_snapshots`, "(154,560001000000000,ok)")
	f.want(`SELECT denom_count, status FROM denom_price_snapshots`, "(24,ok)")

	f.exec(`DELETE FROM provider_rewards_snapshots`)
	f.check(f.open())
	f.want(`SELECT count(*) FROM provider_rewards`, "(7)")
}

func TestADateIsOKOnlyWhenEveryProviderAnswered(t *testing.T) {
	f := newFixture(t)
	r := f.open()
	recorded := func(status int, name string) Reply { return Reply{Status: status, Body: samples.Read(t, "lava/"+name)} }
	wrongHeight := recorded(500, "lcd/rewards_not_a_provider.json")
	wrongHeight.Echo = 225
	for reason, reply := range map[string]Reply{
		"set rest_url to an archive node": recorded(500, "pruned/lcd_rewards.json"),
		"height in the future":            recorded(500, "lcd/rewards_above_tip.json"),
		"does not serve":                  recorded(501, "lcd/rewards_no_trailing_slash.json"),
		"neither a valid coin":            recorded(500, "lcd/rewards_bad_delegator.json"),
		"answered for 225":                wrongHeight,
		"answered for 200":                {Echo: 200, Body: []byte(`{"info":[],"total":[]}`)},
		"answered for one past 224":       {Body: []byte(`{"info":[],"total":[],"recommended_block":"224"}`)},
		"unreadable reply":                {Body: []byte(`<html>`)},
		"no upstream":                     {Body: []byte(`{"success":false,"message":"no upstream"}`)},
		"http 429":                        {Status: http.StatusTooManyRequests},
	} {
		restore := f.node.Answer(another, reply)
		f.retry(r, rewards.Name)
		slot := f.check(r)[0]
		f.wantSlot(slot, monitor.SlotFailed, reason)
		f.want(`SELECT status, error LIKE '_/5 providers failed to fetch: %', (SELECT count(*) FROM provider_rewards) FROM provider_rewards_snapshots`, "(failed,t,0)")
		restore()
	}

	f.node.Answer(another, recorded(500, "lcd/rewards_not_a_provider.json"))
	f.wantSlot(f.check(r)[0], monitor.SlotFailed, "providers failed") // not due yet
	f.exec(`UPDATE snapshot_failures SET retry_at = now()`)
	f.wantSlot(f.check(r)[0], monitor.SlotOK, "")
	f.want(`SELECT (SELECT count(*) FROM provider_rewards), (SELECT count(*) AS n FROM snapshot_failures)`, "(7,0)")
	if asked := f.node.Asked(ownRewards); asked != 1 {
		t.Errorf("a provider that had answered was asked %d times", asked)
	}
}

func TestStateThatListsNoProvidersFailsTheDate(t *testing.T) {
	f := newFixture(t)
	f.node.Answer(ProvidersPath, Reply{Echo: Height, Body: []byte(`{"MetaData":[]}`)})
	f.wantSlot(f.check(f.open())[0], monitor.SlotFailed, "raise provider_rewards.earliest_date")
	f.want(`SELECT status, complete FROM provider_rewards_snapshots`, "(failed,f)")
}

func TestFailuresWaitLongerEachTime(t *testing.T) {
	f := newFixture(t)
	r := f.open()
	const waits = `SELECT attempts, retry_at - failed_at FROM snapshot_failures`
	f.node.Answer(SupplyPath, Reply{Status: http.StatusBadGateway})
	for _, want := range []string{"(1,01:00:00)", "(2,02:00:00)", "(3,04:00:00)"} {
		f.retry(r, supply.Name)
		f.wantSlot(f.check(r)[2], monitor.SlotFailed, "http 502")
		f.want(waits, want)
	}
	f.node.Answer(SupplyPath, Reply{Status: 500, Body: samples.Read(t, "lava/pruned/lcd_supply.json")})
	f.retry(r, supply.Name)
	f.check(r)
	f.want(`SELECT retry_at - failed_at = interval '24 hours' FROM snapshot_failures`, "(t)")
	f.want(`SELECT total_supply, status FROM supply_snapshots`, "(,failed)")
}

func TestIBCDenomsResolveAndSuppressedOnesAreLeftOut(t *testing.T) {
	f := newFixture(t)
	r := f.open()
	hash := func(trace string) string { return fmt.Sprintf("%X", sha256.Sum256([]byte(trace))) }
	const traces = "/ibc/apps/transfer/v1/denom_traces/"
	atom, snt, lost := hash("transfer/channel-0/uatom"), hash("transfer/channel-9/usnt"), hash("lost")
	var coins []string
	for i, denom := range []string{atom, snt, lost, "E3FCBEDDBAC500B1BAB90395C7D1E4F33D9B9ECFE82A16ED7D7D141A0152323F"} {
		coins = append(coins, fmt.Sprintf(`{"denom":"ibc/%s","amount":"%d000000"}`, denom, i+1))
	}
	f.node.Answer(ownRewards, Reply{Body: []byte(`{"info":[{"source":"Pools: ETH1","amount":[` + strings.Join(coins, ",") + `]}]}`)})
	f.node.Answer(traces+atom, Reply{Body: []byte(`{"denom_trace":{"path":"transfer/channel-0","base_denom":"uatom"}}`)})
	f.node.Answer(traces+snt, Reply{Body: []byte(`{"denom_trace":{"path":"transfer/channel-0","base_denom":"uatom"}}`)})
	f.node.Answer(traces+lost, Reply{Status: 404, Body: []byte(`{"code":5,"message":"` + lost + `: denomination trace not found"}`)})
	f.wantSlot(f.check(r)[0], monitor.SlotFailed, "does not hash to")

	f.node.Answer(traces+snt, Reply{Body: []byte(`{"denom_trace":{"path":"transfer/channel-9","base_denom":"usnt"}}`)})
	f.retry(r, rewards.Name)
	f.wantSlot(f.check(r)[0], monitor.SlotOK, "")
	const priced = `SELECT left(resolved_denom, 5), display_denom, trim_scale(value_usd) FROM priced_rewards ORDER BY raw_amount`
	f.want(priced, "(uatom,atom,0.25) (usnt,,) (ibc/"+lost[:1]+",,)")

	// The operator's edits apply at the next check, and outlast a restart.
	f.askedCoins()
	f.exec(`UPDATE denom_metadata SET coingecko_id = 'status', factor = 100 FROM denoms WHERE id = denom_id AND denom = 'usnt';
	        UPDATE denom_metadata SET base_denom = 'ATOM' WHERE base_denom = 'atom';
	        UPDATE denom_metadata SET suppress = true FROM denoms WHERE id = denom_id AND denom = 'ibc/` + lost + `'`)
	f.check(f.open())
	f.want(priced, "(uatom,ATOM,0.25) (usnt,,5000)")
	if coins := f.askedCoins(); fmt.Sprint(coins) != "[status]" {
		t.Errorf("asked for %v", coins)
	}
}
