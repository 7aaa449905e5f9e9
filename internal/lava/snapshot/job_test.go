package snapshot_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/supply"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	. "github.com/basalt-indexer/basalt/internal/testkit/snapshottest"
)

func (f *fixture) wantDead(n int) []jobs.Dead {
	f.Helper()
	dead, err := f.jobs.ListDead(f.Context())
	if err != nil || len(dead) != n {
		f.Fatalf("dead letters %+v, want %d: %v", dead, n, err)
	}
	return dead
}

// restart starts a process and waits for what its first check brings.
func (f *fixture) restart() *snapshot.Runner {
	f.Helper()
	r := f.open()
	f.must(r.CheckAll(f.Context(), true))
	f.settle()
	return r
}

func TestAPassingFaultIsADeadLetterTheThirdTimeAndUntilItSucceeds(t *testing.T) {
	f := newFixture(t)
	mend := f.node.Answer(SupplyPath, Reply{Status: http.StatusBadGateway})
	r := f.open()
	for _, letters := range []int{0, 0, 1, 1} {
		f.exec(`UPDATE snapshot_failures SET retry_at = now()`)
		f.check(r)
		f.wantDead(letters)
	}
	if dead := f.wantDead(1)[0]; dead.Subject != "supply for "+f.slot.Date() || !strings.Contains(dead.Reason, "http 502") {
		t.Errorf("%+v", dead)
	}
	mend()
	f.wantSlot(f.check(r)[2], monitor.SlotFailed, "http 502") // not due yet
	f.exec(`UPDATE snapshot_failures SET retry_at = now()`)
	f.wantSlot(f.check(r)[2], monitor.SlotOK, "")
	f.wantDead(0)
}

func TestAnOutageMakesNoDeadLetterAndSparesTheLaterDates(t *testing.T) {
	f := newFixture(t)
	f.months = 3
	mend := f.node.Answer("/cosmos/base/tendermint/v1beta1/blocks/latest", Reply{Status: http.StatusTooManyRequests})
	for range 4 {
		f.restart()
	}
	f.wantDead(0)
	f.want(`SELECT attempts FROM snapshot_failures WHERE snapshotter = 'supply'`, "(4)")

	// The two older dates are before the node's oldest block, which does not stop the third.
	mend()
	f.wantSlot(f.states(f.restart())[4], monitor.SlotOK, "")
	f.wantDead(2)

	f.supplyFrom = f.slot.At
	f.restart()
	f.wantDead(0)
	f.want(`TABLE snapshot_failures`, "")
}

func TestADismissedDateIsLeftAloneUntilItIsRetried(t *testing.T) {
	f := newFixture(t)
	mend := f.node.Answer(SupplyPath, Reply{Status: 500, Body: samples.Read(t, "lava/pruned/lcd_supply.json")})
	f.restart()
	_, err := f.jobs.DismissDead(t.Context(), f.wantDead(1)[0].ID)
	f.must(err)
	mend()
	f.exec(`UPDATE snapshot_failures SET retry_at = now()`)
	r := f.restart()
	f.wantSlot(f.check(r)[2], monitor.SlotFailed, "(dismissed)")
	f.retry(r, supply.Name)
	f.wantSlot(f.check(r)[2], monitor.SlotOK, "")
}

func TestAKilledHostsDateIsTakenOver(t *testing.T) {
	f := newFixture(t)
	r := f.open()
	f.exec(`INSERT INTO river_job (kind, queue, args, max_attempts, state, attempt, attempted_at) VALUES
		('snapshot', 'snapshot_supply', '{"snapshotter": "supply", "date": "` + f.slot.Date() + `"}', 25, 'running', 1, now() + '1 hour')`)
	f.wantSlot(f.states(r)[2], monitor.SlotRunning, "")
	f.exec(`UPDATE river_job SET attempted_at = now() - interval '1 hour'`)
	f.settle()
	f.wantSlot(f.states(r)[2], monitor.SlotOK, "")
}

func TestADateThatFailedBeforeDatesWereJobsIsTakenAgain(t *testing.T) {
	f := newFixture(t)
	released, err := os.ReadFile("migrations/001_ledger.sql")
	f.must(err)
	f.must(f.db.Migrate(t.Context(), "snapshot", fstest.MapFS{"migrations/001_ledger.sql": {Data: released}}))
	f.exec(`INSERT INTO snapshot_leases VALUES ('supply', 'killed', now() + '1 hour', '` + f.slot.Date() + `');
	        INSERT INTO snapshot_failures VALUES ('supply', '` + f.slot.Date() + `', 4, 'http 502', now(), now() + '1 day')`)
	f.wantSlot(f.states(f.open())[2], monitor.SlotFailed, "http 502")
	f.wantSlot(f.states(f.restart())[2], monitor.SlotOK, "")
}
