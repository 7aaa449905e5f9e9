// Package ops is the one table of the operator's actions. The console, `basalt attach`, HTTP and
// the command line all make a monitor.Command and hand it to [Table.Do].
package ops

import (
	"context"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/capacity"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/feed/delivery"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
)

// Actions is all that an operator can order. An entry is also a shell command, with its help and its completion.
var Actions = []Action{
	{Op: monitor.Pause, On: Indexing, do: pause, Name: "pause", Summary: "Pause a running process's indexing of blocks"},
	{Op: monitor.Resume, On: Indexing, do: resume, Name: "resume", Summary: "Resume indexing after a pause"},
	{Op: monitor.SetWorkers, On: Indexing, do: setWorkers, Operands: []Argument{workerCount},
		Name: "workers", Summary: "Set a running process's number of fetch workers; 0 fits it to the host"},
	{Op: monitor.QueueFirst, On: Indexing, do: fetchFirst, Operands: []Argument{heights},
		Name: "fetch-first", Summary: "Have the missing heights of a range fetched before other history"},

	{Op: monitor.Verify, On: StoredHeights, do: verify, Flags: append([]Argument{rangeFrom, rangeTo}, CheckFlags...),
		Name: "verify", Summary: "Fetch covered heights again and compare them with what is stored"},
	{Op: monitor.Reindex, On: StoredHeights, do: reindex, Flags: []Argument{rangeFrom, rangeTo},
		Name: "reindex", Summary: "Fetch a range again and replace it in one transaction"},
	{Op: monitor.CancelTask, On: Tasks, do: cancelTask, Name: "task cancel", Summary: "End the verify, reindex or wallet rebuild that a running process is at"},

	{Op: monitor.DisableEndpoint, On: Endpoints, do: disableEndpoint, Operands: []Argument{endpointName},
		Name: "endpoint disable", Summary: "Stop using an endpoint, until it is enabled"},
	{Op: monitor.EnableEndpoint, On: Endpoints, do: enableEndpoint, Operands: []Argument{endpointName},
		Name: "endpoint enable", Summary: "Use a disabled endpoint again"},
	{Op: monitor.ProbeEndpoint, On: Endpoints, do: probeEndpoint, Operands: []Argument{endpointName},
		Name: "endpoint probe", Summary: "Check now whether an endpoint answers"},

	{Op: monitor.AddEndpoint, On: Settings, do: addEndpoint, Operands: []Argument{nodeURL}, Flags: nodeFlags,
		Name: "endpoint add", Summary: "Probe a node, and have a running process use it"},
	{Op: monitor.Reload, On: Settings, do: reload, Name: "reload", Summary: "Apply the config file to a running process"},
	{Op: monitor.SaveConfig, On: ConfigFile, do: saveConfig, Name: "config save", Summary: "Write what was changed in a running process to its config file"},

	{Op: monitor.RetryDead, On: DeadLetters, do: retryDead, Name: "dead retry", Summary: "Have dead letters tried again"},
	{Op: monitor.DismissDead, On: DeadLetters, do: dismissDead, Name: "dead dismiss", Summary: "Set dead letters aside; their heights stay holes"},

	{Op: monitor.StartBenchmark, On: Benchmark, do: startBenchmark, Flags: PlanFlags,
		Name: "benchmark start", Summary: "Have a running process measure its nodes"},
	{Op: monitor.CancelBenchmark, On: Benchmark, do: passToBenchmark, Name: "benchmark cancel", Summary: "Cancel a running process's benchmark"},
	{Op: monitor.ApplyBenchmark, On: Benchmark, do: passToBenchmark, Name: "benchmark apply", Summary: "Apply the advice of a running process's benchmark"},

	{Op: monitor.RetrySnapshot, On: Snapshots, do: retrySnapshot, Operands: []Argument{snapshotter, date},
		Name: "snapshot retry", Summary: "Try a failed or missing snapshot date again"},

	{Op: monitor.RewindSink, On: Sinks, do: rewindSink, Operands: []Argument{sinkName}, Flags: []Argument{sinkAfter},
		Name: "sink rewind", Summary: "Send a sink the tables again, from the start or from a position"},
	{Op: monitor.SkipSink, On: Sinks, do: skipSink, Operands: []Argument{sinkName},
		Name: "sink skip", Summary: "Start a sink from now, leaving out the changes that it has not had"},

	{Op: monitor.AddWallet, On: Wallets, do: addWallets, Name: "wallet add", Summary: "Track wallets, or ask for their older history"},
	{Op: monitor.ReindexWallets, On: Wallets, do: reindexWallets, Name: "wallet reindex", Summary: "Fetch wallets' history again, one wallet at a time"},
	{Op: monitor.RebuildWallets, On: Wallets, do: rebuildWallets,
		Name: "wallet rebuild", Summary: "Derive signals, lots and performance again from the stored actions"},
	{Op: monitor.RemoveWallet, On: OneWallet, do: onWallet(removeWallet, "Removed %s."),
		Name: "wallet remove", Summary: "Stop tracking wallets and delete their rows"},
	{Op: monitor.ResyncWallet, On: OneWallet, do: onWallet(resyncWallet, "Queued %s."),
		Name: "wallet resync", Summary: "Have wallets fetched to the head at once"},
	{Op: monitor.BlacklistWallet, On: OneWallet, do: onWallet(blacklistWallet, "Blacklisted %s."), Flags: []Argument{reason},
		Name: "wallet blacklist", Summary: "Stop fetching wallets and keep their rows"},
	{Op: monitor.UnblacklistWallet, On: OneWallet, do: onWallet(unblacklistWallet, "Resumed %s, with no transaction limit."),
		Name: "wallet unblacklist", Summary: "Resume blacklisted wallets, free of the transaction limit"},
	{Op: monitor.SetOwner, On: OneWallet, do: onWallet(setOwner, "Set the owner of %s."), Flags: []Argument{ownerName},
		Name: "wallet own", Summary: "Give tracked wallets an owner"},
	{Op: monitor.ClearOwner, On: OneWallet, do: onWallet(clearOwner, "%s has no owner now."),
		Name: "wallet disown", Summary: "Take wallets away from their owner"},
	{Op: monitor.CorrectWallet, On: OneWallet, do: correctWallet, Flags: correctionFlags,
		Name: "wallet correct", Summary: "Set a price, a nature, a cost or a spam flag, or ignore an action"},
	{Op: monitor.UndoCorrection, On: Wallets, do: undoCorrection, Operands: []Argument{correctionNumber},
		Name: "wallet undo", Summary: "Undo a correction"},
}

