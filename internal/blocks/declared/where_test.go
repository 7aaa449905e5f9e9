package declared_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

func TestWhereKeepsRows(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fields          string
		events          []string
		rows, anomalies []string
	}{
		"every key, any value": {
			fields: "where: {who: [x, y], on: true, fee: '1a,2b'}, columns: [{name: who}]",
			events: []string{"things who x on true fee 1a,2b", `things who "y" on true fee 1a,2b`, "things who x on true fee 1a", "things who x fee 1a,2b", "things who X on true fee 1a,2b"},
			rows:   []string{"0,0", "1,0"},
		},
		"each record": {
			fields: "suffixed: true, where: {n: 007}, columns: [{name: who}]",
			events: []string{"things who x n.1 007 n.2 7 n.3 007"},
			rows:   []string{"0,1", "0,3"},
		},
		"a fallback": {
			fields: "where: {who: ann}, columns: [{name: who, fallback: {type: spent}}]",
			events: []string{"spent who payer", "things who payer", "spent who ann", "things", "spent who ann", "spent who bob", "things"},
			rows:   []string{"3,0"}, anomalies: []string{"6,ambiguous"},
		},
		"a repeated key": {
			fields: "where: {who: x}, columns: [{name: n, type: integer}]",
			events: []string{"things who y who z n 1 n bad", "things who x who z", "things who x n 1 n 2"},
			rows:   []string{"2,0"}, anomalies: []string{"1,repeated", "2,repeated"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := declare(t, c.fields)
			db := eventstest.Open(t, h)
			eventstest.Store(t, db, h, block(c.events...))
			eventstest.Expect(t, db, "SELECT event_idx, record_idx FROM things ORDER BY 1, 2", c.rows...)
			eventstest.Expect(t, db, "SELECT event_idx, reason FROM indexer_anomalies ORDER BY 1", c.anomalies...)
		})
	}
}

func TestAWhereMayOnlyWiden(t *testing.T) {
	t.Parallel()
	b := block("things who x n 1", "things who y n 1", "things who y n 2")
	first := declare(t, "where: {who: x, n: [1, 3]}")
	db := eventstest.Open(t, first)
	eventstest.Store(t, db, first, b)
	eventstest.Must(t, declare(t, "start_height: 9, where: {n: [3, 1], who: [x]}").Setup(t.Context(), db))
	eventstest.Expect(t, db, "SELECT revision, to_height FROM indexer_declarations, indexer_ranges", "1,1")

	for i, fields := range []string{"where: {who: [x, y], n: [1, 3]}", ""} {
		wider := declare(t, fields)
		eventstest.Must(t, wider.Setup(t.Context(), db))
		eventstest.Expect(t, db, "SELECT to_height FROM indexer_ranges")
		eventstest.Store(t, db, wider, b)
		eventstest.Expect(t, db, "SELECT count(*) FROM things", []string{"2", "3"}[i])
		if err := first.Setup(t.Context(), db); err == nil || !strings.Contains(err.Error(), "would leave out") {
			t.Errorf("narrowing gave %v", err)
		}
	}
	// Without a where, a declaration is stored as it always was.
	eventstest.Expect(t, db, "SELECT declaration ? 'where' FROM indexer_declarations", "f")
}

