package ui

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/ops"
)

// world is all that a fake monitor answers with. Tests change it freely.
type world struct {
	Now     monitor.Status
	Heights []monitor.Coverage
	Detail  monitor.EndpointDetail
	Dead    []monitor.DeadRow
	Bench   monitor.Benchmark
	Stored  monitor.Data
	Tracked []monitor.Wallet
	Ledger  monitor.WalletDetail
	listed  monitor.WalletQuery
	Lines   []monitor.LogLine
	Rowed   stored
}

// fake answers from a world and records commands. Dead letters are folded,
// filtered and paged by the real list.
type fake struct {
	world
	err      error // fails every call
	commands []monitor.Command
	letters  *live.DeadList
	rowQuery monitor.RowQuery // the latest
	searches int
}

func newFake(t *testing.T) *fake {
	f := &fake{world: world{
		Now: fixtureSnapshot(), Heights: []monitor.Coverage{fixtureCoverage()}, Detail: fixtureEndpointDetail(), Dead: fixtureLetters(),
		Bench: fixtureBenchmark(), Stored: fixtureData(), Ledger: fixtureLedger(), Lines: fixtureLog(), Rowed: fixtureStored(),
	}}
	f.track(50)
	f.setDead(f.Dead)
	t.Cleanup(func() { f.letters.Close() })
	return f
}

func (f *fake) track(wallets int) {
	f.Tracked = make([]monitor.Wallet, wallets)
	for i := range f.Tracked {
		f.Tracked[i] = fixtureWallet(i)
	}
}

func (f *fake) setDead(rows []monitor.DeadRow) {
	if f.letters != nil {
		f.letters.Close()
	}
	f.Dead, f.letters = rows, live.NewDeadList(deadSource(rows))
}

func (f *fake) Snapshot(context.Context) (monitor.Status, error)     { return f.Now, f.err }
func (f *fake) Coverage(context.Context) ([]monitor.Coverage, error) { return f.Heights, f.err }
func (f *fake) Benchmark(context.Context) (monitor.Benchmark, error) { return f.Bench, f.err }
func (f *fake) Data(context.Context) (monitor.Data, error)           { return f.Stored, f.err }

func (f *fake) Inspect(_ context.Context, q monitor.InspectQuery) (monitor.Inspection, error) {
	return monitor.Inspection{Rows: 50 * q.Heights.Len(), From: now.AddDate(0, 0, -7), To: now}, f.err
}

func (f *fake) Endpoint(context.Context, string) (monitor.EndpointDetail, error) {
	return f.Detail, f.err
}

func (f *fake) Wallet(context.Context, monitor.WalletKey) (monitor.WalletDetail, error) {
	return f.Ledger, f.err
}

func (f *fake) DeadLetters(ctx context.Context, q monitor.DeadQuery) (monitor.DeadPage, error) {
	if f.err != nil {
		return monitor.DeadPage{}, f.err
	}
	return f.letters.Page(ctx, q)
}

func (f *fake) Wallets(_ context.Context, q monitor.WalletQuery) (monitor.WalletPage, error) {
	f.listed = q
	rows := f.Tracked
	if q.Owners {
		rows = []monitor.Wallet{{WalletKey: monitor.OwnerKey("Treasury"), Owner: "Treasury", Wallets: 2, State: monitor.WalletSynced, Value: "9100"}}
	}
	if q.Filter != "" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(w monitor.Wallet) bool { return !strings.Contains(w.Address, q.Filter) })
	}
	return monitor.WalletPage{Rows: rows[min(q.Offset, len(rows)):min(q.Offset+q.Limit, len(rows))], Total: len(rows)}, f.err
}

func (f *fake) Logs(_ context.Context, q monitor.LogQuery) (monitor.LogPage, error) {
	lines := slices.DeleteFunc(slices.Clone(f.Lines), func(l monitor.LogLine) bool { return l.Seq <= q.After })
	return monitor.LogPage{Lines: lines[:min(len(lines), monitor.MaxPage)], File: "/var/lib/basalt/basalt.log"}, f.err
}

func (f *fake) Do(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	if f.err != nil {
		return monitor.Result{}, f.err
	}
	f.commands = append(f.commands, cmd)
	if cmd.Op == monitor.RetryDead || cmd.Op == monitor.DismissDead {
		return ops.Table{DeadLetters: f.letters}.Do(ctx, cmd)
	}
	return monitor.Result{Message: "Done: " + string(cmd.Op) + "."}, nil
}

type deadSource []monitor.DeadRow

func (deadSource) Counts(context.Context) (monitor.DeadCounts, error) {
	return monitor.DeadCounts{}, nil
}

func (s deadSource) Letters(_ context.Context, each func(*monitor.DeadRow)) error {
	sorted := make([]*monitor.DeadRow, len(s))
	for i := range s {
		sorted[i] = &s[i]
	}
	slices.SortFunc(sorted, func(a, b *monitor.DeadRow) int { return int(a.Heights.From - b.Heights.From) })
	var row monitor.DeadRow
	for _, next := range sorted {
		row = *next
		each(&row)
	}
	return nil
}

func (s deadSource) Replies(_ context.Context, rows []monitor.DeadRow) error {
	byHeight := map[int64]*monitor.DeadRow{}
	for i := range s {
		byHeight[s[i].Heights.From] = &s[i]
	}
	for i, row := range rows {
		if row.JobID == 0 {
			rows[i].Reason = byHeight[row.Heights.From].Reason
			rows[i].Replies = byHeight[row.Heights.From].Replies
		}
	}
	return nil
}

func (s deadSource) Dismiss(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	return s.Retry(ctx, refs)
}

func (deadSource) Retry(_ context.Context, refs []monitor.DeadRef) (n int64, _ error) {
	for _, ref := range refs {
		n += ref.Heights.Len()
	}
	return n, nil
}
