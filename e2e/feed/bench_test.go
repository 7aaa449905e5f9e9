package feed_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
)

// benchSite indexes the payments of dense blocks, with default settings, into a server that syncs to disk.
func benchSite(b *testing.B, tip int64) *site {
	server, err := embedded.Throwaway(b.Context(), "fsync = on", "full_page_writes = on", "max_wal_size = 4GB")
	must(b, err)
	b.Cleanup(func() { _ = server.Close() })
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Shape: sim.Dense, Tip: tip})
	chain.Prerender(sim.NodeOptions{}.Dialect)
	s := openSite(b, chain, server.URL)
	s.Configure(harness.Network(harness.RPC(s.node.URL())))
	harness.Binary(b)
	return s
}

func (s *site) timeToTip() float64 {
	began := time.Now()
	s.indexToTip()
	return time.Since(began).Seconds()
}

// BenchmarkNATS times a backfill alone, the delivery of its rows alone, and both at once, each from
// the process's start to its exit.
func BenchmarkNATS(b *testing.B) {
	s := benchSite(b, 6000)
	broker := startBroker(b, "")
	backfill := s.timeToTip()
	rows := harness.Value[float64](s.db, "SELECT count(*) FROM app.relay_payments")
	entries := harness.Value[float64](s.db, "SELECT count(*) FROM app.indexer_feed")
	sinkTo := func(topic string) {
		s.Configure(harness.Network(harness.RPC(s.node.URL())), fmt.Sprintf("sinks: [{name: bus, url: %q, topic: %s}]", broker.url(), topic))
	}
	sinkTo("alone")
	delivery := s.timeToTip()
	entry := timeAnEntry(b, s.db.URL)
	s.db.Exec("DROP SCHEMA app CASCADE")
	sinkTo("together")
	together := s.timeToTip()

	for _, stream := range []string{"ALONE", "TOGETHER"} {
		var sent int
		for _, m := range broker.read(stream, 0) {
			sent += strings.Count(string(m.Data), `"tx_hash"`)
		}
		if float64(sent) != rows {
			b.Fatalf("%s has %d of %.0f rows", stream, sent, rows)
		}
	}
	b.ReportMetric(rows, "rows")
	b.ReportMetric(rows/backfill, "backfill-rows/s")
	b.ReportMetric(rows/delivery, "delivery-rows/s")
	b.ReportMetric(rows/together, "together-rows/s")
	b.ReportMetric(entries, "entries")
	b.ReportMetric(entry*1e6, "µs/entry")
	b.ReportMetric(100*entries*entry/backfill, "log-%")
}

// timeAnEntry gives each a transaction and a round trip of its own, which a commit does not.
func timeAnEntry(b *testing.B, url string) float64 {
	db, err := pg.Open(b.Context(), pg.Options{URL: url})
	must(b, err)
	defer db.Close()
	const count = 1000
	began := time.Now()
	for height := range int64(count) {
		must(b, db.Transact(b.Context(), pg.Redoable, func(tx pgx.Tx) error {
			batch := &pgx.Batch{}
			changelog.QueueChange(batch, db, "relay_payments", span.Set{span.At(height + 1)})
			return tx.SendBatch(b.Context(), batch).Close()
		}))
	}
	return time.Since(began).Seconds() / count
}

// BenchmarkFollower times new blocks from their log entry, which is made just before COMMIT, to a
// client of the event stream. No backfill runs, since a follower would get that one's rows first.
func BenchmarkFollower(b *testing.B) {
	const history = 10
	s := benchSite(b, history)
	p := s.Start()
	p.Until("the start", func() bool { return s.db.Covered(payments) >= history && s.node.Stats().Subscribers > 0 })
	reply, err := http.Get(p.WebURL() + "/api/feed?after=now&follow")
	must(b, err)
	defer reply.Body.Close()

	type arrival struct {
		seq, to int64
		at      time.Time
	}
	arrivals := make(chan arrival, 1000)
	lines := bufio.NewScanner(reply.Body)
	go func() {
		defer close(arrivals)
		lines.Buffer(nil, 2<<20)
		for lines.Scan() {
			a := arrival{at: time.Now()}
			head := string(lines.Bytes()[:min(len(lines.Bytes()), 100)])
			_, err := fmt.Sscanf(head, `data: {"seq":%d,"table":"relay_payments","from":%d,"to":%d`, &a.seq, new(int64), &a.to)
			if err == nil && a.to > history {
				arrivals <- a
			}
		}
	}()
	var delays []time.Duration
	for range 300 {
		time.Sleep(rand.N(30 * time.Millisecond))
		s.chain.Advance(1)
		a, open := <-arrivals
		if !open {
			b.Fatal("the stream ended")
		}
		delays = append(delays, a.at.Sub(harness.Value[time.Time](s.db, "SELECT at FROM app.indexer_feed WHERE seq >= $1 ORDER BY seq LIMIT 1", a.seq)))
	}
	slices.Sort(delays)
	for unit, delay := range map[string]time.Duration{"p50-ms": delays[149], "p99-ms": delays[296], "max-ms": delays[299]} {
		b.ReportMetric(delay.Seconds()*1000, unit)
	}
}