func TestAWhereThatKeepsNothingDrawsAWarning(t *testing.T) {
	t.Parallel()
	h := declare(t, "suffixed: true, where: {chainId: NEAR}")
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, block("things chainID.4 NEAR"))
	watch := declared.NewWatch(db, slog.Default(), []events.Handler{h})
	done := func() (monitor.State, []monitor.Coverage) {
		return monitor.Done, []monitor.Coverage{{Handler: "things", Indexed: span.Set{span.At(1)}}}
	}
	watch.Check(t.Context(), done)
	if got := watch.Problems(); len(got) != 1 || got[0].Advice != `key "chainId" never seen (nearest: "chainID")` {
		t.Errorf("got %v", got)
	}
	eventstest.Replace(t, db, h, block("things chainId NEAR"))
	restarted := declared.NewWatch(db, slog.Default(), []events.Handler{declare(t, "suffixed: true, where: {chainId: NEAR}")})
	restarted.Check(t.Context(), done)
	if got := restarted.Problems(); len(got) != 0 {
		t.Errorf("got %v beside a stored row", got)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for fields, want := range map[string]string{
		"where: {who: }":         "where.who: has no value",
		"where: {who: {not: x}}": "want a value or a list",
		"where: who=x":           "key: value",
		"start_height: -1":       "start_height",
		"columns: [{name: a, type: coins, index: true}]": "coins have no order",
	} {
		path := filepath.Join(t.TempDir(), "config.yml")
		eventstest.Must(t, os.WriteFile(path, []byte("events: [{name: things, "+fields+"}]"), 0o600))
		if _, _, err := config.Load(config.Options{Path: path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", fields, err)
		}
	}
}

const indexed = `SELECT attname, indisvalid FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
	WHERE indrelid = 'things'::regclass AND NOT indisprimary ORDER BY 1`

func TestIndexesAreBuiltBesideWrites(t *testing.T) {
	t.Parallel()
	plain := declare(t, "columns: [{name: who}, {name: n, type: integer}, {name: d, type: dictionary}]")
	h := declare(t, "columns: [{name: who, index: true}, {name: n, type: integer}, {name: d, type: dictionary, index: true}]")
	db := eventstest.Open(t, plain)
	keep := func(ctx context.Context, h events.Handler) error {
		return declared.KeepIndexes(ctx, db, slog.Default(), []events.Handler{h})
	}
	var long strings.Builder // which does not compress
	for long.Len() < 50_000 {
		long.WriteString(rand.Text())
	}
	eventstest.Store(t, db, plain, block("things who "+long.String()))
	eventstest.Exec(t, db, "CREATE INDEX ON things (n)")
	eventstest.Must(t, h.Setup(t.Context(), db))

	// An open write keeps the build waiting, as a large table would. It is then cut short.
	eventstest.Must(t, db.Transact(t.Context(), pg.Durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), "LOCK things IN ROW EXCLUSIVE MODE")
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		ended := make(chan error, 1)
		go func() { ended <- keep(ctx, h) }()
		for begun := false; !begun && err == nil && len(ended) == 0; time.Sleep(10 * time.Millisecond) {
			err = db.Pool.QueryRow(ctx, "SELECT count(*) = 2 FROM ("+indexed+") i").Scan(&begun)
		}
		eventstest.Store(t, db, h, eventstest.Block(2, "things", []string{"who", "x"}))
		eventstest.Expect(t, db, indexed, "n,t", "who,f")
		stop()
		<-ended
		return err
	}))

	eventstest.Must(t, keep(t.Context(), h))
	eventstest.Expect(t, db, indexed, "d_id,t", "n,t", "who,t")
	eventstest.Store(t, db, h, eventstest.Block(3, "things", []string{"who", long.String()}))
	eventstest.Expect(t, db, "SELECT revision, from_height, to_height FROM indexer_declarations, indexer_ranges", "1,1,3")
	eventstest.Must(t, keep(t.Context(), plain))
	eventstest.Expect(t, db, indexed, "n,t")
}

func TestPaymentDetailsJoinEveryPayment(t *testing.T) {
	t.Parallel()
	details, payments := load(t, examples+"lava-payments.yml")[0], relaypayment.New()
	db := eventstest.Open(t, details, payments)
	blocks := recordedRun(t)
	eventstest.Store(t, db, details, blocks...)
	eventstest.Store(t, db, payments, blocks...)
	eventstest.Expect(t, db, `SELECT count(*), count(p.cu), count(epoch), bool_and(rewarded_cu BETWEEN 0 AND cu), bool_and(starts_with(project.word, consumer.word))
		FROM relay_payments p FULL JOIN lava_payment_details USING (block_height, event_idx, record_idx)
		JOIN event_words consumer ON consumer.id = consumer_id JOIN event_words project ON project.id = project_id`, "727,727,727,t,t")
	eventstest.Expect(t, db, "SELECT field FROM indexer_anomalies")
}
