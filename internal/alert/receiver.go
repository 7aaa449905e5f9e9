package alert

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	sendTimeout = 10 * time.Second
	// messagesPerSecond is Slack's limit.
	messagesPerSecond = 1
	firstRetry        = 2 * time.Second
	latestRetry       = time.Minute
	// maxQueued bounds what waits for a webhook that is away. The oldest go first.
	maxQueued = 100
)

// receiver is a URL that is called, one request at a time. Its name and errors hold no secret.
type receiver struct {
	endpoint *fleet.Endpoint

	mu      sync.Mutex
	sending bool
	dueAt   time.Time // nothing is sent before
	err     error     // of the last request
}

func newReceiver(address string, headers config.Headers) (*receiver, error) {
	one, err := fleet.New([]fleet.Spec{{URL: address, Headers: headers, RateLimit: messagesPerSecond}}, fleet.Options{Timeout: sendTimeout})
	if err != nil {
		return nil, err
	}
	return &receiver{endpoint: one.Endpoints()[0]}, nil
}

func (r *receiver) name() string { return r.endpoint.Name() }

func (r *receiver) lastError() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

func (r *receiver) call(ctx context.Context, req fleet.Request) error {
	req.Header = http.Header{"Connection": {"close"}} // calls are far apart
	err := r.endpoint.Send(ctx, req, func(*fleet.Reply) error { return nil })
	if fault, ok := errors.AsType[*fleet.Fault](err); ok {
		fault.Endpoint = nil // callers name the receiver themselves
	}
	return err
}

// startIfDue runs send in the background, unless it is running or it is too soon.
func (r *receiver) startIfDue(sends *sync.WaitGroup, send func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sending || time.Now().Before(r.dueAt) {
		return
	}
	r.sending = true
	sends.Go(func() {
		send()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.sending = false
	})
}

// heartbeat is pinged at an interval.
type heartbeat struct {
	*receiver
	interval time.Duration
}

// newHeartbeat returns nil if none is configured.
func newHeartbeat(settings config.Heartbeat) (*heartbeat, error) {
	if settings.URL == "" {
		return nil, nil
	}
	r, err := newReceiver(settings.URL, nil)
	if err != nil {
		return nil, err
	}
	return &heartbeat{r, settings.Interval}, nil
}

func (h *heartbeat) pingIfDue(ctx context.Context, sends *sync.WaitGroup) {
	const retryWithin = 15 * time.Second // so that one lost ping pages nobody
	h.startIfDue(sends, func() {
		began := time.Now()
		err := h.call(ctx, fleet.Request{})
		wait := h.interval
		if err != nil {
			wait = min(wait, retryWithin)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.err = err
		h.dueAt = began.Add(wait - lookEvery/2) // the nearest look, not the one after
	})
}

// webhook is sent its messages in order, each until it is taken or refused for good.
type webhook struct {
	*receiver
	settings config.AlertWebhook
	inUse    bool // Alerter.look has seen it before

	// Guarded by the receiver's mutex.
	queue     []Message
	retryWait time.Duration
}

func newWebhook(settings config.AlertWebhook) (*webhook, error) {
	r, err := newReceiver(settings.URL, settings.Headers)
	if err != nil {
		return nil, err
	}
	return &webhook{receiver: r, settings: settings}, nil
}

func (w *webhook) enqueue(messages []Message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = append(w.queue, messages...)
	w.queue = w.queue[max(0, len(w.queue)-maxQueued):]
}

// owes reports whether a message on that problem is yet to be delivered.
func (w *webhook) owes(id monitor.ProblemID) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.queue, func(m Message) bool { return m.ID() == id })
}

func (w *webhook) next() (m Message, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) == 0 || time.Now().Before(w.dueAt) {
		return m, false
	}
	return w.queue[0], true
}

func (w *webhook) sendIfDue(ctx context.Context, sends *sync.WaitGroup) {
	w.startIfDue(sends, func() {
		for ctx.Err() == nil {
			m, ok := w.next()
			if !ok {
				return
			}
			w.settle(m, w.post(ctx, m))
		}
	})
}

func (w *webhook) post(ctx context.Context, m Message) error {
	body, err := m.encode(w.settings.Format)
	if err != nil {
		return err
	}
	req := fleet.Request{Body: body}
	if w.settings.Format == config.FormatDiscord && !strings.Contains(w.settings.URL, "wait=") {
		req.Query = url.Values{"wait": {"true"}} // without it, Discord reports no failure to save the message
	}
	return w.call(ctx, req)
}

// settle takes a message off the queue, or puts off the next try.
func (w *webhook) settle(m Message, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = err
	fault, _ := errors.AsType[*fleet.Fault](err)
	refused := fault != nil && fault.Class == fleet.Rejected && fault.Status != http.StatusRequestTimeout
	if err == nil || refused {
		w.queue = slices.DeleteFunc(w.queue, func(queued Message) bool { return queued == m })
		w.retryWait = 0
		return
	}
	w.retryWait = min(max(2*w.retryWait, firstRetry), latestRetry)
	wait := w.retryWait
	if fault != nil {
		wait = max(wait, fault.RetryAfter)
	}
	w.dueAt = time.Now().Add(wait)
}
