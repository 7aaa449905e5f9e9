// Package monitor is the one read model of a running Basalt and the commands
// that its operator can give. It holds plain data only: package live fills it
// inside the process, package remote carries it over HTTP, and the terminal UI,
// the status page and the metrics draw it.
//
// Throughout, a zero time, height or latency means "not known", and series run
// from oldest to newest. Text is free of secrets but may come from a node, so
// whoever draws it must escape it. A value that has been returned is never
// modified again, by either side.
package monitor

import (
	"context"
	"errors"
)

// Monitor is safe for concurrent use, and no call holds up indexing.
type Monitor interface {
	// Snapshot gives the Status, which is small and answered from memory, also while the database is
	// away. Callers ask about once a second.
	Snapshot(ctx context.Context) (Status, error)

	// Coverage gives each handler's heights, in the order of Status.Handlers.
	Coverage(ctx context.Context) ([]Coverage, error)
	// Inspect counts what is stored for a range of heights.
	Inspect(ctx context.Context, q InspectQuery) (Inspection, error)
	// Endpoint gives the long history of the endpoint with that Endpoint.Name.
	Endpoint(ctx context.Context, name string) (EndpointDetail, error)
	DeadLetters(ctx context.Context, q DeadQuery) (DeadPage, error)
	Benchmark(ctx context.Context) (Benchmark, error)
	Data(ctx context.Context) (Data, error)
	// UsageHistory gives all the stored days of one provider or chain.
	UsageHistory(ctx context.Context, q UsageQuery) (UsageHistory, error)
	Explorer
	Wallets(ctx context.Context, q WalletQuery) (WalletPage, error)
	Wallet(ctx context.Context, key WalletKey) (WalletDetail, error)
	Logs(ctx context.Context, q LogQuery) (LogPage, error)

	// Do returns once the command is accepted; its effects show in later reads.
	Do(ctx context.Context, cmd Command) (Result, error)
}

// Expected failures. They are wrapped with the cause and the next step, and
// errors.Is still matches them after a trip over HTTP.
var (
	// ErrUnavailable means that this process does not run the feature asked for.
	ErrUnavailable = errors.New("not available in this process")
	ErrNotFound    = errors.New("not found")
	ErrInvalid     = errors.New("invalid request")
	ErrReadOnly    = errors.New("this view is read-only")
	// ErrStarting is the ErrUnavailable that will pass. Over HTTP it arrives as the latter.
	ErrStarting = Classed(ErrUnavailable, errors.New("this Basalt is still starting; try again in a few seconds"))
)

// Classed returns err with its text unchanged, and matching one of the failures above as well.
func Classed(class, err error) error { return &classed{err, class} }

type classed struct {
	error
	class error
}

func (e classed) Unwrap() []error { return []error{e.error, e.class} }

// MaxPage is the largest Limit that a paged query accepts.
const MaxPage = 1000
