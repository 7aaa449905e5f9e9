// Package alert tells webhooks when a problem has lasted and when it has cleared, and pings a
// heartbeat while all is well. It judges nothing itself: the problems are the monitor's.
package alert

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	lookEvery = time.Second
	// lastDelivery is how long messages that are still queued may hold up the end of the process.
	lastDelivery = 3 * time.Second
)

// Options say what to watch.
type Options struct {
	Status func(context.Context) (monitor.Status, error)
	Log    *slog.Logger
	// MemoryFile keeps the open alerts, so that a restart neither repeats one nor fails to clear it.
	MemoryFile string
}

// Alerter is safe for concurrent use.
type Alerter struct {
	opts Options

	mu       sync.Mutex
	settings config.Alerts
	webhooks []*webhook
	pulse    *heartbeat // nil without one

	// Only Run uses these.
	episodes   episodes
	looked     bool
	remembered []monitor.Problem // what the MemoryFile holds
}

// New returns an alerter that does nothing until it is configured and run.
func New(opts Options) *Alerter { return &Alerter{opts: opts} }

// Configure takes new settings, also while Run runs. A webhook that stays keeps its queue, and a
// new one is told of the alerts that are open. After an error nothing has changed.
func (a *Alerter) Configure(settings config.Alerts) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var webhooks []*webhook
	for _, wanted := range settings.Webhooks {
		same := func(w *webhook) bool { return reflect.DeepEqual(w.settings, wanted) }
		if slices.ContainsFunc(webhooks, same) {
			continue
		}
		if kept := slices.IndexFunc(a.webhooks, same); kept >= 0 {
			webhooks = append(webhooks, a.webhooks[kept])
			continue
		}
		added, err := newWebhook(wanted)
		if err != nil {
			return fmt.Errorf("alerts.webhooks: %w", err)
		}
		webhooks = append(webhooks, added)
	}
	if settings.Heartbeat != a.settings.Heartbeat {
		pulse, err := newHeartbeat(settings.Heartbeat)
		if err != nil {
			return fmt.Errorf("alerts.heartbeat: %w", err)
		}
		a.pulse = pulse
	}
	a.settings = settings
	a.webhooks = webhooks
	return nil
}

func (a *Alerter) current() (after time.Duration, webhooks []*webhook, pulse *heartbeat) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.settings.After, a.webhooks, a.pulse
}

// Problems lists the receivers that cannot be reached.
func (a *Alerter) Problems() (problems []monitor.Problem) {
	_, webhooks, pulse := a.current()
	note := func(what string, r *receiver) {
		if err := r.lastError(); err != nil {
			name := what + " " + r.name()
			problems = append(problems, monitor.Problem{
				Kind: monitor.AlertUndelivered, Subject: name, Text: fmt.Sprintf("cannot reach the %s: %v", name, err), Advice: "basalt alerts test tries it",
			})
		}
	}
	for _, w := range webhooks {
		note("alert webhook", w.receiver)
	}
	if pulse != nil {
		note("heartbeat", pulse.receiver)
	}
	return problems
}

// Run watches until ctx ends. No receiver waits for another.
func (a *Alerter) Run(ctx context.Context) {
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSending()
	var sends sync.WaitGroup
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			a.look(sending, &sends)
		case <-ctx.Done():
			deadline := time.AfterFunc(lastDelivery, stopSending)
			sends.Wait()
			deadline.Stop()
			_, webhooks, _ := a.current()
			a.remember(webhooks)
			return
		}
	}
}

// look reads the status once, and starts what must be sent.
func (a *Alerter) look(ctx context.Context, sends *sync.WaitGroup) {
	after, webhooks, pulse := a.current()
	if len(webhooks) == 0 && pulse == nil {
		return
	}
	status, err := a.opts.Status(ctx)
	if err != nil {
		return
	}
	if pulse != nil && len(status.Unhealthy()) == 0 {
		pulse.pingIfDue(ctx, sends)
	}
	if len(webhooks) == 0 || status.State == monitor.Draining {
		return
	}
	if !a.looked {
		a.recall(status.At)
	}
	open := a.episodes.open(status)
	news := a.episodes.update(status, after)
	for _, w := range webhooks {
		if a.looked && !w.inUse {
			w.enqueue(open)
		}
		w.inUse = true
		w.enqueue(news)
		w.sendIfDue(ctx, sends)
	}
	a.looked = true
	for _, m := range news {
		a.opts.Log.Info("alert "+string(m.Status), "problem", string(m.Kind), "subject", m.Subject)
	}
	a.remember(webhooks)
}
