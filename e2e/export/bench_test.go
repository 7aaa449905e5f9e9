package export_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const benchRows = 1_000_000

// randomPayments compress worse than a chain's: 10 to a transaction and 50 to a block, with every
// value drawn at random, and all six scores in each.
const randomPayments = `
	TRUNCATE app.relay_payments, app.providers, app.chains RESTART IDENTITY;
	INSERT INTO app.providers (addr) SELECT 'lava@1' || md5(n::text) || 'abcdef' FROM generate_series(1, 300) n;
	INSERT INTO app.chains (name) SELECT 'CHAIN' || n FROM generate_series(1, 40) n;
	INSERT INTO app.relay_payments
	SELECT 1 + n / 50, sha256(int8send(n / 10)), n % 50 / 10 * 7, n % 10, timestamptz '2025-01-01' + n / 50 * interval '15.123457 s',
		1 + abs(hashint8(n / 10)) % 300, 1 + floor(random() * 40), 10 * floor(random() * 5000), floor(random() * 1000),
		random(), random(), random(), random(), random(), random()
	FROM generate_series(0::bigint, 999999) n;
	UPDATE app.indexer_ranges SET to_height = 20000`

// BenchmarkExport times the whole command on a million payments.
func BenchmarkExport(b *testing.B) {
	host := harness.New(b)
	db := harness.Connect(b, pgtest.URL(b))
	host.UseDatabase(db.URL)
	host.MustRun("-rpc", simtest.Node(b, sim.NewChain(sim.ChainOptions{Tip: 1}), sim.NodeOptions{}).URL(), "-to", "1")
	db.Exec(randomPayments)
	db.Exec("VACUUM ANALYZE")
	for _, format := range []string{"parquet", "csv", "json"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				host.MustRun("export", "relay_payments", "-o", "out."+format)
			}
			file, err := os.Stat(filepath.Join(host.Dir, "out."+format))
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(file.Size())/benchRows, "bytes/row")
			b.ReportMetric(benchRows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
