// Package endpoints is the tab that shows the health and the load of each node
// and wallet provider.
package endpoints

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// timeSpans are the lengths of time that the full charts can show.
var timeSpans = [...]time.Duration{4 * time.Minute, 30 * time.Minute, 90 * time.Minute}

// Tab is the Endpoints tab.
type Tab struct {
	env    *tab.Env
	list   []monitor.Endpoint
	cursor widget.Cursor

	open     bool
	charted  bool // the list was last drawn with the selected endpoint's charts below it
	detail   tab.Query[string, monitor.EndpointDetail]
	detailAt time.Time // the time of env.Charts when detail was last fetched
	timeSpan int
	errors   *widget.Scroll // set while the recent errors have the whole detail

	// asked is the worker count last asked for, until a status shows the outcome.
	asked int
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.detail.Fetch = func(ctx context.Context, m monitor.Monitor, name string) (monitor.EndpointDetail, error) {
		return m.Endpoint(ctx, name)
	}
	return t
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope {
	if t.open {
		return keys.Endpoint
	}
	return keys.Endpoints
}

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	widget.Follow(&t.cursor, t.list, t.env.Endpoints, func(a, b monitor.Endpoint) bool { return a.Name == b.Name })
	t.list = t.env.Endpoints
	t.asked = 0
	if len(t.list) == 0 {
		t.open, t.errors = false, nil
		return
	}
	if !t.detail.Loaded || (t.open || t.charted) && !t.detailAt.Equal(t.env.Charts.At) {
		t.detailAt = t.env.Charts.At
		t.detail.Ask(t.env, t.selected().Name)
	}
}

func (t *Tab) selected() monitor.Endpoint { return t.list[t.cursor.Index] }

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	if len(t.list) == 0 {
		return
	}
	switch action {
	case keys.Add:
		t.env.Ask(tab.Prompt{Label: "Add a node", Placeholder: "its RPC, REST or gRPC URL, then a name if you like", Accept: t.add})
	case keys.Open:
		t.open = true
	case keys.Back:
		t.open = t.errors != nil
		t.errors = nil
	case keys.Next:
		if t.errors == nil {
			t.errors = &widget.Scroll{}
		} else {
			t.errors = nil
		}
	case keys.Cycle:
		t.timeSpan = (t.timeSpan + 1) % len(timeSpans)
	case keys.Disable:
		t.disable()
	case keys.Enable:
		t.send(monitor.EnableEndpoint, t.selected())
	case keys.Probe:
		t.send(monitor.ProbeEndpoint, t.selected())
	case keys.More, keys.Less, keys.Workers:
		t.changeWorkers(action)
	default:
		if t.errors != nil {
			t.errors.Move(action)
		} else {
			t.cursor.Move(action, len(t.list))
		}
	}
	if t.open || t.charted {
		t.detail.Want(t.env, t.selected().Name)
	}
}

func (t *Tab) send(op monitor.Op, e monitor.Endpoint) {
	t.env.Do(monitor.Command{Op: op, Endpoint: e.Name})
}

func (t *Tab) add(typed string) error {
	address, name, _ := strings.Cut(typed, " ")
	if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return errors.New("want a URL that starts with http:// or https://, such as http://localhost:26657")
	}
	t.env.Do(monitor.Command{Op: monitor.AddEndpoint, Node: monitor.Node{URL: address, Name: strings.TrimSpace(name)}})
	return nil
}

func (t *Tab) disable() {
	e := t.selected()
	if e.Health == monitor.Disabled {
		t.env.Refuse("%s is already disabled; e enables it.", e.Name)
		return
	}
	for _, other := range t.list {
		if other.Name != e.Name && other.Wallet == e.Wallet && other.Health != monitor.Disabled {
			t.send(monitor.DisableEndpoint, e)
			return
		}
	}
	t.env.Confirm("Disable "+e.Name+"?", "It is the last one in use, so work will wait until one is enabled.",
		func() { t.send(monitor.DisableEndpoint, e) })
}

func (t *Tab) changeWorkers(action keys.Action) {
	switch {
	case !t.env.Process.Blocks:
		t.env.Refuse("This process indexes no blocks, so it has no fetch workers.")
	case action == keys.More:
		t.stepWorkers(1)
	case action == keys.Less:
		t.stepWorkers(-1)
	default:
		t.env.Ask(tab.Prompt{Label: "Fetch workers", Placeholder: fmt.Sprintf("1 to %d, or 0 for adaptive", t.env.Workers.Max), Accept: t.typedWorkers})
	}
}

// stepWorkers moves the count by an eighth, so that few presses cross the range.
func (t *Tab) stepWorkers(direction int) {
	now := t.env.Workers.Count
	if t.asked > 0 {
		now = t.asked
	}
	next := max(min(now+direction*max(now/8, 1), t.env.Workers.Max), 1)
	if next == now {
		t.env.Refuse("The worker count runs from 1 to %d (indexer.hard_max).", t.env.Workers.Max)
		return
	}
	t.asked = next
	t.env.Do(monitor.Command{Op: monitor.SetWorkers, Workers: next})
}

func (t *Tab) typedWorkers(typed string) error {
	n, err := strconv.Atoi(typed)
	if err != nil || n < 0 || n > t.env.Workers.Max {
		return fmt.Errorf("%q is not a worker count: give 1 to %d, or 0 for adaptive", typed, t.env.Workers.Max)
	}
	t.env.Do(monitor.Command{Op: monitor.SetWorkers, Workers: n})
	return nil
}
