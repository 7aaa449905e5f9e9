package wallets

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/store/embedded"
)

var (
	benchWallets = flag.Int("wallets", 400, "the number of wallets in a benchmark")
	benchActions = flag.Int("actions", 1_000_000, "the number of actions that they have between them, or a few more")
)

// newBenchSite imports the benchmark's wallets. The only setting that is not the default is the
// pause between a long history's runs, which is there to spare real providers.
func newBenchSite(b *testing.B, provider string, settings ...string) *site {
	world := walletsim.Config{Seed: 1, Chain: "evm:1", TxPerWallet: *benchActions / *benchWallets / 2}
	for sample := walletsim.New(world); len(sample.Truth(sample.Address(0)))**benchWallets < *benchActions; sample = walletsim.New(world) {
		world.TxPerWallet++
	}
	// The private server as users get it: unlike the tests' server, it syncs its commits to disk.
	server, err := embedded.Ensure(b.Context(), harness.New(b).DataDir)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = server.Close() })
	s := newSite(b, server.URL, world, provider, append(settings, "evm: {continuation: 0s}")...)
	began := time.Now()
	s.importWallets(*benchWallets)
	b.ReportMetric(time.Since(began).Seconds(), "s-import")
	return s
}

// await returns once n wallets are synced. It asks seldom, since asking takes from the same cores.
func (s *site) await(n int) {
	waitWhileMoving(s.t, "the sync", func() (int, bool) {
		time.Sleep(250*time.Millisecond + time.Duration(n)*20*time.Microsecond)
		synced := s.synced()
		return synced, synced >= n
	})
}

// reportRate takes the end from the database, so that the gaps between await's questions do not count.
func (s *site) reportRate(b *testing.B, began time.Time) {
	actions := harness.Value[float64](s.db, `SELECT sum(action_count) FROM signals.wallets`)
	seconds := harness.Value[time.Time](s.db, `SELECT max(synced_at) FROM signals.wallets`).Sub(began).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(actions, "actions")
	b.ReportMetric(seconds, "s-sync")
	b.ReportMetric(actions/seconds, "actions/s")
	b.ReportMetric(harness.Value[float64](s.db, `SELECT sum(pg_total_relation_size(oid)) FROM pg_class
		WHERE relnamespace = 'signals'::regnamespace AND relkind = 'r'`)/actions, "disk-B/action")
}

// peakMiB is the most memory that a process has had resident, on Linux.
func peakMiB(b *testing.B, p *harness.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	if err != nil {
		b.Fatal(err)
	}
	kib, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kib / 1024
}

// cpuSeconds is the processor time that running processes have used, on Linux.
func cpuSeconds(pids ...int) (seconds float64) {
	for _, pid := range pids {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if _, after, ok := strings.Cut(string(stat), ") "); ok {
			for _, field := range strings.Fields(after)[11:13] { // utime and stime, in hundredths
				ticks, _ := strconv.ParseFloat(field, 64)
				seconds += ticks / 100
			}
		}
	}
	return seconds
}

// expectTruth compares the count of all actions, and up to 500 wallets in full, with the chain.
func (s *site) expectTruth() {
	total := 0
	for i := range *benchWallets {
		address := s.world.Address(i)
		total += len(s.world.Truth(address))
		if i%(*benchWallets/500+1) == 0 && !slices.Equal(s.stored(address), s.truth(address)) {
			s.t.Fatalf("the actions of %s are not the chain's", address)
		}
	}
	if stored := harness.Value[int](s.db, `SELECT count(*) FROM signals.actions`); stored != total {
		s.t.Fatalf("%d actions are stored, and the chain has %d", stored, total)
	}
	if n := harness.Value[int](s.db, `SELECT count(*) FROM signals.actions WHERE usd_value IS NULL AND token <> $1`, s.world.SpamToken()); n > 0 {
		s.t.Fatalf("%d actions have no price", n)
	}
}

// BenchmarkSync runs one process from its start to the last derived row, with a cold price cache.
func BenchmarkSync(b *testing.B) {
	s := newBenchSite(b, "etherscan")
	began, simulator := time.Now(), cpuSeconds(os.Getpid())
	p := s.Start()
	s.await(*benchWallets)
	perAction := 1e6 / harness.Value[float64](s.db, `SELECT sum(action_count) FROM signals.wallets`)
	b.ReportMetric(perAction*cpuSeconds(p.Pid()), "µs-basalt/action")
	b.ReportMetric(perAction*cpuSeconds(harness.Column[int](s.db, `SELECT pid FROM pg_stat_activity`)...), "µs-postgres/action")
	b.ReportMetric(perAction*(cpuSeconds(os.Getpid())-simulator), "µs-simulator/action")
	b.ReportMetric(peakMiB(b, p), "peak-MiB")
	p.Stop()
	s.reportRate(b, began)
	s.expectTruth()
}

// BenchmarkScale runs three processes, kills one a third of the way through, and checks the result
// against the chain and a clean rebuild.
func BenchmarkScale(b *testing.B) {
	s := newBenchSite(b, "moralis", "takeover_after: 15s")
	began := time.Now()
	first, base := s.start()
	second, third := s.Start(), s.Start()
	s.await(*benchWallets / 3)
	second.Kill()

	// What the Wallets tab asks for, while the others are hard at work.
	tab, err := remote.DialURL(base, "")
	if err != nil {
		b.Fatal(err)
	}
	for name, query := range map[string]monitor.WalletQuery{
		"ms-tab-top": {Limit: 50}, "ms-tab-bottom": {Limit: 50, Offset: max(*benchWallets-50, 0)},
		"ms-tab-filter": {Limit: 50, Filter: s.world.Address(1)[10:20]},
	} {
		asked := time.Now()
		if page, err := tab.Wallets(b.Context(), query); err != nil || len(page.Rows) == 0 {
			b.Fatalf("%+v gave %d wallets, %v", query, len(page.Rows), err)
		}
		b.ReportMetric(time.Since(asked).Seconds()*1000, name)
	}
	s.await(*benchWallets)
	b.ReportMetric(max(peakMiB(b, first), peakMiB(b, third)), "peak-MiB")
	first.Stop()
	third.Stop()
	s.reportRate(b, began)
	s.expectTruth()
	began = time.Now()
	s.expectRebuilt()
	b.ReportMetric(time.Since(began).Seconds(), "s-rebuild-and-compare")
}
