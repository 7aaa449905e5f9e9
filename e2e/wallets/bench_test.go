package wallets

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
)

var (
	benchWallets = flag.Int("wallets", 400, "the number of wallets in a benchmark")
	benchActions = flag.Int("actions", 1_000_000, "the number of actions that they have between them, or a few more")
	baseline     = flag.String("baseline", "", "the absolute path of another basalt, whose rate is measured first")
	measured     = flag.String("basalt", "", "the absolute path of the basalt to measure; without it, this checkout's")
)

// newBenchSite imports the benchmark's wallets. The only setting that is not the default is the
// pause between a long history's runs, which is there to spare real providers.
func newBenchSite(b *testing.B, program, provider string, settings ...string) *site {
	// The simulator shares the cores, and its heap is so small that it would be collected all the time.
	debug.SetGCPercent(1000)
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
	s.Program = program
	// Every second wallet has an owner, ten to each. A release without owners ignores the column.
	list := []string{"address,owner"}
	for i := range *benchWallets {
		list = append(list, s.world.Address(i)+","+strings.Repeat(fmt.Sprint("owner ", i/20), i%2))
	}
	s.WriteFile("wallets.csv", strings.Join(list, "\n"))
	began := time.Now()
	s.MustRun("wallet", "import", "wallets.csv")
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
func (s *site) reportRate(b *testing.B, began time.Time) (rate float64) {
	actions := harness.Value[float64](s.db, `SELECT sum(action_count) FROM signals.wallets`)
	seconds := harness.Value[time.Time](s.db, `SELECT max(synced_at) FROM signals.wallets`).Sub(began).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(actions, "actions")
	b.ReportMetric(seconds, "s-sync")
	b.ReportMetric(actions/seconds, "actions/s")
	b.ReportMetric(harness.Value[float64](s.db, `SELECT sum(pg_total_relation_size(oid)) FROM pg_class
		WHERE relnamespace = 'signals'::regnamespace AND relkind = 'r'`)/actions, "disk-B/action")
	return actions / seconds
}

// reportWork takes the processor seconds of Basalt and the simulator. PostgreSQL's are those of its
// server, its living processes and those that have ended.
func (s *site) reportWork(b *testing.B, basalt, simulator float64) {
	server := harness.Value[int](s.db, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int`)
	postgres := cpuSeconds(append(harness.Column[int](s.db, `SELECT pid FROM pg_stat_activity`), server)...)
	perAction := 1e6 / harness.Value[float64](s.db, `SELECT sum(action_count) FROM signals.wallets`)
	b.ReportMetric(perAction*basalt, "µs-basalt/action")
	b.ReportMetric(perAction*postgres, "µs-postgres/action")
	b.ReportMetric(perAction*simulator, "µs-simulator/action")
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
			for _, field := range strings.Fields(after)[11:15] { // utime, stime and those of ended children, in hundredths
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

// besideBaseline measures the baseline, if one is named, and then this Basalt, whose result also goes through check.
func besideBaseline(b *testing.B, measure func(b *testing.B, program string) (*site, float64), check func(*testing.B, *site)) {
	var baseRate float64
	if *baseline != "" {
		b.Run("baseline", func(b *testing.B) { _, baseRate = measure(b, *baseline) })
	}
	b.Run("this", func(b *testing.B) {
		s, rate := measure(b, *measured)
		if baseRate > 0 {
			b.ReportMetric(rate/baseRate, "times-baseline")
		}
		check(b, s)
	})
}

// BenchmarkSync runs one process from its start to the last derived row, with a cold price cache.
func BenchmarkSync(b *testing.B) { besideBaseline(b, syncAlone, func(*testing.B, *site) {}) }

// syncAlone has one program do the sync of BenchmarkSync, and returns its rate in actions a second.
func syncAlone(b *testing.B, program string) (s *site, rate float64) {
	s = newBenchSite(b, program, "etherscan")
	began, simulator := time.Now(), cpuSeconds(os.Getpid())
	p := s.Start()
	s.await(*benchWallets)
	s.reportWork(b, cpuSeconds(p.Pid()), cpuSeconds(os.Getpid())-simulator)
	b.ReportMetric(peakMiB(b, p), "peak-MiB")
	p.Stop()
	rate = s.reportRate(b, began)
	s.expectTruth()
	return s, rate
}

// BenchmarkScale runs three processes, kills one a third of the way through, and checks the result
// against the chain and a clean rebuild.
func BenchmarkScale(b *testing.B) {
	besideBaseline(b, scale, func(b *testing.B, s *site) {
		began := time.Now()
		s.expectRebuilt()
		b.ReportMetric(time.Since(began).Seconds(), "s-rebuild-and-compare")
	})
}

// scale has one program do the sync of BenchmarkScale, and returns its rate in actions a second.
func scale(b *testing.B, program string) (s *site, rate float64) {
	s = newBenchSite(b, program, "moralis", "takeover_after: 15s")
	began, simulator := time.Now(), cpuSeconds(os.Getpid())
	first, base := s.start()
	second, third := s.Start(), s.Start()
	s.await(*benchWallets / 3)
	killed := cpuSeconds(second.Pid())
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
	s.reportWork(b, killed+cpuSeconds(first.Pid(), third.Pid()), cpuSeconds(os.Getpid())-simulator)
	b.ReportMetric(max(peakMiB(b, first), peakMiB(b, third)), "peak-MiB")
	first.Stop()
	third.Stop()
	rate = s.reportRate(b, began)
	s.expectTruth()
	return s, rate
}
