package monitor

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Status is the state of the process at one moment.
type Status struct {
	At      time.Time `json:"at"`
	Process Process   `json:"process"`
	State   State     `json:"state"`
	// Reason explains a State that needs it, such as "the database is away".
	Reason string `json:"reason,omitempty"`
	// Reloading is set beside Starting while new settings are applied, unless that is taking too long.
	// The process then stays as ready and as healthy as it was.
	Reloading bool `json:"reloading,omitempty"`
	// Problems are all that is wrong now, the worst first. Warnings has each of them as a sentence.
	Problems []Problem `json:"problems"`
	Warnings []string  `json:"warnings,omitempty"`

	Chain     Chain         `json:"chain"`
	Handlers  []Handler     `json:"handlers"`
	Rates     Rates         `json:"rates"`
	Waits     Waits         `json:"waits"`
	Workers   Workers       `json:"workers"`
	Endpoints []Endpoint    `json:"endpoints"`
	Dead      DeadCounts    `json:"dead"`
	Database  Database      `json:"database"`
	Runs      []Run         `json:"runs"` // the newest ten, newest first
	Lifetime  Lifetime      `json:"lifetime"`
	Wallets   WalletSummary `json:"wallets"`
	Sinks     []Sink        `json:"sinks,omitempty"`
}

// Snapshot is the released name of Status: tab.Env embeds it under this name, and the method and the
// route that give it are called so. Everywhere else, a snapshot is one of a snapshotter's dates.
type Snapshot = Status

// Process says what is running and what this view of it may do.
type Process struct {
	Version     string    `json:"version"`
	Host        string    `json:"host"`
	Instance    string    `json:"instance,omitempty"`
	PID         int       `json:"pid"`
	StartedAt   time.Time `json:"started_at"`
	MemoryBytes int64     `json:"memory_bytes"`
	// Blocks and Wallets tell which workloads run here.
	Blocks  bool `json:"blocks"`
	Wallets bool `json:"wallets"`
	// ReadOnly is set where Do would fail with ErrReadOnly.
	ReadOnly bool `json:"read_only"`
	// Unsaved is set while the operator has changed settings that the config file lacks.
	Unsaved bool `json:"unsaved,omitempty"`
}

// State is what the process is doing, in a word.
type State string

// The states of a process.
const (
	Starting     State = "starting"
	Backfilling  State = "backfilling"
	Following    State = "following" // caught up, and storing each new block
	Syncing      State = "syncing"   // wallets only
	Paused       State = "paused"    // the operator has paused indexing
	Benchmarking State = "benchmarking"
	Waiting      State = "waiting" // for the nodes or the database; see Reason
	Draining     State = "draining"
	Done         State = "done" // a bounded run has nothing left to fetch
)

// Chain is the network being indexed.
type Chain struct {
	ID          string    `json:"id"`
	Genesis     int64     `json:"genesis"`
	GenesisTime time.Time `json:"genesis_time,omitzero"`
	Tip         int64     `json:"tip"`
	TipTime     time.Time `json:"tip_time,omitzero"`
	// Lag is how many blocks the highest stored height is behind the end of the window.
	Lag int64 `json:"lag"`
	// TipMovedAt is when the tip was last seen to rise. AdvancedAt is when Lag was
	// last 0, or the highest stored height last rose.
	TipMovedAt time.Time `json:"tip_moved_at,omitzero"`
	AdvancedAt time.Time `json:"advanced_at,omitzero"`
	// Start and End are the heights asked for. End is 0 when following the tip.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Rewinds counts the rollbacks and forks that this process has followed. Replaced counts the stored
	// heights that it removed for those, or for wrong results.
	Rewinds  int64 `json:"rewinds"`
	Replaced int64 `json:"replaced_heights"`
}

// Handler sums up one handler's coverage of its window.
type Handler struct {
	Name       string     `json:"name"`
	EventTypes []string   `json:"event_types"`
	Window     span.Range `json:"window"`
	// Heights of the window by state; see Coverage.
	Indexed     int64 `json:"indexed"`
	Dead        int64 `json:"dead"`
	Dismissed   int64 `json:"dismissed"`
	Expired     int64 `json:"expired,omitempty"`
	Unreachable int64 `json:"unreachable"`
	// ETA is the time left for the heights that can be fetched; 0 when unknown or done.
	ETA time.Duration `json:"eta_ns"`
	// DataFrom and DataTo date the lowest and the highest stored rows.
	DataFrom time.Time `json:"data_from,omitzero"`
	DataTo   time.Time `json:"data_to,omitzero"`
	// Tables are the handler's table and its dictionaries.
	Tables []Table `json:"tables,omitempty"`
	// Letters counts its dead letters, inside the window or not, and MostAttempts
	// is the most that any of them has had.
	Letters      DeadCounts `json:"letters"`
	MostAttempts int        `json:"most_attempts"`
}

// HistoryLen is the most points that a series in a Status holds.
const HistoryLen = 180

// Rates is the recent speed of indexing. The histories hold a point a second.
type Rates struct {
	Blocks       float64   `json:"blocks_per_sec"`
	Rows         float64   `json:"rows_per_sec"`
	Bytes        float64   `json:"bytes_per_sec"` // read from the nodes
	BlockHistory []float64 `json:"block_history"`
	RowHistory   []float64 `json:"row_history"`
	// The blocks, rows and bytes since the process started.
	BlocksTotal int64 `json:"blocks_total"`
	RowsTotal   int64 `json:"rows_total"`
	BytesTotal  int64 `json:"bytes_total"`
}

// Waits says where the time of the last few seconds went, as shares from 0 to 1.
type Waits struct {
	// Of the fetch workers' time; what is left over was spent without work.
	Nodes    float64 `json:"nodes"`    // waiting for a reply, or for an endpoint to be free
	Decoding float64 `json:"decoding"` // turning replies into rows
	Database float64 `json:"database"` // waiting for the writers to take rows
	// WritersIdle is the share of the writers' time with nothing to write.
	WritersIdle float64 `json:"writers_idle"`
}

// Workers describes the fetch pool.
type Workers struct {
	Count     int  `json:"count"`
	Busy      int  `json:"busy"`
	Max       int  `json:"max"` // the most that SetWorkers accepts
	Adaptive  bool `json:"adaptive"`
	BatchSize int  `json:"batch_size"`
}

// Database is the state of PostgreSQL as last seen.
type Database struct {
	SizeBytes int64 `json:"size_bytes"`
	// Error is empty while the database answers.
	Error string `json:"error,omitempty"`
}

// Run is one start of an indexer on this database.
type Run struct {
	ID        int64     `json:"id"`
	Current   bool      `json:"current"` // this very process
	StartedAt time.Time `json:"started_at"`
	Heartbeat time.Time `json:"heartbeat"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	EndReason string    `json:"end_reason,omitempty"`
	Blocks    int64     `json:"blocks"`
	Rows      int64     `json:"rows"`
}

// Duration runs to the end or, for a run without one, to the last heartbeat.
func (r Run) Duration() time.Duration {
	if r.EndedAt.IsZero() {
		return max(r.Heartbeat.Sub(r.StartedAt), 0)
	}
	return r.EndedAt.Sub(r.StartedAt)
}

// Lifetime sums all runs.
type Lifetime struct {
	FirstStartedAt time.Time     `json:"first_started_at,omitzero"`
	Duration       time.Duration `json:"duration_ns"`
	Runs           int64         `json:"runs"`
	Blocks         int64         `json:"blocks"`
	Rows           int64         `json:"rows"`
}
