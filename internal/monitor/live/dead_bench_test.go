package live_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/letters"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// manyLetters are 100,000 of three causes, stored in no order, and of which no two fold.
const manyLetters = `
	INSERT INTO indexer_failures (handler, height, class, reason, replies, retries, last_seen_at)
	SELECT 'lava_relay_payment', 2 * n, class, 'archive-1: ' || said,
		(SELECT jsonb_agg(jsonb_build_object('endpoint', 'archive-' || e, 'class', class, 'message', said, 'at', now())) FROM generate_series(1, 3) e),
		n % 5, now() - random() * interval '1 day'
	FROM generate_series(1, 100000) n, format('RPC error: could not find results for height #%s', 2 * n) said,
		LATERAL (SELECT (ARRAY['no_results', 'bad_reply', 'timeout'])[n % 3 + 1] AS class) c
	ORDER BY random();
	ANALYZE indexer_failures`

// BenchmarkDeadLetters times what the Dead letters tab waits for, on PostgreSQL.
func BenchmarkDeadLetters(b *testing.B) {
	must := func(_ any, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx := b.Context()
	db, err := pg.Open(ctx, pg.Options{URL: pgtest.URL(b), Schema: "app", PoolSize: 4})
	must(db, err)
	defer db.Close()
	must(nil, coverage.Migrate(ctx, db))
	must(db.Pool.Exec(ctx, manyLetters))
	list := live.NewDeadList(letters.New(db, nil))
	defer list.Close()

	const limit = 300
	for _, step := range []struct {
		name string
		do   func(i int)
	}{
		{"first page", func(int) {
			cold := live.NewDeadList(letters.New(db, nil))
			defer cold.Close()
			must(cold.Page(ctx, monitor.DeadQuery{Limit: limit}))
		}},
		{"next page", func(i int) { must(list.Page(ctx, monitor.DeadQuery{Offset: 100 * i, Limit: limit})) }},
		{"filter", func(i int) {
			must(list.Page(ctx, monitor.DeadQuery{DeadSelection: monitor.DeadSelection{Filter: "height"[:5+i%2]}, Limit: limit}))
		}},
		{"sort", func(i int) {
			must(list.Page(ctx, monitor.DeadQuery{Sort: []monitor.DeadSort{monitor.ByRecent, monitor.ByAttempts}[i%2], Limit: limit}))
		}},
		{"retry one", func(int) {
			one := monitor.DeadSelection{Rows: []monitor.DeadRef{{Handler: "lava_relay_payment", Heights: span.At(2)}}}
			must(list.Change(ctx, one, live.DeadSource.Retry))
		}},
		{"retry all", func(int) { must(list.Change(ctx, monitor.DeadSelection{All: true}, live.DeadSource.Retry)) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			must(list.Page(ctx, monitor.DeadQuery{}))
			for i := 0; b.Loop(); i++ {
				step.do(i)
			}
		})
	}
}
