package monitor

import "github.com/basalt-indexer/basalt/internal/pure/span"

// Op names a command.
type Op string

// The commands, each with the fields of Command that it reads.
const (
	Pause      Op = "pause"
	Resume     Op = "resume"
	QueueFirst Op = "queue_first" // Heights: fetch those missing ahead of other history

	// A process answers these at once, and logs the outcome. It does one at a time.
	Verify         Op = "verify"          // as Reindex, but either end may be left out; Sample, Repair
	Reindex        Op = "reindex"         // Heights; FromDate and ToDate stand in for its ends
	RebuildWallets Op = "rebuild_wallets" // Wallets or AllWallets; Wallet.Chain narrows them
	CancelTask     Op = "cancel_task"     // ends whichever of those is under way

	DisableEndpoint Op = "disable_endpoint" // Endpoint
	EnableEndpoint  Op = "enable_endpoint"  // Endpoint
	ProbeEndpoint   Op = "probe_endpoint"   // Endpoint
	SetWorkers      Op = "set_workers"      // Workers: 0 goes back to adaptive

	Reload      Op = "reload"
	AddEndpoint Op = "add_endpoint" // Node
	SaveConfig  Op = "save_config"  // Confirm: without it, only the difference is shown

	RetryDead   Op = "retry_dead"   // Dead: try at once, whatever the state
	DismissDead Op = "dismiss_dead" // Dead

	StartBenchmark  Op = "start_benchmark" // Plan
	CancelBenchmark Op = "cancel_benchmark"
	ApplyBenchmark  Op = "apply_benchmark" // the advice of the current run

	RetrySnapshot Op = "retry_snapshot" // Snapshotter, Date

	AddWallet         Op = "add_wallet"         // Wallet, Owner and Since, or Wallets; an empty chain is inferred from the address
	RemoveWallet      Op = "remove_wallet"      // Wallet
	ResyncWallet      Op = "resync_wallet"      // Wallet
	BlacklistWallet   Op = "blacklist_wallet"   // Wallet, Reason
	UnblacklistWallet Op = "unblacklist_wallet" // Wallet
	ReindexWallets    Op = "reindex_wallets"    // Since, and Wallets or AllWallets; Wallet.Chain narrows AllWallets

	RewindSink Op = "rewind_sink" // Sink, After
	SkipSink   Op = "skip_sink"   // Sink: go on from now
)

// Command is one order of the operator. Package ops carries it out.
type Command struct {
	Op          Op            `json:"op"`
	Heights     span.Range    `json:"heights,omitzero"`
	FromDate    string        `json:"from_date,omitempty"`
	ToDate      string        `json:"to_date,omitempty"`
	Sample      int           `json:"sample,omitempty"`
	Repair      bool          `json:"repair,omitempty"`
	Endpoint    string        `json:"endpoint,omitempty"`
	Workers     int           `json:"workers,omitempty"`
	Dead        DeadSelection `json:"dead,omitzero"`
	Plan        BenchPlan     `json:"plan,omitzero"`
	Snapshotter string        `json:"snapshotter,omitempty"`
	Date        string        `json:"date,omitempty"`
	Wallet      WalletKey     `json:"wallet,omitzero"`
	Wallets     []WalletEntry `json:"wallets,omitempty"`
	AllWallets  bool          `json:"all_wallets,omitempty"`
	Since       string        `json:"since,omitempty"` // how far back history is wanted: a date, or "all"
	Reason      string        `json:"reason,omitempty"`
	Sink        string        `json:"sink,omitempty"`
	After       int64         `json:"after,omitempty"` // a position in the feed
	Owner       string        `json:"owner,omitempty"`
	Correction  Correction    `json:"correction,omitzero"`
	Node        Node          `json:"node,omitzero"`
	Confirm     string        `json:"confirm,omitempty"` // from the Result that showed what the command would do
}

// WalletEntry is one of the wallets of a command, as typed.
type WalletEntry struct {
	WalletKey
	Label string `json:"label,omitempty"`
	Owner string `json:"owner,omitempty"`
	Since string `json:"since,omitempty"`
}

// Result tells what a command did.
type Result struct {
	// Message is one short sentence for the status line: "Retrying 12 dead letters."
	Message string `json:"message"`
	// Count is the number of heights, letters or wallets affected, where that applies.
	Count int64 `json:"count,omitempty"`
	// Unchanged counts what was asked for and was so already.
	Unchanged int64 `json:"unchanged,omitempty"`
	// ID is the number of the first correction made or undone.
	ID int64 `json:"id,omitempty"`
	// Warning says why an accepted command will have no effect yet.
	Warning string `json:"warning,omitempty"`

	// Changes, Diff and Notes tell of settings: which differ, the lines of the file, and what else to know.
	Changes []SettingChange `json:"changes,omitempty"`
	Diff    []string        `json:"diff,omitempty"`
	Notes   []string        `json:"notes,omitempty"`
	// Confirm is set if nothing was done yet. The same command with it does what was shown.
	Confirm string `json:"confirm,omitempty"`
}
