package monitor

import (
	"context"
	"errors"
)

// ErrStopped is why an instance without a process has no Monitor.
var ErrStopped = errors.New("not running")

// Instance is one of the Basalts that an operator can look at.
type Instance struct {
	Name string
	// Where is its data folder or, for a remote, its host.
	Where  string
	Remote bool
	// Monitor is nil if Err says why there is none.
	Monitor Monitor
	Err     error
}

// Stopped reports whether it is known to have no process.
func (i Instance) Stopped() bool { return errors.Is(i.Err, ErrStopped) }

// Ask returns its status, or why there is none.
func (i Instance) Ask(ctx context.Context) (Status, error) {
	if i.Err != nil {
		return Status{}, i.Err
	}
	return i.Monitor.Snapshot(ctx)
}
