package snapshot_test

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot/rewards"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/testkit/snapshottest"
)

//go:embed testdata/inherited.sql
var inherited string

func TestTakingOverLavaIndexersTables(t *testing.T) {
	f := newFixture(t)
	f.exec(strings.ReplaceAll(inherited, "$date", f.slot.Date()))
	r := f.open()
	f.want(`TABLE earnings`, "(LAVA,1,6) (atom,1,)")
	f.want(`SELECT total_supply, status FROM supply_snapshots`, "(,failed)")

	// What the node can no longer give is kept.
	restore := f.node.Answer(snapshottest.ProvidersPath, snapshottest.Reply{Status: 500, Body: samples.Read(t, "lava/pruned/lcd_rewards.json")})
	slots := f.check(r)
	f.wantSlot(slots[0], monitor.SlotOK, "providers may be missing; last attempt: list the providers: the node has pruned")
	f.wantSlot(slots[1], monitor.SlotOK, "")
	f.wantSlot(slots[2], monitor.SlotOK, "")
	f.want(`TABLE earnings`, "(LAVA,1,6) (atom,1,)")
	if coins := f.askedCoins(); len(coins) != 21 || slices.Contains(coins, "lava-network") {
		t.Errorf("asked for %v", coins)
	}

	restore()
	f.retry(r, rewards.Name)
	f.wantSlot(f.check(r)[0], monitor.SlotOK, "")
	f.want(`TABLE earnings`, "(LAVA,7,635.478152)")
	if f.node.Asked(snapshottest.RewardsPath+"lava@1retired/") != 1 {
		t.Error("a provider that only the table knows was not asked")
	}
}

func TestWithoutTheChainsListRewardsWaitForThePayments(t *testing.T) {
	f := newFixture(t)
	f.node.Answer(snapshottest.ProvidersPath, snapshottest.Reply{Status: 501, Body: samples.Read(t, "lava/lcd/rewards_no_trailing_slash.json")})
	f.exec(`INSERT INTO providers (addr) VALUES ('` + snapshottest.Provider + `');
	        INSERT INTO indexer_ranges VALUES ('lava_relay_payment', 1, 99), ('lava_relay_payment', 101, 154)`)
	r := f.open()
	f.wantSlot(f.check(r)[0], monitor.SlotFailed, "waits until the payments at heights 1-154 are indexed")
	f.exec(`INSERT INTO indexer_ranges VALUES ('lava_relay_payment', 100, 100)`)
	f.retry(r, rewards.Name)
	f.wantSlot(f.check(r)[0], monitor.SlotOK, "")
	f.want(`SELECT count(*) FROM provider_rewards`, "(7)")
}
