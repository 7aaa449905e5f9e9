package ui

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

func TestOneHoleAmongMillionsShows(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		whole, dead := heights(1, tip), span.NewSet(span.At(2_611_042))
		f.Heights = []monitor.Coverage{{Handler: payments, Window: whole, Dead: dead, Indexed: span.NewSet(whole).Subtract(dead).Remove(span.At(77))}}
		f.Now.Handlers[0].Indexed = tip - 2
	})
	d.sees("│ ▓███", "█✕█", "99.99 %", "▓ partly", "╌ on no node")
	d.press("n").sees("77  ░ 1 missing").press("n").sees("2,611,042  ✕ 1 dead").press("N").sees("77  ░")
}

func TestZoomReachesSingleHeights(t *testing.T) {
	d := drive(t).press("/ 4,100,003 enter ++++++++").sees("a cell is 1 height", "█"+strings.Repeat("✕", 12)+"█")
	d.press("+").sees("no closer view").press("L").sees("4,100,013  █ 1 indexed")
	d.press("LLLLLLLLLL").sees("4,100,113  █ 1 indexed")
	d.press("--------").sees("a cell is 64,637 heights").lacks("zoom ·")
}

func TestInspectAndQueueARange(t *testing.T) {
	d := drive(t).press("/ 1199991-1200010 enter enter").sees("indexed 10", "missing 10", "1,000", "archive-1").lacks("flaky")
	d.press("f").sent(monitor.Command{Op: monitor.QueueFirst, Heights: heights(1_199_991, 1_200_010)})
	d.press("/ 5 enter f").sees("No node holds").press("G f").sees("Nothing is missing").press("/ 4.5M enter f").sees("tab 3").sent()
	d.press("/ 9M enter").sees("outside the heights being indexed", "Go to: 9M")
}

func TestASelectionSpansCells(t *testing.T) {
	d := drive(t).press("/ 1.5M enter ++++++++ space lll f")
	d.sent(monitor.Command{Op: monitor.QueueFirst, Heights: heights(1_500_000, 1_500_003)})
}

func TestEachHandlerHasATimeline(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		for i := range 8 {
			f.Heights = append(f.Heights, monitor.Coverage{Handler: fmt.Sprint("transfer_", i), Window: heights(2_000_000, tip)})
		}
	})
	d.sees("▸ "+payments, "transfer_0", "transfer_7").press("jjjjjjjj").sees("▸ transfer_7", "104,518 missing")
}

func TestEndpointCommandsFollowTheSelectedName(t *testing.T) {
	d := drive(t).press("2 j")
	d.Now.Endpoints = slices.Clone(d.Now.Endpoints)
	slices.Reverse(d.Now.Endpoints)
	d.tick()
	d.press("d e r").sent(
		monitor.Command{Op: monitor.DisableEndpoint, Endpoint: "archive-1"},
		monitor.Command{Op: monitor.EnableEndpoint, Endpoint: "archive-1"},
		monitor.Command{Op: monitor.ProbeEndpoint, Endpoint: "archive-1"})
	d.press("g d").sees("Disable etherscan?", "last one in use").press("n").sent()
}

func TestALoneEndpointFillsTheTabWithItsCharts(t *testing.T) {
	drive(t, func(f *fake, _ *Options) { f.Now.Endpoints = f.Now.Endpoints[:1] }).press("2").sees("p50 24 ms", "latency, ms", "Recent errors")
}

func TestACardSaysWhoseTrafficItsShareIsOf(t *testing.T) {
	d := drive(t).press("2").sees("3,900,000–4,912,340  68 % of node traffic", "0 % of wallet traffic")
	d.Now.Endpoints[0].Name = "lava.tendermintrpc.example.org"
	d.tick()
	d.sees("lava.tendermintrpc.example.org  ● healthy", "3.9M–4.91M  share 68 %")
}

func TestACardUnderstatesNeitherAPeakNorItsErrors(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) { f.Now.Endpoints[0].Load.P99, f.Now.Endpoints[0].Errors = 4000, 41 }).press("2")
	d.resize(160, 48)
	d.sees("p99 4 s", "peak 4 s", "41 (<1 %)")
}

