package monitor

import "github.com/basalt-indexer/basalt/internal/span"

// Op names a command.
type Op string

// The commands, each with the fields of Command that it reads.
const (
	Pause      Op = "pause"
	Resume     Op = "resume"
	QueueFirst Op = "queue_first" // Heights: fetch those missing ahead of other history

	DisableEndpoint Op = "disable_endpoint" // Endpoint
	EnableEndpoint  Op = "enable_endpoint"  // Endpoint
	ProbeEndpoint   Op = "probe_endpoint"   // Endpoint
	SetWorkers      Op = "set_workers"      // Workers: 0 goes back to adaptive

	RetryDead   Op = "retry_dead"   // Dead: try at once, whatever the state
	DismissDead Op = "dismiss_dead" // Dead

	StartBenchmark  Op = "start_benchmark" // Plan
	CancelBenchmark Op = "cancel_benchmark"
	ApplyBenchmark  Op = "apply_benchmark" // the advice of the current run

	RetrySnapshot Op = "retry_snapshot" // Snapshotter, Date

	AddWallet    Op = "add_wallet"    // Wallet, as typed; an empty chain is inferred from the address
	ResyncWallet Op = "resync_wallet" // Wallet
)

// Command is one order of the operator.
type Command struct {
	Op          Op            `json:"op"`
	Heights     span.Range    `json:"heights,omitzero"`
	Endpoint    string        `json:"endpoint,omitempty"`
	Workers     int           `json:"workers,omitempty"`
	Dead        DeadSelection `json:"dead,omitzero"`
	Plan        BenchPlan     `json:"plan,omitzero"`
	Snapshotter string        `json:"snapshotter,omitempty"`
	Date        string        `json:"date,omitempty"`
	Wallet      WalletKey     `json:"wallet,omitzero"`
}

// Result tells what a command did.
type Result struct {
	// Message is one short sentence for the status line: "Retrying 12 dead letters."
	Message string `json:"message"`
	// Count is the number of heights or letters affected, where that applies.
	Count int64 `json:"count,omitempty"`
}
