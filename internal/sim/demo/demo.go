// Package demo sets the stage for `basalt demo`: simulated nodes and providers
// on loopback, a throwaway PostgreSQL, and the config that points Basalt at
// them. Basalt itself runs as it does anywhere else.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

// MaxBlocks bounds the chain, and with it the throwaway database, to about 10 GB.
const MaxBlocks = 10_000_000

// Options choose the demo's length and pace.
type Options struct {
	Blocks int64 // of history; 0 for enough to watch for some minutes
	// Sprint indexes the blocks at full speed and ends. Otherwise the nodes take
	// their time, the tip moves, and there are wallets and snapshots too.
	Sprint  bool
	DataDir string // for the log and the control socket; a temporary folder if empty
}

// Stage is a demo that is ready for Basalt. Close it when done.
type Stage struct {
	Config *config.Config
	Source config.Options // where Config came from

	opts     Options
	dir      string
	database *embedded.Server
	chain    *sim.Chain
	nodes    nodes
	mishaps  []mishap
	prices   *httptest.Server
	markets  []market
}

// Open starts the database and the simulators.
func Open(ctx context.Context, opts Options) (*Stage, error) {
	database, err := embedded.Throwaway(ctx)
	if err != nil {
		return nil, err
	}
	opts.Blocks = cmp.Or(opts.Blocks, 300_000)
	s := &Stage{opts: opts, database: database, prices: httptest.NewServer(sim.CoinGecko()), markets: openMarkets()}
	s.chain = sim.NewChain(sim.ChainOptions{
		Seed: 1, ID: "lava-demo-1", Tip: opts.Blocks, TipTime: time.Now(), Pace: 2 * time.Second,
		BlockTime: max(time.Second, 200*24*time.Hour/time.Duration(opts.Blocks)), // so that there are months to take snapshots of
		Shape:     sim.Shape{EmptyShare: 0.35, Swing: 0.3, Garbled: 0.001, Payments: 6, BlockEvents: 12, Signatures: 10, Providers: 24, Bodies: 400, Decodable: true},
	})
	s.nodes = startNodes(s.chain, opts.Sprint)
	s.mishaps = s.nodes.plantMishaps(s.chain)
	if err := s.configure(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// configure goes through a real file, so that other commands can be pointed at the demo with -config.
func (s *Stage) configure() (err error) {
	s.dir, err = os.MkdirTemp("", "basalt-demo-")
	if err != nil {
		return err
	}
	path := filepath.Join(s.dir, "config.yml")
	if err := os.WriteFile(path, []byte(s.settings()), 0o600); err != nil {
		return err
	}
	// The user's variables could name a real database or a real node.
	s.Source = config.Options{Path: path, Getenv: func(string) string { return "" }}
	s.Config, _, err = config.Load(s.Source)
	return err
}

func (s *Stage) settings() string {
	dataDir, _ := filepath.Abs(cmp.Or(s.opts.DataDir, s.dir))
	common := fmt.Sprintf(`data_dir: %q
database: {url: %q}
aggregates_dir: %q
web: {addr: "127.0.0.1:0"}
log: {format: text}
network:
  chain_id: %s
  endpoints:
    - {name: fast-pruned, kind: rpc, url: %q}
    - {name: slow-archive, kind: rpc, url: %q}
    - {name: flaky, kind: rpc, url: %q}
`, dataDir, s.database.URL, s.dir, s.chain.ID(), s.nodes.fast.URL(), s.nodes.archive.URL(), s.nodes.flaky.URL())
	if s.opts.Sprint {
		return common + fmt.Sprintf(`indexer: {end_height: %d, failure_retry_interval: 500ms, failure_max_retries: 100}
snapshotters: {handlers: [none]}
`, s.opts.Blocks)
	}
	return common + fmt.Sprintf(`indexer: {fetch_batch_size: 10, failure_retry_interval: 10m}
chain_tables: [blocks, transactions]
snapshotters:
  check_interval: 30s
  provider_rewards: {rest_url: %q}
  denom_prices: {coingecko_api_url: %q}
`, s.nodes.state.URL(), s.prices.URL) + walletSettings(s.markets)
}

// Check compares what was stored with the chain. Unless finished, heights may still be missing.
func (s *Stage) Check(ctx context.Context, finished bool) (truth.Summary, error) {
	stored, err := truth.Check(ctx, s.database.URL, s.chain, truth.Want{From: 1, To: s.chain.Tip(), Partial: !finished, Rollup: true})
	const undefinedTable = "42P01"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == undefinedTable && !finished && stored.Rows == 0 {
		return stored, nil // it was stopped before it had made its tables
	}
	return stored, err
}

// Faults counts the requests that the nodes spoiled on purpose.
func (s *Stage) Faults() (count int) {
	for _, node := range s.nodes.all() {
		count += node.Stats().Faulted
	}
	return count
}

// Close stops everything and removes the database.
func (s *Stage) Close() error {
	for _, node := range s.nodes.all() {
		node.Close()
	}
	for _, m := range s.markets {
		m.server.Close()
	}
	s.prices.Close()
	return errors.Join(s.database.Close(), os.RemoveAll(s.dir))
}