func TestALongErrorOrLogLineCanBeReadToItsEnd(t *testing.T) {
	long := strings.Repeat("word ", 100) + "finis"
	d := drive(t, func(f *fake, _ *Options) { f.Detail.Errors[0].Message, f.Lines[2].Message = long, long })
	d.press("2 enter").lacks("finis").press("n").sees("finis").press("esc").sees("latency, ms").press("esc").sees("archive-1")
	d.press("7").lacks("finis").press("k").sees("finis")
}

func TestErrorClassesAreCutOnlyBetweenClasses(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		f.Now.Endpoints[2].ByClass = append(f.Now.Endpoints[2].ByClass, monitor.ClassCount{Class: "server_error", Count: 3})
	})
	d.press("2").sees("41 rate_limited · …").press("jj enter").sees("16 timeout  ", "  3 server_error")
}

func TestWorkerCount(t *testing.T) {
	set := func(n int) monitor.Command { return monitor.Command{Op: monitor.SetWorkers, Workers: n} }
	d := drive(t).press("2 ++").sent(set(36), set(40))
	d.press("w 257 enter").sees("give 1 to 256").sent().press("ctrl+u 0 enter").sent(set(0))
	d.Now.Process.Blocks = false
	d.tick()
	d.press("w").sees("no fetch workers").sent()
}

func ref(from, to int64) monitor.DeadRef {
	return monitor.DeadRef{Handler: payments, Heights: heights(from, to)}
}

func onRows(op monitor.Op, refs ...monitor.DeadRef) monitor.Command {
	return monitor.Command{Op: op, Dead: monitor.DeadSelection{Rows: refs}}
}

func TestOnlyBulkActionsAskAndTheyGiveTheCount(t *testing.T) {
	d := drive(t).press("3 j r").sent(onRows(monitor.RetryDead, ref(4_500_000, 4_500_000)))
	d.press("g d").sees("Dismiss 12 dead letters at 4,100,000–4,100,011?").press("enter esc").sent()
	d.press("space j space r").sees("Retry 13 dead letters in 2 marked rows?").press("y")
	d.sent(onRows(monitor.RetryDead, ref(4_100_000, 4_100_011), monitor.DeadRef{JobID: 77})).lacks("marked")
	d.press("/ no_results enter D").sees(`Dismiss 13 dead letters matching "no_results"?`).press("y")
	d.sent(onRows(monitor.DismissDead, ref(4_100_000, 4_100_011), ref(4_500_000, 4_500_000)))
}

func TestAThousandRowsCanBeMarked(t *testing.T) {
	skipIfShort(t)
	d := drive(t, func(f *fake, _ *Options) {
		var rows []monitor.DeadRow
		for i := range int64(1001) {
			rows = append(rows, deadHeight(1+2*i, "malformed", monitor.Retrying))
		}
		f.setDead(rows)
	}).press("3")
	for range 1001 {
		d.press("space")
	}
	d.sees("1000 marked", "At most 1,000 rows can be marked")
}

func TestWithNothingSelectedNothingIsSent(t *testing.T) {
	d := drive(t).press("3 / zebra enter").sees(`Nothing matches "zebra"`).press("d").sees("No dead letter is selected")
	d.press("D").sees("There are no dead letters matching").sent().press("esc").sees("15 dead letters")
}

func TestAKeyTypedAheadOfAFilterReachesNoRow(t *testing.T) {
	d := drive(t).press("3 j")
	for _, word := range []string{"/", "malformed", "enter", "d"} {
		d.m.press(keyMsg(word))
	}
	d.run(d.m.flush(nil))
	d.sees("still loading").sent().press("d").sent(onRows(monitor.DismissDead, ref(2_611_042, 2_611_042)))
}

func TestARetrysOutcomeAppears(t *testing.T) {
	d := drive(t).press("3 / permanent enter R y").sees("Retry of 13", "0 cured", "13 waiting")
	again := deadHeight(4_500_000, "no_results", monitor.Retrying)
	again.LastAt = now.Add(time.Second)
	d.setDead(append(fixtureLetters()[:1], again, deadHeight(4_100_000, "no_results", monitor.Retrying)))
	d.tick()
	d.sees("11 cured", "1 failed again", "1 waiting")
}

func TestARetriedJobIsQueuedNotCured(t *testing.T) {
	d := drive(t).press("3 jj D").sees("dropped for good").press("n r")
	job := fixtureLetters()[2]
	d.setDead(nil)
	d.tick()
	d.sees("1 job queued again").lacks("cured")
	job.LastAt = now.Add(time.Second)
	d.setDead([]monitor.DeadRow{job})
	d.tick()
	d.sees("1 failed again").lacks("queued again")
}

