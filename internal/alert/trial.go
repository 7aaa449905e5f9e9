package alert

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Trial is how one receiver took a test.
type Trial struct {
	Receiver string `json:"receiver"`
	Format   string `json:"format"` // or "heartbeat"
	Error    string `json:"error,omitempty"`
}

// Try sends each webhook a test message and pings the heartbeat, once each.
func Try(ctx context.Context, settings config.Alerts, instance, chainID string) ([]Trial, error) {
	a := New(Options{})
	if err := a.Configure(settings); err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // only a label
	now := time.Now().UTC()
	m := Message{Status: Testing, Instance: instance, ChainID: chainID, Host: host, At: now, Problem: monitor.Problem{
		Kind: "test", Severity: monitor.Warning, Since: now, Text: "this is a test of the alerts, and nothing is wrong",
	}}

	var trials []Trial
	var calls []func() error
	for _, w := range a.webhooks {
		trials = append(trials, Trial{Receiver: w.name(), Format: w.settings.Format})
		calls = append(calls, func() error { return w.post(ctx, m) })
	}
	if a.pulse != nil {
		trials = append(trials, Trial{Receiver: a.pulse.name(), Format: "heartbeat"})
		calls = append(calls, func() error { return a.pulse.call(ctx, fleet.Request{}) })
	}
	var all sync.WaitGroup
	for i, call := range calls {
		all.Go(func() {
			if err := call(); err != nil {
				trials[i].Error = err.Error()
			}
		})
	}
	all.Wait()
	return trials, ctx.Err()
}