// Action is one entry of the table.
type Action struct {
	Op monitor.Op
	On Subject
	do handler

	// Name, Summary, Operands and Flags are its form in a shell.
	Name, Summary   string
	Operands, Flags []Argument
}

type handler func(context.Context, Table, monitor.Command) (monitor.Result, error)

// Subject is what an action works on. Stored heights, dead letters, sinks and wallets are in the database,
// so a shell command changes them itself. The other subjects exist only in a running process.
type Subject string

// The subjects.
const (
	Indexing      Subject = "indexing of blocks"
	Endpoints     Subject = "endpoints"
	Settings      Subject = "settings to change"
	ConfigFile    Subject = "config file"
	Benchmark     Subject = "benchmark"
	Snapshots     Subject = "snapshots"
	Tasks         Subject = "background tasks"
	StoredHeights Subject = "nodes to compare stored heights with"
	DeadLetters   Subject = "dead letters"
	Sinks         Subject = "sinks"
	Wallets       Subject = "wallets"
	OneWallet     Subject = "tracked wallets" // the one in Command.Wallet
)

// Table binds the actions to their subjects. A subject that the process lacks is nil.
type Table struct {
	Pipeline      *pipeline.Pipeline
	Endpoint      func(name string) (live.Endpoint, error)
	Settings      Configurer
	Save          live.CommandFunc
	Benchmark     *capacity.Bench
	RetrySnapshot live.CommandFunc
	DeadLetters   *live.DeadList
	Wallets       *service.Service
	Sinks         *delivery.Runner
	Repair        RepairFunc

	// A Task goes to the Background of a running process. A shell sets Foreground instead.
	Background *Background
	Foreground func(context.Context, Task) error
}

// Do carries out a command. It fails with monitor.ErrUnavailable if the process lacks the subject.
func (t Table) Do(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	i := slices.IndexFunc(Actions, func(a Action) bool { return a.Op == cmd.Op })
	if i < 0 {
		return monitor.Result{}, fmt.Errorf("the command %.40q is %w", cmd.Op, monitor.ErrUnavailable)
	}
	action := Actions[i]
	present := map[Subject]bool{
		Indexing: t.Pipeline != nil, Endpoints: t.Endpoint != nil, Benchmark: t.Benchmark != nil, Snapshots: t.RetrySnapshot != nil,
		DeadLetters: t.DeadLetters != nil, Wallets: t.Wallets != nil, OneWallet: t.Wallets != nil, Sinks: t.Sinks != nil,
		Settings: t.Settings != nil, ConfigFile: t.Save != nil, StoredHeights: t.Repair != nil, Tasks: t.Background != nil,
	}
	if !present[action.On] {
		return monitor.Result{}, fmt.Errorf("%s is %w: it has no %s, or is still starting", action.Name, monitor.ErrUnavailable, action.On)
	}
	return action.do(ctx, t, cmd)
}

// done is the outcome of a command that succeeded, and affected count things.
func done(count int64, format string, args ...any) (monitor.Result, error) {
	return monitor.Result{Message: fmt.Sprintf(format, args...), Count: count}, nil
}