func TestTheCursorStaysOnARowThatShrinksOrMoves(t *testing.T) {
	d := drive(t).press("3 s j").sees("by height", "╭ 4,100,000–4,100,011")
	d.setDead(append(fixtureLetters()[:8], deadHeight(5, "malformed", monitor.Retrying)))
	d.tick()
	d.sees("╭ 4,100,000–4,100,004", "3 of 5")
}

func TestCopyUsesOSC52(t *testing.T) {
	d := drive(t).press("6 j c").sees("clipboard")
	if got, want := d.clipboard.String(), ansi.SetSystemClipboard(fixtureWallet(1).Address); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAHundredThousandRowsArePaged(t *testing.T) {
	skipIfShort(t)
	d := drive(t, func(f *fake, _ *Options) {
		rows := make([]monitor.DeadRow, 100_000)
		for i := range rows {
			rows[i] = monitor.DeadRow{DeadRef: ref(int64(2*i+1), int64(2*i+1)), Class: "malformed", State: monitor.Permanent, Count: 1}
		}
		f.setDead(rows)
		f.track(100_000)
	})
	d.press("3 G").sees("100,000 of 100,000", "╭ 199,999").press("/ 100-200 enter").sees("50 dead letters", "╭ 101")
	d.press("/ ctrl+u malformed enter R").sees("Retry 100,000 dead letters").press("y")
	d.sent(monitor.Command{Op: monitor.RetryDead, Dead: monitor.DeadSelection{Filter: "malformed"}}).setDead(d.Dead[:40_000])
	d.tick()
	d.sees("60,000 cured", "40,000 waiting")
	for i := range 30_000 {
		d.Dead[i].LastAt = now.Add(time.Second)
	}
	d.setDead(d.Dead)
	d.tick()
	d.sees("60,000 cured", "30,000 failed again", "10,000 waiting")
	d.press("6 G k").sees("99,999 of 100,000", "…869e").press("g"+strings.Repeat(" pgdown", 30)).sees("361 of 100,000", "…0168")
}

func TestBenchmarkPlanAndRun(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) { f.Bench.Current, f.Bench.Previous = nil, nil }).press("4").sees("starts the sweep")
	d.press("x").sees("No sweep is running").press("a").sees("no advice").press("e").sees("no finished sweep").sent()
	d.press("j space jj enter 999 enter").sees("from 1 to 200").press("ctrl+u 50 enter j ++ j - s")
	plan := monitor.BenchPlan{Endpoints: []string{"pruned", "flaky"}, BatchSize: 50, Min: 4, Max: 64}
	d.sent(monitor.Command{Op: monitor.StartBenchmark, Plan: plan})

	curve := fixtureCurve("flaky", 4, 80)
	curve.Points, curve.Knee, curve.Measuring = curve.Points[2:4], 0, 16
	d.Bench.Current = &monitor.BenchRun{Number: 1, Plan: plan, State: monitor.BenchRunning, Curves: []monitor.Curve{{Endpoint: "pruned"}, curve}}
	d.tick()
	d.sees("Levels · flaky", "measuring 16…", "50.0 at 8").press("s").sees("A sweep is running").press("x").sent(monitor.Command{Op: monitor.CancelBenchmark})
}

func TestBenchmarkReadOffOverlayApplyExport(t *testing.T) {
	d := drive(t).press("4").sees("400 at 16", "─ archive-1").press("lll").sees("300 at 128", "↘ knee passed")
	d.press("o").sees("─ previous run").press("j").sees("Levels · archive-1").press("a").sent(monitor.Command{Op: monitor.ApplyBenchmark})
	d.press("e E").sees("Wrote")
	for extension, want := range map[string]string{".json": `"knee": 64`, ".csv": "pruned,20,16,400.00"} {
		got, err := os.ReadFile(filepath.Join(d.m.opts.Export.Dir, "basalt-benchmark-20260314-092653"+extension))
		if err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %q: %v\n%s", extension, want, err, got)
		}
	}
	d.press("e").sees("Could not export")
}

