package pipeline_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// coverEvenHeights returns a database with so many ranges, each of one height.
func coverEvenHeights(t testing.TB, chain *sim.Chain, ranges int64) (url string) {
	url = pgtest.URL(t)
	db, err := pg.Open(t.Context(), pg.Options{URL: url})
	eventstest.Must(t, err)
	defer db.Close()
	eventstest.Must(t, coverage.Migrate(t.Context(), db))
	eventstest.Must(t, coverage.BindChain(t.Context(), db, chain.ID()))
	_, err = db.Pool.Exec(t.Context(), fmt.Sprintf(`
		INSERT INTO indexer_ranges (handler, from_height, to_height) SELECT '%s', 2 * n, 2 * n FROM generate_series(1, %d) n;
		ANALYZE indexer_ranges`, relaypayment.Name, ranges))
	eventstest.Must(t, err)
	return url
}

// BenchmarkFillAGap times a gap of one height, from the node to the commit. Run it with -benchtime 1x.
func BenchmarkFillAGap(b *testing.B) {
	const window = 5 * time.Second
	for _, ranges := range []int64{10_000, 1_000_000} {
		b.Run(fmt.Sprint(ranges, " ranges"), func(b *testing.B) {
			chain := sim.NewChain(sim.ChainOptions{Tip: 2 * ranges})
			x := start(b, coverEvenHeights(b, chain, ranges), func(s *config.Indexer) {
				*s = config.Default().Indexer
			}, simtest.Node(b, chain, sim.NodeOptions{}))
			<-x.Ready()
			began := time.Now()
			time.Sleep(window)
			filled := x.Progress().Totals.Blocks
			b.ReportMetric(float64(time.Since(began))/float64(max(filled, 1)), "ns/op")
		})
	}
}
