package ui

import (
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// The fixture is a process in the middle of a backfill, with something in every panel.

var now = time.Date(2026, 3, 14, 9, 26, 53, 0, time.UTC)

const (
	tip      = 4_912_340
	payments = "lava_relay_payment"
)

func heights(from, to int64) span.Range { return span.Range{From: from, To: to} }

// wave wanders around a level, in whole numbers so that every platform draws it alike.
func wave(n int, level float64) []float64 {
	out := make([]float64, n)
	for i := range out {
		slow, noise := math.Abs(float64(i%46-23)), float64(i*i*7%13)
		out[i] = math.Round(level * (60 + slow + 2*noise) / 100)
	}
	return out
}

func fixtureEndpoint(name, kind string, health monitor.Health, earliest int64, perSec, p50, share float64) monitor.Endpoint {
	return monitor.Endpoint{
		Name: name, URL: "https://" + name + ".example.org:26657", Kind: kind, Health: health, Share: share,
		Earliest: earliest, Latest: tip, EarliestTime: now.AddDate(0, -9, 0), LatestTime: now, Requests: int64(perSec) * 900, MaxInFlight: 24,
		Load:    monitor.Load{PerSec: perSec, P50: p50, P95: p50 * 2, P99: p50 * 3, InFlight: int(share * 32)},
		History: monitor.Trend{PerSec: wave(60, perSec), P50: wave(70, p50)[10:], P99: wave(85, 3*p50)[25:], InFlight: wave(60, share*32)},
	}
}

func fixtureSnapshot() monitor.Status {
	archive := fixtureEndpoint("archive-1", "rpc", monitor.Healthy, 340_000, 38, 210, 0.27)
	archive.PastKnee, archive.Limit = true, 8
	flaky := fixtureEndpoint("flaky", "rest", monitor.Cooling, 2_000_000, 7, 95, 0.05)
	flaky.Reason, flaky.RetryAt, flaky.Errors = "HTTP 429 Too Many Requests", now.Add(12*time.Second), 57
	flaky.ByClass = []monitor.ClassCount{{Class: "rate_limited", Count: 41}, {Class: "timeout", Count: 16}}
	provider := monitor.Endpoint{Name: "etherscan", URL: "https://provider.example.org", Kind: "etherscan", Wallet: true, Health: monitor.Probing}
	return monitor.Status{
		At: now, State: monitor.Backfilling,
		Process: monitor.Process{Version: "v1.0.0", Host: "indexer-1", PID: 4242, StartedAt: now.Add(-41 * time.Minute), MemoryBytes: 96 << 20, Blocks: true, Wallets: true},
		Chain:   monitor.Chain{ID: "lava-mainnet-1", Genesis: 1, GenesisTime: now.AddDate(-2, 0, 0), Tip: tip, TipTime: now.Add(-4 * time.Second), Start: 1},
		Handlers: []monitor.Handler{{
			Name: payments, Window: heights(1, tip), Indexed: 3_037_791, Dead: 14, Unreachable: 339_999, ETA: 22 * time.Minute,
			DataFrom: now.AddDate(-1, -8, 0), DataTo: now,
		}},
		Rates:     monitor.Rates{Blocks: 1412, Rows: 64_950, Bytes: 310 << 20, BlockHistory: wave(180, 1500), RowHistory: wave(195, 70_000)[15:]},
		Waits:     monitor.Waits{Nodes: 0.81, Decoding: 0.15, Database: 0.03, WritersIdle: 0.78},
		Workers:   monitor.Workers{Count: 32, Busy: 29, Max: 256, Adaptive: true, BatchSize: 20},
		Endpoints: []monitor.Endpoint{fixtureEndpoint("pruned", "rpc", monitor.Healthy, 3_900_000, 96, 24, 0.68), archive, flaky, provider},
		Dead:      monitor.DeadCounts{Retrying: 2, Permanent: 13},
		Database:  monitor.Database{SizeBytes: 41 << 30},
		Runs: []monitor.Run{
			{ID: 3, Current: true, StartedAt: now.Add(-41 * time.Minute), Heartbeat: now, Blocks: 2_104_220, Rows: 96_800_000},
			{ID: 2, StartedAt: now.Add(-26 * time.Hour), Heartbeat: now.Add(-25 * time.Hour), Blocks: 800_000, Rows: 31_000_000},
			{ID: 1, StartedAt: now.Add(-50 * time.Hour), EndedAt: now.Add(-49*time.Hour - 51*time.Minute), EndReason: "signal", Blocks: 133_571, Rows: 6_100_000},
		},
		Lifetime: monitor.Lifetime{Runs: 3, Duration: 110 * time.Minute, Blocks: 3_037_791, Rows: 133_900_000},
		Wallets: monitor.WalletSummary{
			Total: 100_000, Synced: 60_000, Failed: 1, Blacklisted: 1, Actions: 8120, ActionHistory: wave(180, 9000),
			Queues: []monitor.Queue{{Name: "evm:1", Waiting: 31_200, Running: 8, Scheduled: 40}, {Name: "solana", Waiting: 8790, Running: 4}},
		},
	}
}

func fixtureCoverage() monitor.Coverage {
	dead := span.NewSet(span.At(2_611_042), heights(4_100_000, 4_100_011), span.At(4_500_000))
	return monitor.Coverage{
		Handler: payments, Window: heights(1, tip), Dead: dead, Unreachable: span.NewSet(heights(1, 339_999)),
		Indexed:  span.NewSet(heights(340_000, 1_200_000), heights(2_200_000, 3_050_000), heights(3_585_000, tip)).Subtract(dead),
		InFlight: span.NewSet(heights(1_270_000, 1_270_400), heights(3_584_000, 3_584_999)),
	}
}

func deadHeight(height int64, class string, state monitor.DeadState) monitor.DeadRow {
	return monitor.DeadRow{
		DeadRef: monitor.DeadRef{Handler: payments, Heights: span.At(height)}, Class: class, State: state, Count: 1, Attempts: 3,
		FirstAt: now.Add(-time.Hour), LastAt: now.Add(-5 * time.Minute), Reason: "the block has 14 transactions but 0 results",
		Advice: "Add a node that keeps its results, then retry.",
		Replies: []monitor.Fault{
			{Endpoint: "pruned", Class: class, Message: "txs_results is null"},
			{Endpoint: "archive-1", Class: class, Message: "node is not persisting abci responses"},
		},
	}
}

func fixtureLetters() []monitor.DeadRow {
	rows := []monitor.DeadRow{deadHeight(2_611_042, "malformed", monitor.Retrying), deadHeight(4_500_000, "no_results", monitor.Permanent), {
		DeadRef: monitor.DeadRef{JobID: 77}, JobKind: "wallet_sync", Subject: "0x00…0003 on evm:1", Class: "exhausted", State: monitor.Retrying,
		Count: 1, Attempts: 5, FirstAt: now.Add(-time.Hour), LastAt: now.Add(-time.Minute), Reason: "every provider timed out",
	}}
	for h := int64(4_100_000); h <= 4_100_011; h++ {
		rows = append(rows, deadHeight(h, "no_results", monitor.Permanent))
	}
	return rows
}

func fixtureCurve(name string, knee int, ms float64) monitor.Curve {
	curve := monitor.Curve{Endpoint: name, Knee: knee}
	for c := 1; c <= 128; c *= 2 {
		served := float64(min(c, knee))
		p := monitor.Point{Concurrency: c, PerSec: served * 1000 / ms, P50: ms * float64(c) / served, Verdict: monitor.Gaining}
		if c > knee {
			p.Verdict = monitor.Flat
		}
		if c > 4*knee {
			p.Verdict, p.PerSec, p.Errors = monitor.KneePassed, p.PerSec*0.75, 7
		}
		p.Blocks, p.P99 = 20*p.PerSec, 2.5*p.P50
		curve.Points = append(curve.Points, p)
	}
	return curve
}

func fixtureBenchmark() monitor.Benchmark {
	plan := monitor.BenchPlan{Endpoints: []string{"pruned", "archive-1", "flaky"}, BatchSize: 20, Min: 1, Max: 128}
	return monitor.Benchmark{
		Defaults: plan,
		Previous: &monitor.BenchRun{Number: 1, Plan: plan, State: monitor.BenchDone, Curves: []monitor.Curve{fixtureCurve("pruned", 8, 40)}},
		Current: &monitor.BenchRun{
			Number: 2, Plan: plan, State: monitor.BenchDone, StartedAt: now,
			Curves: []monitor.Curve{fixtureCurve("pruned", 16, 40), fixtureCurve("archive-1", 64, 250), fixtureCurve("flaky", 4, 80)},
			Advice: &monitor.BenchAdvice{Endpoints: plan.Endpoints, Workers: 84, BatchSize: 20, Limits: []monitor.EndpointLimit{{Endpoint: "pruned", MaxInFlight: 16}, {Endpoint: "archive-1", MaxInFlight: 64}}},
		},
	}
}

func fixtureData() monitor.Data {
	d := monitor.Data{
		Aggregates: []monitor.Aggregate{
			{Name: "mv_relay_daily", Schedule: "on commit", Runner: "pipeline", LastRunAt: now},
			{Name: "provider_totals", Schedule: "*/15 * * * *", Runner: "pg_cron", LastRunAt: now.Add(-11 * time.Minute), Took: 840 * time.Millisecond, Error: "relation \"totals\" does not exist"},
		},
		Tables: []monitor.Table{
			{Name: "app.relay_payments", Rows: 133_900_000, Estimated: true, Bytes: 39 << 30},
			{Name: "signals.actions", Rows: 5_000_000, Estimated: true, Bytes: 2 << 30}, {Name: "app.providers", Rows: 212, Bytes: 80 << 10},
		},
		Anomalies:    []monitor.Anomaly{{Handler: payments, Height: 174, Field: "cu", Reason: "too large for its column", Value: "18446744073709551615"}},
		AnomalyCount: 1,
		UsageTable:   "relay_payments",
	}
	for i, cu := range wave(120, 4e9) {
		d.Days = append(d.Days, monitor.Day{Date: now.AddDate(0, 0, i-119).Format(time.DateOnly), CU: cu, Relays: cu / float64(20+i%5)})
	}
	for i, chain := range []string{"ETH1", "NEAR", "SOLANA", "BASE", "LAVA", "ARBITRUM"} {
		cu := 9e10 / float64(i+1)
		d.TopChains = append(d.TopChains, monitor.Usage{Name: chain, CU: cu, Relays: cu / 20})
		d.TopProviders = append(d.TopProviders, monitor.Usage{Name: fmt.Sprintf("lava@1%038d", i), CU: cu / 3, Relays: cu / 60})
	}
	d.TopProviders[0].Moniker = "Flint Nodes"
	for _, name := range []string{"provider_rewards", "denom_prices", "supply"} {
		s := monitor.Snapshotter{Name: name, LastRunAt: now.Add(-3 * time.Minute), NextRunAt: now.Add(7 * time.Minute)}
		for i := range 14 {
			s.Slots = append(s.Slots, monitor.Slot{Date: now.AddDate(0, i-14, 3).Format(time.DateOnly), State: monitor.SlotOK, Height: int64(i+1) * 340_000})
		}
		s.Slots[0].State = monitor.SlotMissing
		s.Slots[12].State, s.Slots[12].Reason = monitor.SlotFailed, "the node has pruned that state"
		d.Snapshotters = append(d.Snapshotters, s)
	}
	return d
}

func fixtureWallet(i int) monitor.Wallet {
	w := monitor.Wallet{
		WalletKey: monitor.WalletKey{Address: fmt.Sprintf("0x%040x", i), Chain: "evm:1"},
		State:     []monitor.WalletState{monitor.WalletSynced, monitor.WalletSynced, monitor.WalletSyncing, monitor.WalletSynced, monitor.WalletQueued}[i%5],
		SyncedAt:  now.Add(-time.Minute), Checkpoint: 21_004_117, Actions: int64(340 + i%977), Realized: monitor.Decimal(fmt.Sprintf("%d.505", 1204-i%9*311)),
	}
	w.ChainName, w.Label, w.Owner = "ethereum", []string{"trading", "cold", ""}[i%3], []string{"Treasury", "Fund I", "", "Treasury"}[i%4]
	w.Value, w.Unrealized = monitor.Decimal(fmt.Sprint(50_700+i%7*i%7*411_003)), monitor.Decimal(fmt.Sprint(1250-i%5*907))
	switch i {
	case 0:
		w.Unpriced = 1
		w.Doubts = "1 balance differs, no-internal history, 3 unpriced sales"
		w.Partial = true
	case 1:
		w.Doubts = "1 opening lot"
	case 3:
		w.State, w.Reason, w.Realized = monitor.WalletFailed, "every provider timed out", ""
	}
	return w
}

func fixtureLedger() monitor.WalletDetail {
	holder := fixtureWallet(0).WalletKey
	d := monitor.WalletDetail{
		Wallet: fixtureWallet(0), Cost: "49450.5", Fees: "88.2", PricedAt: now.Add(-2 * time.Minute),
		Trading:     []monitor.Trading{{Period: "7d", Trades: 1, WinRate: "1", Volume: "5200", Gain: "200"}, {Period: "all", Trades: 12, WinRate: "0.6", Volume: "91200", Gain: "1204.5"}},
		Corrections: []monitor.MadeCorrection{{ID: 7, Holder: holder, Text: "token 0xbad0…0bad is spam", At: now, Standing: "in force"}},
		Positions: []monitor.Position{
			{Token: "WETH", Quantity: "12.500000000000000001", Cost: "31250", Realized: "1410.25",
				ID: "native", Holder: holder, Price: "2600", PricedAt: now.Add(-2 * time.Minute), Value: "32500", Unrealized: "1250"},
			{Token: "USDC", Quantity: "18200.5", Cost: "18200.5", Realized: "-205.75", ID: "0xusdc", Value: "18200.5", Unrealized: "0"},
			{Token: "PEPE", Quantity: "0.00000001", Note: "unpriced"},
		},
		Lots: []monitor.Lot{{Token: "WETH", Block: 20_100_000, OpenedAt: now.AddDate(0, -1, 0), Quantity: "12.5", Cost: "31250"}},
		Signals: []monitor.Signal{
			{ID: "s1", Holder: holder, Nature: "trade", Type: "SWAP", Block: 21_000_000, At: now.Add(-time.Hour),
				Legs: []monitor.Leg{{ID: "0xusdc", Token: "USDC", Quantity: "5200", Value: "5200"}, {ID: "native", Token: "WETH", Quantity: "-2", Value: "5200"}}},
			{ID: "s2", Nature: "own_transfer", Type: "BUY", Block: 20_100_000, At: now.AddDate(0, -1, 0), Legs: []monitor.Leg{{Token: "WETH", Quantity: "14.5", Value: "36250"}}},
		},
	}
	for i, usd := range []monitor.Decimal{"-120", "-310", "90", "420", "380", "900", "1204.505"} {
		d.PnL = append(d.PnL, monitor.PnLPoint{At: now.AddDate(0, 0, 5*i-30), Realized: usd})
		d.Daily = append(d.Daily, monitor.DayValue{Day: now.AddDate(0, 0, 5*i-30), Value: monitor.Decimal(fmt.Sprint(36_300 + i*i*400))})
	}
	return d
}

func fixtureEndpointDetail() monitor.EndpointDetail {
	d := monitor.EndpointDetail{Errors: []monitor.Fault{{At: now, Class: "rate_limited", Message: "HTTP 429 Too Many Requests"}}}
	for i, v := range wave(100, 96) {
		load := monitor.Load{PerSec: v, P50: 110 - v, P95: 150 - v, P99: 260 - 2*v, InFlight: int(v / 4)}
		d.Samples = append(d.Samples, monitor.Sample{At: now.Add(time.Duration(i-99) * 3 * time.Second), Load: load})
	}
	return d
}

func fixtureLog() []monitor.LogLine {
	return []monitor.LogLine{
		{Seq: 1, At: now, Level: slog.LevelInfo, Message: "indexing", Fields: []monitor.LogField{{Key: "chain", Value: "lava-mainnet-1"}}},
		{Seq: 2, At: now, Level: slog.LevelDebug, Message: "batch committed", Fields: []monitor.LogField{{Key: "heights", Value: "100-119"}}},
		{Seq: 3, At: now, Level: slog.LevelWarn, Message: "endpoint cooled", Fields: []monitor.LogField{{Key: "endpoint", Value: "flaky"}}},
		{Seq: 4, At: now, Level: slog.LevelError, Message: "dead letter", Fields: []monitor.LogField{{Key: "height", Value: "2611042"}}},
	}
}