func TestANewSweepIsFollowedFromItsFirstEndpoint(t *testing.T) {
	d := drive(t).press("4 jjj").sees("Levels · flaky").press("s")
	d.Bench.Current = &monitor.BenchRun{State: monitor.BenchRunning, Curves: []monitor.Curve{{Endpoint: "pruned", Measuring: 1}, {Endpoint: "flaky"}}}
	d.tick()
	d.sees("Levels · pruned", "measuring 1…")
}

func TestAdviceFromSomeNodesAsksBeforeItBindsAll(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) { f.Bench.Current.Advice.Endpoints = []string{"flaky"} })
	d.press("4 a").sees("Give all the nodes 84 workers?", "only 1 of the 3").sent().press("y").sent(monitor.Command{Op: monitor.ApplyBenchmark})
}

func TestDataDatesAndSnapshotRetry(t *testing.T) {
	d := drive(t).press("5 hh").sees("2026-03-12").press("r").sees("Choose a date in the Snapshots panel").sent()
	d.press("nnn j").sees("2026-01-17", "[✕]", "the node has pruned that state")
	d.press("r h r").sent(
		monitor.Command{Op: monitor.RetrySnapshot, Snapshotter: "denom_prices", Date: "2026-01-17"},
		monitor.Command{Op: monitor.RetrySnapshot, Snapshotter: "denom_prices", Date: "2025-12-17"})
	d.press("n j").sees(`relation "totals" does not exist`).press("nn").sees("18446744073709551615")
}

func TestWalletsAddResyncAndOpen(t *testing.T) {
	d := drive(t).press("6 jjj").sees("every provider timed out").press("r").sent(monitor.Command{Op: monitor.ResyncWallet, Wallet: fixtureWallet(3).WalletKey})
	d.press("enter").sees("WETH", "$32,500.00", "+$1,250.00", "<0.000001", "no price", "Allocation", "64 %").press("nn").sees("SWAP", "-2 WETH → 5,200 USDC")
	d.press("esc a enter").sees("give one address").press("0x002a space evm:1 enter")
	d.sent(monitor.Command{Op: monitor.AddWallet, Wallet: monitor.WalletKey{Address: "0x002a", Chain: "evm:1"}}).sees("/0x002a")
}

func TestAWalletIsRemovedOrBlacklistedOnlyAfterAQuestion(t *testing.T) {
	on := func(op monitor.Op) monitor.Command {
		return monitor.Command{Op: op, Wallet: fixtureWallet(0).WalletKey}
	}
	d := drive(t).press("6 d").sees("Remove "+fixtureWallet(0).Address, "deleted.").press("n").sent()
	d.press("b").sees("Its rows stay").sent().press("y").sent(on(monitor.BlacklistWallet))
	d.press("enter d y").sent(on(monitor.RemoveWallet))
}

func TestLogFiltersFollowsAndHolds(t *testing.T) {
	d := drive(t).press("7 vv").sees("WARN and above", "endpoint cooled").lacks("batch committed")
	d.press("/ FLAKY").sees("endpoint cooled").lacks("dead letter").press("esc esc f").sees("held", "batch committed")
	for i := range 2500 {
		d.Lines = append(d.Lines, monitor.LogLine{Seq: uint64(5 + i), Level: slog.LevelInfo, Message: fmt.Sprint("line ", i)})
	}
	d.tick()
	d.sees("4 of 2,504").lacks("line 2499").press("f").sees("following", "line 2499")

	d.Now.Process.StartedAt, d.Lines = now, []monitor.LogLine{{Seq: 1, Message: "a new process"}}
	d.tick()
	d.sees("a new process", "1 line")
}

func TestTheLettersOfOneHeightTellTheirHandlersApart(t *testing.T) {
	handlers := []string{"chain_blocks", "chain_transactions", payments}
	d := drive(t, func(f *fake, _ *Options) {
		var rows []monitor.DeadRow
		f.Now.Handlers = nil
		for _, name := range handlers {
			row := deadHeight(4_500_000, "no_results", monitor.Permanent)
			row.Handler = name
			rows = append(rows, row)
			f.Now.Handlers = append(f.Now.Handlers, monitor.Handler{Name: name})
		}
		f.setDead(rows)
	})
	d.resize(80, 24)
	d.press("3").fits()
	for _, name := range handlers {
		if !regexp.MustCompile(`4,500,000 .*permanent +` + name).MatchString(d.m.View()) {
			t.Errorf("no row names %s:\n%s", name, d.m.View())
		}
	}
}
