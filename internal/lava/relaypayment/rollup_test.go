package relaypayment

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

func oddBlocks(random *rand.Rand, from, to int64) (blocks []cosmos.Block) {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for height := from; height <= to; height++ {
		var payments [][]string
		for range random.IntN(6) {
			p := []string{
				"provider", pick("a", "b"), "chainID", pick("X", "Y"),
				"CU", pick("0", "10", "-4", "9223372036854775807"), "relayNumber", pick("0", "3", "2147483647"),
			}
			for _, key := range keys[qosAvailability : exSync+1] {
				p = append(p, key, pick("", "0", "0.9", "0.25", "1", "1", "3e38"))
			}
			payments = append(payments, p)
		}
		blocks = append(blocks, eventstest.Block(height, Name, payments...))
	}
	return blocks
}

// expectRollup compares the totals, which Go sums, with the rows as SQL sums them.
func expectRollup(t *testing.T, db *pg.DB) {
	t.Helper()
	var names, wrong []string
	for _, c := range totalColumns {
		differs := "got.%[1]s IS DISTINCT FROM due.%[1]s"
		names = append(names, c.name)
		if c.kind == "float8" {
			differs += " AND (abs(got.%[1]s - due.%[1]s) <= 1e-12 * due.%[1]s) IS NOT TRUE"
		}
		wrong = append(wrong, fmt.Sprintf(differs, c.name))
	}
	eventstest.Expect(t, db, "SELECT got, due FROM relay_daily_totals got FULL JOIN ("+sumOfRows("relay_payments")+") due ("+
		strings.Join(names, ", ")+") USING (date, chain_id, provider_id) WHERE "+strings.Join(wrong, " OR "))
	eventstest.Expect(t, db, "SELECT count(*) > 0, sum(cu) = (SELECT sum(cu) FROM relay_payments), max(qos_sync_sum) < 'Infinity' FROM mv_relay_dailies()", "t,t,t")
}

func TestRollupFollowsAddsReplacementsAndEdits(t *testing.T) {
	t.Parallel()
	h, random := New(), rand.New(rand.NewPCG(1, 1))
	db := eventstest.Open(t, h)
	for range 25 {
		from := 1 + random.Int64N(30)
		if blocks := oddBlocks(random, from, from+random.Int64N(7)); random.IntN(3) == 0 {
			eventstest.Replace(t, db, h, blocks...)
		} else {
			eventstest.Store(t, db, h, blocks...)
		}
		expectRollup(t, db)
	}
	eventstest.Exec(t, db, "DELETE FROM relay_payments WHERE block_height BETWEEN 8 AND 15")
	eventstest.Replace(t, db, h, append(oddBlocks(random, 8, 11), eventstest.Block(12, Name), eventstest.Block(15, Name))...)
	expectRollup(t, db)
}

// inherit leaves payments, no totals, and a materialised view with the real one's columns.
func inherit(t *testing.T) (*pg.DB, *Handler) {
	h := New()
	db := eventstest.Open(t, h)
	random := rand.New(rand.NewPCG(2, 2))
	eventstest.Store(t, db, h, append(oddBlocks(random, 1, 9), oddBlocks(random, 3*buildHeights, 3*buildHeights+9)...)...)
	eventstest.Exec(t, db, `
		CREATE TABLE old AS SELECT * FROM mv_relay_daily LIMIT 1;
		DROP VIEW mv_relay_daily CASCADE; DROP TABLE relay_daily_totals, relay_daily_expired, relay_daily_build, basalt_payments_versions;
		CREATE MATERIALIZED VIEW mv_relay_daily AS SELECT * FROM old;
		GRANT SELECT ON mv_relay_daily TO PUBLIC;
		CREATE VIEW mine WITH (security_barrier) AS SELECT sum(cu) AS cu FROM mv_relay_daily;
		CREATE VIEW on_mine AS SELECT * FROM mine`)
	eventstest.Must(t, h.Setup(t.Context(), db))
	return db, h
}

func TestTakeoverResumesAndKeepsUsersViews(t *testing.T) {
	t.Parallel()
	db, h := inherit(t)
	func() {
		defer func() { _ = recover() }()
		_ = h.BuildRollup(t.Context(), db, func(done float64) {
			if done == 1 {
				panic("killed in the second step")
			}
		})
	}()
	eventstest.Expect(t, db, "SELECT next_height >= 30000, (SELECT count(*) FROM mv_relay_daily) FROM relay_daily_build", "t,1")

	eventstest.Must(t, h.BuildRollup(t.Context(), db, func(float64) {}))
	expectRollup(t, db)
	eventstest.Expect(t, db, `SELECT cu = (SELECT sum(cu) FROM relay_payments), has_table_privilege('public', 'mv_relay_daily', 'SELECT'),
		(SELECT reloptions FROM pg_class WHERE relname = 'mine') FROM on_mine`, "t,t,{security_barrier=true}")
}

// copyPayments adds rows as lava-indexer does, behind the rollup's back.
func copyPayments(t *testing.T, db *pg.DB, from, to int64) {
	eventstest.Exec(t, db, fmt.Sprintf(`INSERT INTO relay_payments SELECT height, '', 0, 0, timestamp, provider_id, chain_id, 7, 1
		FROM generate_series(%d, %d) AS height, (TABLE relay_payments ORDER BY block_height DESC LIMIT 1) AS newest`, from, to))
}

func TestRowsThatLavaIndexerAddsLaterAreSummed(t *testing.T) {
	t.Parallel()
	db, h := inherit(t)
	copyPayments(t, db, 40_000, 40_002) // after a start that went no further than the migration
	err := h.BuildRollup(t.Context(), db, func(done float64) {
		if done == 1 {
			copyPayments(t, db, 40_003, 40_004)
		}
	})
	if err == nil || !strings.Contains(err.Error(), "stop lava-indexer") || pg.IsOutage(err) {
		t.Fatalf("rows written during the build gave %v", err)
	}
	eventstest.Must(t, h.BuildRollup(t.Context(), db, func(float64) {}))
	expectRollup(t, db)

	// After the takeover, readers never see less than they did.
	copyPayments(t, db, 20_000, 20_001)
	copyPayments(t, db, 50_000, 50_001)
	eventstest.Must(t, h.BuildRollup(t.Context(), db, func(float64) {
		eventstest.Expect(t, db, "SELECT max(last_height) >= 40004 FROM relay_daily_totals", "t")
	}))
	expectRollup(t, db)
	eventstest.Must(t, h.BuildRollup(t.Context(), db, func(float64) { t.Error("a rollup that is current was built again") }))
}

func TestTakeoverNamesWhatItCannotMove(t *testing.T) {
	t.Parallel()
	db, h := inherit(t)
	eventstest.Exec(t, db, "CREATE MATERIALIZED VIEW weekly AS SELECT date FROM mv_relay_daily")
	if err := h.BuildRollup(t.Context(), db, func(float64) {}); err == nil || !strings.Contains(err.Error(), "moved: weekly.") || pg.IsOutage(err) {
		t.Fatalf("got %v, want a refusal that names weekly", err)
	}
	eventstest.Expect(t, db, "SELECT count(*) FROM weekly, mine", "1")
}
