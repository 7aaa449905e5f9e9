package live

import (
	"context"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Blocks is the block pipeline. Both methods answer from memory, and what they
// return is not modified afterwards.
type Blocks interface {
	Progress() Progress
	Coverage() []monitor.Coverage
}

// Progress is the pipeline's state at one moment.
type Progress struct {
	State    monitor.State
	Reason   string
	Problems []monitor.Problem
	// Chain leaves Lag to the monitor.
	Chain   monitor.Chain
	Workers monitor.Workers
	// EventTypes lists, by handler, the events that it stores.
	EventTypes map[string][]string
	// RunID is this process's row in indexer_runs.
	RunID  int64
	Totals Totals
}

// Totals only ever grow. The monitor turns them into rates and shares.
type Totals struct {
	Blocks, Rows, Bytes int64
	// The time of all fetch workers together, by what they were doing.
	Nodes, Decoding, Database, FetchersIdle time.Duration
	// The time of all writers together.
	Writing, WritersIdle time.Duration
}

// after adds the counts of an earlier pipeline.
func (t Totals) after(earlier Totals) Totals {
	t.Blocks += earlier.Blocks
	t.Rows += earlier.Rows
	t.Bytes += earlier.Bytes
	return t
}

// Database reads what the indexer has stored.
type Database interface {
	// Ping is asked every few seconds, and Overview while Ping succeeds.
	Ping(ctx context.Context) error
	Overview(ctx context.Context) (Overview, error)
	Inspect(ctx context.Context, q monitor.InspectQuery) (monitor.Inspection, error)
}

// Overview is the part of a status that comes from the database.
type Overview struct {
	SizeBytes int64
	Runs      []monitor.Run
	Lifetime  monitor.Lifetime
	Handlers  map[string]Stored
}

// Stored is what the database holds for one handler; see monitor.Handler.
type Stored struct {
	From, To     time.Time
	Tables       []monitor.Table
	Letters      monitor.DeadCounts
	MostAttempts int
}

// DeadSource holds one kind of dead letter.
type DeadSource interface {
	// Counts is asked every few seconds.
	Counts(ctx context.Context) (monitor.DeadCounts, error)
	// Letters visits them all, dismissed ones too, a row for each height or job. Heights come by
	// handler and then ascending. The row is lent for the call alone.
	Letters(ctx context.Context, each func(*monitor.DeadRow)) error
	// Replies fills in Reason and Replies for those of the rows that are this source's own heights.
	Replies(ctx context.Context, rows []monitor.DeadRow) error
	// Retry and Dismiss pass over refs that name no letter of the source's, and count those changed.
	Retry(ctx context.Context, refs []monitor.DeadRef) (int64, error)
	Dismiss(ctx context.Context, refs []monitor.DeadRef) (int64, error)
}

// DataSource adds its part to the Data tab, appending to the lists that it shares.
type DataSource func(ctx context.Context, into *monitor.Data) error

// Wallets is the wallet workload.
type Wallets interface {
	// Summary is asked every few seconds, or less if it is slow. It leaves Actions and ActionHistory to the monitor.
	Summary(ctx context.Context) (monitor.WalletSummary, error)
	// StoredActions counts those stored by this process. It answers from memory.
	StoredActions() int64
	// Wallets is given a query whose paging has been checked.
	Wallets(ctx context.Context, q monitor.WalletQuery) (monitor.WalletPage, error)
	Wallet(ctx context.Context, key monitor.WalletKey) (monitor.WalletDetail, error)
}

// Benchmark is the capacity sweep. It answers from memory.
type Benchmark interface {
	Benchmark() monitor.Benchmark
}

// CommandFunc carries out a command. It wraps monitor.ErrInvalid or
// monitor.ErrNotFound where the command is at fault.
type CommandFunc func(ctx context.Context, cmd monitor.Command) (monitor.Result, error)

// sources are what has been plugged in. Lists are only appended to, so a copy can be read unlocked.
type sources struct {
	blocks    Blocks
	endpoints []Endpoint
	database  Database
	data      []DataSource
	explorer  monitor.Explorer
	usage     UsageSource
	wallets   Wallets
	benchmark Benchmark
	sinks     func() []monitor.Sink
	problems  []func() []monitor.Problem
	commands  CommandFunc
	unsaved   func() bool
	earlier   Totals // what the pipelines that were swapped out had stored and read
}

func (m *Monitor) plug(change func(*sources)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.staged != nil {
		change(m.staged)
		return
	}
	change(&m.sources)
}

// Keep makes the sources that are plugged in so far outlast any Swap.
func (m *Monitor) Keep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lasting = m.sources
}

// Stage holds back what is plugged in from now on, so that readers never see half of it.
func (m *Monitor) Stage() {
	m.mu.Lock()
	defer m.mu.Unlock()
	staged := m.lasting
	staged.problems = slices.Clip(staged.problems)
	m.staged = &staged
}

// Swap puts the staged sources, if any, in place of the present ones. The totals go on counting.
func (m *Monitor) Swap() {
	old := m.plugged()
	earlier := old.earlier
	if old.blocks != nil {
		earlier = old.blocks.Progress().Totals.after(earlier)
	}
	m.mu.Lock()
	if m.staged != nil {
		m.sources = *m.staged
		m.sources.earlier = earlier
		m.staged = nil
	}
	m.mu.Unlock()
	m.costly.Store(nil)
	m.data.forget()
}

func (m *Monitor) plugged() sources {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sources
}

// SetBlocks plugs in the pipeline.
func (m *Monitor) SetBlocks(b Blocks) { m.plug(func(s *sources) { s.blocks = b }) }

// SetDatabase plugs in the database.
func (m *Monitor) SetDatabase(d Database) { m.plug(func(s *sources) { s.database = d }) }

// SetCommands names the function that Do hands commands to.
func (m *Monitor) SetCommands(do CommandFunc) { m.plug(func(s *sources) { s.commands = do }) }

// SetUnsaved plugs in a function that tells, from memory, whether the operator has changed what the config file lacks.
func (m *Monitor) SetUnsaved(unsaved func() bool) { m.plug(func(s *sources) { s.unsaved = unsaved }) }

// AddData plugs in a part of the Data tab.
func (m *Monitor) AddData(d DataSource) { m.plug(func(s *sources) { s.data = append(s.data, d) }) }

// SetWallets plugs in the wallet workload.
func (m *Monitor) SetWallets(w Wallets) { m.plug(func(s *sources) { s.wallets = w }) }

// SetSinks plugs in a function that lists the sinks from memory.
func (m *Monitor) SetSinks(list func() []monitor.Sink) { m.plug(func(s *sources) { s.sinks = list }) }

// SetBenchmark plugs in the capacity sweep.
func (m *Monitor) SetBenchmark(b Benchmark) { m.plug(func(s *sources) { s.benchmark = b }) }
